/* Walks the parameters of WEFT_KERNEL, so that each device can declare the WEFT_CONSTANT ones in its own way. */
#ifndef WEFT_DETAIL_PARAMETERS_H
#define WEFT_DETAIL_PARAMETERS_H

#include <weft/detail/run.h>

/* No declaration starts with a parenthesis, so one marks a constant, or the padding after the last parameter. */
#define WEFT_CONSTANT(name) (CONSTANT_, name)
#define WEFT_NO_PARAMETER_ (PADDING_, ~)

#define WEFT_SECOND_(...) WEFT_SECOND_OF_(__VA_ARGS__, ~)
#define WEFT_SECOND_OF_(first, second, ...) second
#define WEFT_JOIN_(a, b) WEFT_JOIN_EXPANDED_(a, b)
#define WEFT_JOIN_EXPANDED_(a, b) a##b
#define WEFT_MARKED_KIND_(kind, name) ~, kind
#define WEFT_MARKED_NAME_(kind, name) ~, name

/* Calls the macro visit##PLAIN_, visit##CONSTANT_ or visit##PADDING_ with the place, and the declaration or name. */
#define WEFT_VISIT_(visit, k, x)                                                                                       \
  WEFT_JOIN_(visit, WEFT_SECOND_(WEFT_MARKED_KIND_ x, PLAIN_))(k, WEFT_SECOND_(WEFT_MARKED_NAME_ x, x))

/* clang-format off */
#define WEFT_VISIT_FOUR_(v, i, j, k, l, a, b, c, d)                                                                    \
  WEFT_VISIT_(v, i, a) WEFT_VISIT_(v, j, b) WEFT_VISIT_(v, k, c) WEFT_VISIT_(v, l, d)
#define WEFT_VISIT_ALL_(V, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, end, ...)           \
  WEFT_VISIT_FOUR_(V, 0, 1, 2, 3, a, b, c, d) WEFT_VISIT_FOUR_(V, 4, 5, 6, 7, e, f, g, h)                              \
  WEFT_VISIT_FOUR_(V, 8, 9, 10, 11, i, j, k, l) WEFT_VISIT_FOUR_(V, 12, 13, 14, 15, m, n, o, p)                        \
  WEFT_VISIT_FOUR_(V, 16, 17, 18, 19, q, r, s, t) WEFT_VISIT_FOUR_(V, 20, 21, 22, 23, u, v, w, x)                      \
  WEFT_VISIT_(WEFT_EXTRA_, 24, end)
/* clang-format on */
#define WEFT_VISIT_PADDED_(visit, z, ...)                                                                              \
  WEFT_VISIT_ALL_(visit, __VA_ARGS__, z, z, z, z, z, z, z, z, z, z, z, z, z, z, z, z, z, z, z, z, z, z, z, z, z)
#define WEFT_EACH_PARAMETER_(visit, ...) WEFT_VISIT_PADDED_(visit, WEFT_NO_PARAMETER_, __VA_ARGS__)

#define WEFT_EXTRA_PLAIN_(k, x) +a_weft_kernel_has_at_most_24_parameters
#define WEFT_EXTRA_CONSTANT_(k, name) WEFT_EXTRA_PLAIN_(k, name)
#define WEFT_EXTRA_PADDING_(k, x)

/* A bit for the place of each constant. A kernel keeps them in the size of a type, which may be declared twice. */
#define WEFT_PLACES_(type) (sizeof(type) - 1)
#define WEFT_CONSTANT_PLACES_(...) (0 WEFT_EACH_PARAMETER_(WEFT_PLACE_, __VA_ARGS__))
#define WEFT_PLACE_PLAIN_(k, x)
#define WEFT_PLACE_CONSTANT_(k, name) | 1 << (k)
#define WEFT_PLACE_PADDING_(k, x)

#ifdef __CUDACC__

/* A kernel is a template of one of these, which has a value for each place. */
template <int... values> struct weft_values_ {
  static constexpr int at[WEFT_MAX_ARGUMENTS] = {values...};
};

#define WEFT_TEMPLATE_PLAIN_(k, x)
#define WEFT_TEMPLATE_CONSTANT_(k, name) , int name = weft_given_::at[k]
#define WEFT_TEMPLATE_PADDING_(k, x)
#define WEFT_UNNAMED_PLAIN_(k, x) , x
#define WEFT_UNNAMED_CONSTANT_(k, name) , int
#define WEFT_UNNAMED_PADDING_(k, x)

#else

/* In the file's own copy, a constant is an ordinary parameter. */
#define WEFT_VARIABLE_PLAIN_(k, x) , x
#define WEFT_VARIABLE_CONSTANT_(k, name) , __attribute__((unused)) const int name
#define WEFT_VARIABLE_PADDING_(k, x)

#endif

#endif
