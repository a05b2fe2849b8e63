// The shape of the cells, as coordinates or as Jacobians.
#ifndef WEFT_CORE_FORM_GEOMETRY_H
#define WEFT_CORE_FORM_GEOMETRY_H

#include "core/form/fit.h"
#include "core/form/quantities.h"

// The option is never affine. An operator's kind is never auto, and is recomputed only on multilinear cells.
typedef enum {
  WEFT_FACTORS_AUTO,
  WEFT_FACTORS_STORED,
  WEFT_FACTORS_RECOMPUTED,
  WEFT_FACTORS_AFFINE,
  WEFT_FACTORS_QUADRATIC
} weft_factors;

struct weft_geometry {
  weft_object object;
  weft_context *context;
  weft_restriction *restriction; // of the coordinates, or of the Jacobians
  weft_basis *basis;
  int space_dimension;
  bool from_jacobians;
  weft_span values;     // its own copy of the coordinates, or the caller's Jacobians
  weft_geometry *owner; // of the coordinates, if they are another's
  weft_factors factors;
  bool fixed, single;
  weft_kept kept[2][WEFT_KEPT_KINDS];  // in double, then in single
  weft_operator *positions, *measures; // made on first use

  bool fit_prepared, cells_known;
  weft_fit_tables fit;
  weft_span device_fit; // the fit's tables, then its kernel's result
  weft_cells cells;
};

// The same cells at the points of another basis, with the owner's coordinates.
weft_status weft_geometry_create_beside(weft_geometry *owner, weft_basis *basis, weft_geometry **geometry);
// A built-in function on these cells, with the width of its output.
weft_code weft_geometry_code(const weft_geometry *geometry, const weft_builtin *builtin, int width);
// Checks that a space lies on these cells, with their points. The two texts name it in messages.
weft_status weft_geometry_check_space(const weft_geometry *geometry, const char *owner, const char *what,
                                      const weft_restriction *restriction, const weft_basis *basis);
// Starts an operator that reads the geometry's values as x. Its inputs are the Jacobian and, if `code` takes more, the
// weight, at the points of `basis`.
weft_status weft_geometry_begin_setup(weft_geometry *geometry, weft_basis *basis, const weft_code *code,
                                      weft_operator **setup);
// Adds the field "coefficient", which is constant or [element][component][point].
weft_status weft_geometry_add_coefficient(const weft_geometry *geometry, const weft_basis *basis, weft_operator *op,
                                          int components, bool per_point);
// Gives an operator a hidden field with the same doubles at all points.
weft_status weft_geometry_add_constant(const weft_geometry *geometry, weft_operator *op, weft_span values, int *number);
// Point data for the numbers of each cell: `width` of them if it is affine, else the terms of its map.
weft_status weft_geometry_allocate_cells(const weft_geometry *geometry, weft_factors kind, int width, int lanes,
                                         bool single, weft_point_data **cells);
int weft_geometry_terms(const weft_geometry *geometry, weft_factors kind);
const char *weft_factors_name(weft_factors kind);

#endif
