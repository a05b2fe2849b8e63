// Operators built field by field around a function of pointwise.h, and the same operators run one stage at a time.
#ifndef WEFT_TESTS_OPERATOR_COMPOSITE_H
#define WEFT_TESTS_OPERATOR_COMPOSITE_H

#include "fixture.h"
#include "pointwise.h"

enum { MAX_SPACES = 3 };

// Lists of fields end at NO_FIELD. Kinds from BOUND_VALUES on are passive: they belong to neither x nor y.
typedef enum { NO_FIELD, VALUES, GRADIENTS, POINT_VALUES, BOUND_VALUES, BOUND_GRADIENTS, WEIGHTS, DATA } field_kind;

// POINT_VALUES has no basis, and needs an L2 space whose nodes are the points.
typedef struct {
  field_kind kind;
  int space;
} field;

// The spaces, up to the first without components, lie one after another in every vector.
typedef struct {
  const char *name;
  weft_shape shape;
  int cells[3], points, traits;
  struct {
    int order, components, traits;
  } spaces[MAX_SPACES];
  field in[MAX_FIELDS], out[MAX_FIELDS];
  bool is_nonlinear;
} recipe;

typedef struct {
  recipe recipe;
  int64_t elements, length;
  ref_space spaces[MAX_SPACES];
  mix_parameters parameters;
  // The vectors of bound fields, and the values of DATA inputs
  double *in[MAX_FIELDS], *out[MAX_FIELDS];

  weft_restriction *restrictions[MAX_SPACES];
  weft_basis *bases[MAX_SPACES];
  weft_point_data *output_data[MAX_FIELDS];
  weft_function *function;
  weft_operator *op;
} composite;

// A vector, or the values of a DATA output WEFT_BY_COMPONENT.
typedef struct {
  double *y, *passive[MAX_FIELDS];
} composite_result;

composite *make_composite(weft_context *context, const recipe *r);
composite_result composite_by_reference(composite *c, const double *x);
// By the library's stand-alone restriction, basis and function calls.
composite_result composite_unfused(composite *c, const double *x);

#endif
