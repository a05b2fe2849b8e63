#include "core/builtin.h"

#include "base/error.h"

#include <string.h>

// The compiled copies serve the fallback, whatever its number of lanes.
#define WEFT_LANES 4
#define WEFT_ROLLED
#include "kernels/builtin.h"

// The width of an argument, for cells of dimension d in a space of dimension s.
typedef enum {
  NONE,
  ANY,
  ONE,
  TWO,
  ONE_OR_TWO,
  THREE,
  CELL,       // d
  SPACE,      // s
  JACOBIAN,   // d s
  TERMS,      // (2^d - 1) s
  COLUMNS,    // (2 d - 1) s
  HEXAHEDRON, // the terms of one
  FRAME,
  PENCIL_FRAME,
  ELASTIC,     // d^2 + 2
  DIFFUSIVITY, // 1, or s^2
  DIFFUSION,   // d (d + 1) / 2, or d^2
} width;

enum { MAX_INPUTS = 4 };

struct weft_builtin {
  const char *name;
  weft_pointwise compiled;
  width inputs[MAX_INPUTS], output;
};

static const weft_builtin builtins[] = {
    {"identity", weft_identity, {ANY}, ANY},
    {"mass_setup", weft_mass_setup, {JACOBIAN, ONE, ONE}, ONE},
    {"mass_apply", weft_mass_apply, {ONE, ONE}, ONE},
    {"diffusion_setup", weft_diffusion_setup, {JACOBIAN, ONE, DIFFUSIVITY}, DIFFUSION},
    {"diffusion_apply", weft_diffusion_apply, {CELL, DIFFUSION}, CELL},
    {"gradient_setup", weft_gradient_setup, {JACOBIAN, ONE, ONE}, JACOBIAN},
    {"gradient_apply", weft_gradient_apply, {CELL, JACOBIAN}, SPACE},
    {"divergence_apply", weft_divergence_apply, {JACOBIAN, JACOBIAN}, ONE},
    {"convection_setup", weft_convection_setup, {JACOBIAN, ONE, SPACE}, CELL},
    {"convection_apply", weft_convection_apply, {CELL, CELL}, ONE},
    {"elasticity_setup", weft_elasticity_setup, {JACOBIAN, ONE, TWO}, ELASTIC},
    {"elasticity_apply", weft_elasticity_apply, {JACOBIAN, ELASTIC}, JACOBIAN},
    // The rest derive factors during an apply.
    {"affine_point", weft_affine_point, {ANY, ONE, ONE_OR_TWO}, ANY},
    {"jacobian_pencil", weft_jacobian_pencil, {TERMS, CELL}, COLUMNS},
    {"jacobian_point", weft_jacobian_point, {COLUMNS, CELL}, JACOBIAN},
    {"determinant_pencil", weft_determinant_pencil, {HEXAHEDRON, THREE}, THREE},
    {"determinant_point", weft_determinant_point, {THREE, THREE, ONE, ONE}, ONE},
    {"frame_pencil", weft_frame_pencil, {HEXAHEDRON, THREE}, PENCIL_FRAME},
    {"frame_point", weft_frame_point, {PENCIL_FRAME, THREE, ONE, ONE}, FRAME},
    {"frame_apply", weft_frame_apply, {THREE, FRAME}, THREE},
};
enum { BUILTIN_COUNT = sizeof builtins / sizeof *builtins };

static weft_code code_of(const weft_builtin *builtin, int dimension, int space_dimension) {
  return (weft_code){.name = builtin->name,
                     .compiled = builtin->compiled,
                     .builtin = builtin,
                     .dimension = dimension,
                     .space_dimension = space_dimension};
}

weft_code weft_builtin_identity(void) { return code_of(&builtins[0], 1, 1); }

weft_status weft_builtin_find(const char *name, int dimension, int space_dimension, weft_code *code) {
  const weft_builtin *builtin = builtins;
  while (builtin < builtins + BUILTIN_COUNT && strcmp(builtin->name, name) != 0) builtin++;
  WEFT_REQUIRE(builtin < builtins + BUILTIN_COUNT, "there is no built-in function '%s'", name);
  WEFT_REQUIRE(1 <= dimension && dimension <= space_dimension && space_dimension <= 3,
               "cells of dimension %d in a space of dimension %d: need 1 <= dimension <= space dimension <= 3",
               dimension, space_dimension);
  if (dimension < space_dimension && (builtin->output == ELASTIC || builtin->inputs[1] == ELASTIC))
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED,
                     "elasticity needs cells of their space's dimension, %d, not of dimension %d", space_dimension,
                     dimension);
  *code = code_of(builtin, dimension, space_dimension);
  return WEFT_OK;
}

// With `matrix`, the larger of two widths, which for diffusion goes with a matrix coefficient.
static int width_of(const weft_code *code, width kind, bool matrix) {
  const int d = code->dimension, s = code->space_dimension;
  switch (kind) {
  case TWO: return 2;
  case ONE_OR_TWO: return matrix ? 2 : 1;
  case THREE: return 3;
  case CELL: return d;
  case SPACE: return s;
  case JACOBIAN: return d * s;
  case TERMS: return ((1 << d) - 1) * s;
  case COLUMNS: return (2 * d - 1) * s;
  case HEXAHEDRON: return WEFT_CELL_TERMS * 3;
  case FRAME: return WEFT_FRAME_SLOPES;
  case PENCIL_FRAME: return WEFT_FRAME_SLOPES + WEFT_FRAME_ALONG;
  case ELASTIC: return d * d + 2;
  case DIFFUSIVITY: return matrix ? s * s : 1;
  case DIFFUSION: return matrix ? d * d : d * (d + 1) / 2;
  default: return 1;
  }
}

bool weft_builtin_is_per_pencil(const weft_code *code) {
  return code->builtin->inputs[0] == TERMS || code->builtin->inputs[0] == HEXAHEDRON;
}

int weft_builtin_output_width(const weft_code *code, const int *widths) {
  const weft_builtin *const builtin = code->builtin;
  if (builtin->output == ANY) return widths[0];
  return width_of(code, builtin->output, builtin->inputs[2] == DIFFUSIVITY && widths[2] > 1);
}

weft_status weft_builtin_check(const weft_code *code, int inputs, int outputs, const int *widths) {
  const weft_builtin *const builtin = code->builtin;
  int wanted = 0;
  while (wanted < MAX_INPUTS && builtin->inputs[wanted] != NONE) wanted++;
  WEFT_REQUIRE(inputs == wanted && outputs == 1, "'%s' takes %d inputs and 1 output, but has %d and %d", code->name,
               wanted, inputs, outputs);
  for (int a = 0; a < inputs; a++) {
    const int usual = width_of(code, builtin->inputs[a], false);
    WEFT_REQUIRE(builtin->inputs[a] == ANY || widths[a] == usual ||
                     widths[a] == width_of(code, builtin->inputs[a], true),
                 "input %d of '%s' takes %d values a point, but has %d", a, code->name, usual, widths[a]);
  }
  const int output = weft_builtin_output_width(code, widths);
  WEFT_REQUIRE(widths[inputs] == output, "the output of '%s' takes %d values a point, but has %d", code->name, output,
               widths[inputs]);
  return WEFT_OK;
}
