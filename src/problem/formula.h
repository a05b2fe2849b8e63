// A formula's text, its programs, and the groups on which others replace it.
#ifndef WEFT_PROBLEM_FORMULA_H
#define WEFT_PROBLEM_FORMULA_H

#include "base/object.h"
#include <stdbool.h>
#include <weft/fem.h>

enum { WEFT_FORMULA_COMPONENTS = 81 };

// One program for each component, end to end; kernels/problem/formula.h gives their steps.
typedef struct {
  char *text;
  double *steps;
  int length, components, starts[WEFT_FORMULA_COMPONENTS];
  bool constant;
} weft_expression;

// The caller clears the expression, after a failure too.
weft_status weft_expression_parse(const char *text, weft_expression *expression);
void weft_expression_clear(weft_expression *expression);
// A single component stands for all.
int weft_expression_start(const weft_expression *expression, int component);
// Fails with the message for a value that is not finite at `position`.
weft_status weft_expression_not_finite(const weft_expression *expression, const double position[3]);

typedef struct {
  char *group; // NULL in the first piece, which holds wherever no other does
  weft_expression expression;
} weft_piece;

struct weft_formula {
  weft_object object;
  int count;
  weft_piece *pieces;
};

bool weft_formula_is_constant(const weft_formula *formula);
// Every piece must have one component, or `components`.
weft_status weft_formula_check_components(const weft_formula *formula, int components);

#endif
