// What a higher layer needs to make operators follow a mesh.
#ifndef WEFT_CORE_FORM_SOURCE_H
#define WEFT_CORE_FORM_SOURCE_H

#include <stdbool.h>
#include <weft.h>

// The operator takes over a reference to whatever its coefficient came from.
void weft_operator_keep_source(weft_operator *op, void *source);
// A term of a sum, or as term 0 any other operator itself, with its source or NULL. Past the last it gives NULL.
weft_operator *weft_operator_get_term(weft_operator *op, int term, const void **source);
// Whether anything but the next call has given a one-call operator new values.
bool weft_operator_has_left_source(const weft_operator *op);
weft_status weft_operator_update_from_source(weft_operator *op, const weft_coefficient *coefficient);
// The ways in which a term on cells holds a solution.
typedef enum { WEFT_HOLD_BY_STIFFNESS, WEFT_HOLD_BY_MASS, WEFT_HOLD_BY_FLOW, WEFT_HOLDS } weft_hold;

// Of a coefficient's magnitude, where that is not 0: the share of the mesh, the mean, and about the least value.
typedef struct {
  weft_hold hold;
  double share, mean, least;
} weft_range;

// For a one-call operator. The range lasts until the operator leaves its source.
void weft_operator_note_range(weft_operator *op, weft_range range);
// Zeros where there is none.
weft_range weft_operator_get_range(const weft_operator *op);
// Where an element names an entry twice, weft_operator_diagonal_to_smooth then leaves out the products of those nodes.
void weft_operator_allow_rough_diagonal(weft_operator *op);
// The operator, or each term of this sum, then refuses to be taken for a matrix.
void weft_operator_mark_nonlinear(weft_operator *op);
// Tells an operator's watchers that what it reads has changed.
void weft_operator_note_update(const weft_operator *op);
// weft_geometry_update, with the coordinates of another geometry of the same cells.
weft_status weft_geometry_move_to(weft_geometry *geometry, const weft_geometry *moved);

#endif
