// The formula parser: its grammar, its messages and its limits.
#include "tests/tap.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <weft/fem.h>

static const double x = 0.25, y = 2, z = -3;

static weft_status evaluate(const char *text, double values[81]) {
  weft_formula *formula = NULL;
  weft_status status = weft_formula_create(text, &formula);
  if (status == WEFT_OK) status = weft_formula_evaluate(formula, (const double[]){x, y, z}, values);
  weft_release(formula);
  return status;
}

static double value_of(const char *text) {
  double values[81];
  return evaluate(text, values) == WEFT_OK ? values[0] : NAN;
}

static void check_values(void) {
  const struct {
    const char *text;
    double value;
  } cases[] = {
      {"1 + 2 * 3", 7},
      {"(1 + 2) * 3", 9},
      {"8 - 4 - 2", 2},
      {"8 / 4 / 2", 1},
      {"2 ^ 3 ^ 2", 512},
      {"-y ^ 2", -4},
      {"y ** -1 * 4", 2},
      {"z^3", -27},
      {"+x - -y", 2.25},
      {"\t1.5e3 + .5 + 2. + 1E-1\n", 1502.6},
      {"2*e", 2 * exp(1)},
      {"1e-99999999999999999999", 0},
      {"sin(x) + 2 * cos(x) + 4 * tan(pi * x)", sin(x) + 2 * cos(x) + 4},
      {"asin(x) + 2 * acos(x) + 4 * atan(x)", asin(x) + 2 * acos(x) + 4 * atan(x)},
      {"sinh(x) + 2 * cosh(x) + 4 * tanh(x)", sinh(x) + 2 * cosh(x) + 4 * tanh(x)},
      {"exp(x) + 2 * log(y) + 4 * sqrt(x)", exp(x) + 2 * log(y) + 2},
      {"abs(z) + floor(-x)", 2},
      {"atan2(y, z) + pow(y, z)", atan2(y, z) + 0.125},
      {"min(x, y) + 10 * max(y, z)", 20.25},
      {"(y < 2) + 2 * (y <= 2) + 4 * (y > 2) + 8 * (y >= 2) + 16 * (x < y) + 32 * (x > z)", 58},
      {"1 + 1 < 3 * 1", 1},
      {"SIN(PI * X) + Max(Y, 0) + ATAN2(y, z)", sqrt(0.5) + 2 + atan2(y, z)},
      {"ln(y) + 2 * log10(1000) + 4 * log2(x)", log(y) - 2},
      {"arcsin(x) + 2 * arccos(x) + 4 * arctan(x)", asin(x) + 2 * acos(x) + 4 * atan(x)},
      {"\u2212y\u00a0\u2212 5e\u22121 \u00d7 (x \u2264 \u03c0)", -2.5},
      {"1 + if(z > 0, sqrt(z), 5) + if(y, 10, 20)", 16},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    tap_near(value_of(cases[i].text), cases[i].value, 1e-15, "value %zu", i + 1);
  tap_ok(value_of("0.1") == 0.1 && value_of("1.7976931348623157e308") == 1.7976931348623157e308,
         "numbers are rounded correctly");
  double values[81];
  TAP_MUST(evaluate("x, max(y, z), 7", values));
  tap_near_array(3, values, (const double[]){x, y, 7}, 0, "commas separate components");
}

static void check_errors(void) {
  static const char *const cases[][2] = {
      {"", "expected a number, a name or '(' at column 1"},
      {"1 +", "at column 4"},
      {"x,", "at column 3"},
      {"2x", "expected an operator such as '*' at column 2"},
      {"1.2.3", "at column 4"},
      {"1e+", "at column 2"},
      {".", "a number has no digits"},
      {"1e999", "too large"},
      {"(x", "expected ')' at column 3"},
      {"x)", "')' has no '(' at column 2"},
      {"1 + sinn(x)", "unknown name 'sinn' at column 5 of '1 + sinn(x)'"},
      {"2 * E", "unknown name 'E'"},
      {"sin x", "sin takes 1 argument: expected '(' at column 5"},
      {"sin(x, y)", "expected ')' at column 6"},
      {"max(x)", "max takes 2 arguments: expected ',' at column 6"},
      {"0 < x < 1", "comparisons do not chain"},
      {"x; exit(1)", "at column 2"},
      {"log(z)", "'log(z)' is not finite at x = 0.25, y = 2, z = -3"},
      {"max(sqrt(z), 1)", "not finite"},
      {"if(sqrt(z) > 1, 1, 2)", "not finite"},
      {"1, 1/0", "not finite"},
  };
  double values[81];
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    tap_fails(evaluate(cases[i][0], values), WEFT_ERROR_ARGUMENT, cases[i][1], "'%s' is refused", cases[i][0]);
}

// `count` openings, then 1, then as many closings.
static const char *repeat(const char *opening, int count, const char *closing) {
  static char text[200000];
  char *end = text;
  for (int i = 0; i < count; i++) end = stpcpy(end, opening);
  end = stpcpy(end, "1");
  for (int i = 0; i < count; i++) end = stpcpy(end, closing);
  return text;
}

static void check_limits(void) {
  double values[81];
  tap_near(value_of(repeat("1+", 49999, "")), 50000, 0, "the longest formula");
  tap_near(value_of(repeat("(", 100, ")")), 1, 0, "the deepest formula");
  tap_near(value_of(repeat("if(0,0,", 49, ")")), 1, 0, "a full stack");
  tap_fails(evaluate(repeat("1+", 50000, ""), values), WEFT_ERROR_ARGUMENT, "100000 characters", "a longer one");
  tap_fails(evaluate(repeat("if(0,0,", 50, ")"), values), WEFT_ERROR_ARGUMENT, "nested", "a fuller stack");
  tap_fails(evaluate(repeat("1,", 81, ""), values), WEFT_ERROR_ARGUMENT, "81 components", "too many components");
  tap_fails(evaluate(repeat("0", 400, ""), values), WEFT_ERROR_ARGUMENT, "400 digits", "too many digits");
  static const char *const openings[] = {"(", "-", "1^", "sin("};
  for (int i = 0; i < 4; i++)
    tap_fails(evaluate(repeat(openings[i], 20000, ""), values), WEFT_ERROR_ARGUMENT, "nested", "endless %s",
              openings[i]);
}

static void check_random_texts(void) {
  static const char *const words[] = {"x", "1", ".", "e", "-",   "+",    "*",   "^",
                                      "(", ")", ",", "<", "if(", "sin(", "\xff"};
  unsigned short seed[3] = {1, 2, 3};
  int counts[2] = {0, 0}, total = 100000;
  for (int i = 0; i < total; i++) {
    char text[64], *end = text;
    double values[81];
    for (long n = 1 + nrand48(seed) % 10; n > 0; n--) end = stpcpy(end, words[nrand48(seed) % 15]);
    const weft_status status = evaluate(text, values);
    counts[0] += status == WEFT_OK && isfinite(values[0]);
    counts[1] += status == WEFT_ERROR_ARGUMENT;
  }
  tap_ok(counts[0] > 1000 && counts[0] + counts[1] == total, "random texts get a finite value or an error");
}

int main(void) {
  check_values();
  check_errors();
  check_limits();
  check_random_texts();
  return tap_done();
}
