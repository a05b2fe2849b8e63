// What an interpolation into a space with a Piola map does in each cell, in reference coordinates.
#ifndef WEFT_SPACE_PIOLA_TRANSFER_H
#define WEFT_SPACE_PIOLA_TRANSFER_H

#include "space/space.h"

// The values that `from` gives in `mode` go unchanged into `to`, whose nodes are those of the cell or of its children.
typedef struct {
  weft_basis *from, *to; // the latter may be NULL
  weft_mode mode;
} weft_transfer_bases;

// `mode` is WEFT_VALUE, or the derivative that is interpolated. Release the bases after a failure too.
weft_status weft_create_piola_transfer(const weft_space *from, const weft_space *to, int shape, weft_mode mode,
                                       weft_transfer_bases *bases);
// The children of a tensor cell together have the nodes of an element of twice their order. This gives each child's
// places among those, as [child][node], and returns their number.
int weft_join_piola_children(const weft_piola_element *element, int *places);

#endif
