/* Column-major views of rank 1 to 6. Included by weft/forall.h, which defines WEFT_INLINE and WEFT_TRAP. */
#ifndef WEFT_DETAIL_VIEW_H
#define WEFT_DETAIL_VIEW_H

/* Declares `view` over `pointer`, with the first extent fastest. Extents may be known only at run time. */
#define WEFT_RESHAPE(type, view, pointer, ...)                                                                         \
  type *const view = (pointer);                                                                                        \
  enum { view##_rank_ = WEFT_RANK_(__VA_ARGS__) };                                                                     \
  const weft_extents_ view##_extents_ = weft_make_extents_(WEFT_SIX_(__VA_ARGS__, 1, 1, 1, 1, 1, 1))

/* An entry of a view. A wrong number of indices does not compile, and WEFT_DEBUG checks their bounds. No comma is
 * outside parentheses, so an entry can be the argument of a macro. */
#define WEFT_AT(view, ...)                                                                                             \
  (view)[((void)sizeof(char[view##_rank_ == WEFT_RANK_(__VA_ARGS__) ? 1 : -1]),                                        \
          weft_index_(view##_extents_, WEFT_SIX_(__VA_ARGS__, 0, 0, 0, 0, 0, 0)))]

#define WEFT_SIX_(a, b, c, d, e, f, ...) (a), (b), (c), (d), (e), (f)
#define WEFT_SEVENTH_(a, b, c, d, e, f, g, ...) g
#define WEFT_RANK_(...) WEFT_SEVENTH_(__VA_ARGS__, 6, 5, 4, 3, 2, 1, 0)

typedef struct {
  int64_t n0, n1, n2, n3, n4, n5;
} weft_extents_;

WEFT_INLINE weft_extents_ weft_make_extents_(int64_t n0, int64_t n1, int64_t n2, int64_t n3, int64_t n4, int64_t n5) {
  const weft_extents_ extents = {n0, n1, n2, n3, n4, n5};
  return extents;
}

WEFT_INLINE int64_t weft_index_(weft_extents_ n, int64_t i0, int64_t i1, int64_t i2, int64_t i3, int64_t i4,
                                int64_t i5) {
#ifdef WEFT_DEBUG
  if (i0 < 0 || i0 >= n.n0 || i1 < 0 || i1 >= n.n1 || i2 < 0 || i2 >= n.n2 || i3 < 0 || i3 >= n.n3 || i4 < 0 ||
      i4 >= n.n4 || i5 < 0 || i5 >= n.n5)
    WEFT_TRAP();
#endif
  return i0 + n.n0 * (i1 + n.n1 * (i2 + n.n2 * (i3 + n.n3 * (i4 + n.n4 * i5))));
}

#endif
