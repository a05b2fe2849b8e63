// The shape of the cells, as coordinates or as Jacobians.
#ifndef WEFT_CORE_FORM_GEOMETRY_H
#define WEFT_CORE_FORM_GEOMETRY_H

#include "core/form/fit.h"
#include "core/operator/operator.h"

// The option is never affine, and an operator's kind is never auto.
typedef enum { WEFT_FACTORS_AUTO, WEFT_FACTORS_STORED, WEFT_FACTORS_RECOMPUTED, WEFT_FACTORS_AFFINE } weft_factors;

struct weft_geometry {
  weft_object object;
  weft_context *context;
  weft_restriction *restriction; // of the coordinates, or of the Jacobians
  weft_basis *basis;
  int space_dimension;
  bool from_jacobians;
  weft_span values; // its own copy of the coordinates, or the caller's Jacobians
  weft_factors factors;
  bool fixed;
  weft_operator *positions, *measures; // made on first use

  bool fit_prepared, cells_known;
  weft_fit_tables fit;
  weft_span device_fit; // the fit's tables, then its kernel's result
  weft_cells cells;
};

// A built-in function on these cells, with the width of its output.
weft_code weft_geometry_code(const weft_geometry *geometry, const weft_builtin *builtin, int width);
// Starts an operator that reads the geometry's values as x. Its function is the set-up `code`, and its inputs are the
// Jacobian, the weight and a field "coefficient", which is constant or [element][component][point], at the points of
// `basis`.
weft_status weft_geometry_begin_setup(weft_geometry *geometry, weft_basis *basis, const weft_code *code, int components,
                                      bool per_point, weft_operator **setup);
// Adds such a field to any step of an operator.
weft_status weft_geometry_add_coefficient(const weft_geometry *geometry, const weft_basis *basis, weft_operator *op,
                                          int step, int components, bool per_point);

#endif
