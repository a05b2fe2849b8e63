/* Turns the arguments of a launch into weft_argument values, by their types. */
#ifndef WEFT_DETAIL_ARGUMENTS_H
#define WEFT_DETAIL_ARGUMENTS_H

#include <weft.h>
#include <weft/detail/run.h>

static inline weft_argument weft_integer_argument_(int64_t value) {
  const weft_argument argument = {WEFT_ARGUMENT_INTEGER, {value}};
  return argument;
}

static inline weft_argument weft_real_argument_(double value) {
  weft_argument argument = {WEFT_ARGUMENT_REAL, {0}};
  argument.value.real = value;
  return argument;
}

static inline weft_argument weft_pointer_argument_(const void *value) {
  weft_argument argument = {WEFT_ARGUMENT_POINTER, {0}};
  argument.value.pointer = value;
  return argument;
}

typedef weft_status weft_launcher_(weft_context *context, const char *name, int count, const weft_argument *arguments);

#define WEFT_LAUNCH_BY_NAME(context, name, ...) WEFT_WITH_ARGUMENTS_(weft_launch, context, name, __VA_ARGS__)

#ifdef __cplusplus

template <class Integer> static inline weft_argument weft_argument_(Integer value) {
  return weft_integer_argument_(value);
}
template <class Target> static inline weft_argument weft_argument_(Target *value) {
  return weft_pointer_argument_(value);
}
static inline weft_argument weft_argument_(decltype(nullptr)) { return weft_pointer_argument_(nullptr); }
static inline weft_argument weft_argument_(double value) { return weft_real_argument_(value); }
static inline weft_argument weft_argument_(float value) { return weft_real_argument_(value); }

template <class... Values>
static inline weft_status weft_launch_values_(weft_launcher_ *launch, weft_context *context, const char *name,
                                              Values... values) {
  static_assert(sizeof...(values) <= WEFT_MAX_ARGUMENTS, "a kernel takes at most 24 arguments");
  const weft_argument arguments[] = {weft_argument_(values)...};
  return launch(context, name, (int)sizeof...(values), arguments);
}

#define WEFT_WITH_ARGUMENTS_(launch, context, name, ...) weft_launch_values_(launch, (context), (name), __VA_ARGS__)

#else

/* The list of arguments is padded with values of this type, which become an invalid kind that ends it. */
typedef struct weft_at_most_24_arguments_ *weft_padding_;

static inline weft_argument weft_padding_argument_(weft_padding_ padding) {
  const weft_argument argument = {(weft_argument_kind)(WEFT_ARGUMENT_POINTER + 1), {0}};
  (void)padding;
  return argument;
}

static inline weft_status weft_launch_padded_(weft_launcher_ *launch, weft_context *context, const char *name,
                                              const weft_argument *arguments) {
  int count = 0;
  while (arguments[count].kind <= WEFT_ARGUMENT_POINTER) count++;
  return launch(context, name, count, arguments);
}

/* clang-format off */
#define WEFT_TAG_(x)                                                                                                   \
  _Generic((x), weft_padding_: weft_padding_argument_, float: weft_real_argument_, double: weft_real_argument_,        \
    _Bool: weft_integer_argument_, char: weft_integer_argument_,                                                       \
    signed char: weft_integer_argument_, unsigned char: weft_integer_argument_,                                        \
    short: weft_integer_argument_, unsigned short: weft_integer_argument_,                                             \
    int: weft_integer_argument_, unsigned: weft_integer_argument_,                                                     \
    long: weft_integer_argument_, unsigned long: weft_integer_argument_,                                               \
    long long: weft_integer_argument_, unsigned long long: weft_integer_argument_,                                     \
    default: weft_pointer_argument_)(x)
#define WEFT_TAG_END_(x) _Generic((x), weft_padding_: weft_padding_argument_)(x)
/* clang-format on */

#define WEFT_TAG_SIX_(a, b, c, d, e, f)                                                                                \
  WEFT_TAG_(a), WEFT_TAG_(b), WEFT_TAG_(c), WEFT_TAG_(d), WEFT_TAG_(e), WEFT_TAG_(f)
#define WEFT_TAG_ALL_(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, end, ...)                \
  WEFT_TAG_SIX_(a, b, c, d, e, f), WEFT_TAG_SIX_(g, h, i, j, k, l), WEFT_TAG_SIX_(m, n, o, p, q, r),                   \
      WEFT_TAG_SIX_(s, t, u, v, w, x), WEFT_TAG_END_(end)
#define WEFT_PAD_(z, ...)                                                                                              \
  WEFT_TAG_ALL_(__VA_ARGS__, z, z, z, z, z, z, z, z, z, z, z, z, z, z, z, z, z, z, z, z, z, z, z, z, z)

#define WEFT_WITH_ARGUMENTS_(launch, context, name, ...)                                                               \
  weft_launch_padded_(launch, (context), (name), (const weft_argument[]){WEFT_PAD_((weft_padding_)0, __VA_ARGS__)})

#endif

#endif
