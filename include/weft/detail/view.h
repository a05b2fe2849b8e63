/* Column-major views of rank 1 to 6. Included by weft/forall.h, which defines WEFT_INLINE and WEFT_TRAP. */
#ifndef WEFT_DETAIL_VIEW_H
#define WEFT_DETAIL_VIEW_H

#define WEFT_MAX_LANES 8

/* Declares `view` over `pointer`, with the first extent fastest. Extents may be known only at run time. */
#define WEFT_RESHAPE(type, view, pointer, ...)                                                                         \
  WEFT_VIEW_(type, view, view##_rank_, view##_lanes_ = 1, view##_extents_, pointer, __VA_ARGS__)

#define WEFT_VIEW_(type, view, rank, lanes, extents, pointer, ...)                                                     \
  type *const view = (pointer);                                                                                        \
  enum { rank = WEFT_RANK_(__VA_ARGS__), lanes };                                                                      \
  const weft_extents_ extents = {WEFT_SIX_(__VA_ARGS__, 1, 1, 1, 1, 1, 1)}

/* A GPU's team reads neighbouring entries of one element, so only a CPU interleaves elements. The fused kernel lays
 * out its own arrays, and has no such views. */
#if defined __CUDACC__ || defined WEFT_LANES
#define WEFT_INTERLEAVED_ 1
#define WEFT_PLACE_OF_(lanes, rank, extents, index) index
#else
#define WEFT_INTERLEAVED_ WEFT_MAX_LANES
#define WEFT_PLACE_OF_(lanes, rank, extents, index) weft_place_(lanes, rank, extents, index)
#endif

#ifndef WEFT_LANES
#define WEFT_RESHAPE_LANES(type, view, pointer, ...)                                                                   \
  WEFT_VIEW_(type, view, view##_rank_, view##_lanes_ = WEFT_INTERLEAVED_, view##_extents_, pointer, __VA_ARGS__)
#endif

#define WEFT_CHECK_RANK_(rank, ...) (void)sizeof(char[(rank) == WEFT_RANK_(__VA_ARGS__) ? 1 : -1])

/* An entry of a view. A wrong number of indices does not compile, and WEFT_DEBUG checks their bounds. No comma is
 * outside parentheses, so an entry can be the argument of a macro. */
#define WEFT_AT(view, ...)                                                                                             \
  (view)[(WEFT_CHECK_RANK_(view##_rank_, __VA_ARGS__),                                                                 \
          WEFT_PLACE_OF_(view##_lanes_, view##_rank_, view##_extents_, WEFT_INDEX_(view##_extents_, __VA_ARGS__)))]

/* Plain arithmetic for each rank compiles much faster than a function for all. */
#ifdef WEFT_DEBUG
#define WEFT_INDEX_(n, ...) weft_index_(n, WEFT_SIX_(__VA_ARGS__, 0, 0, 0, 0, 0, 0))
#else
#define WEFT_INDEX_(n, ...)                                                                                            \
  WEFT_SEVENTH_(__VA_ARGS__, WEFT_I6_, WEFT_I5_, WEFT_I4_, WEFT_I3_, WEFT_I2_, WEFT_I1_, 0)(n, __VA_ARGS__)
#endif
#define WEFT_I1_(n, a) ((void)(n).n0, (int64_t)(a))
#define WEFT_I2_(n, a, b) ((int64_t)(a) + (n).n0 * (int64_t)(b))
#define WEFT_I3_(n, a, b, c) WEFT_I2_(n, a, (int64_t)(b) + (n).n1 * (int64_t)(c))
#define WEFT_I4_(n, a, b, c, d) WEFT_I3_(n, a, b, (int64_t)(c) + (n).n2 * (int64_t)(d))
#define WEFT_I5_(n, a, b, c, d, e) WEFT_I4_(n, a, b, c, (int64_t)(d) + (n).n3 * (int64_t)(e))
#define WEFT_I6_(n, a, b, c, d, e, f) WEFT_I5_(n, a, b, c, d, (int64_t)(e) + (n).n4 * (int64_t)(f))

#define WEFT_SIX_(a, b, c, d, e, f, ...)                                                                               \
  (int64_t)(a), (int64_t)(b), (int64_t)(c), (int64_t)(d), (int64_t)(e), (int64_t)(f)
#define WEFT_SEVENTH_(a, b, c, d, e, f, g, ...) g
#define WEFT_RANK_(...) WEFT_SEVENTH_(__VA_ARGS__, 6, 5, 4, 3, 2, 1, 0)

typedef struct {
  int64_t n0, n1, n2, n3, n4, n5;
} weft_extents_;

WEFT_INLINE weft_extents_ weft_make_extents_(int64_t n0, int64_t n1, int64_t n2, int64_t n3, int64_t n4, int64_t n5) {
  const weft_extents_ extents = {n0, n1, n2, n3, n4, n5};
  return extents;
}

/* The entries between two values of the last index. */
WEFT_INLINE int64_t weft_last_stride_(weft_extents_ n, int rank) {
  return (rank > 1 ? n.n0 : 1) * (rank > 2 ? n.n1 : 1) * (rank > 3 ? n.n2 : 1) * (rank > 4 ? n.n3 : 1) *
         (rank > 5 ? n.n4 : 1);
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

/* Where an element has an entry, if each has `stride` of them and `lanes` elements are interleaved. */
WEFT_INLINE int64_t weft_interleave_(int lanes, int64_t stride, int64_t entry, int64_t element) {
  const int64_t lane = element & (lanes - 1);
  return (element - lane) * stride + entry * lanes + lane;
}

WEFT_INLINE int64_t weft_place_(int lanes, int rank, weft_extents_ n, int64_t index) {
  if (lanes == 1) return index;
  const int64_t stride = weft_last_stride_(n, rank);
  return weft_interleave_(lanes, stride, index % stride, index / stride);
}

#endif
