// Moments in place of the points of a rule.
#ifndef WEFT_CORE_FORM_MOMENTS_H
#define WEFT_CORE_FORM_MOMENTS_H

#include <weft.h>

// For straight simplices: Lagrange functions at the "points" of weft_simplex_tabulate_moments, and a geometry there.
// That shares the owner's coordinates, so update both or neither. Release the basis after a failure too.
weft_status weft_geometry_create_moments(weft_geometry *owner, weft_shape shape, int order, weft_family family,
                                         weft_basis **basis, weft_geometry **geometry);

#endif
