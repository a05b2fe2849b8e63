// Linear maps. A kind of map is a struct that starts with a weft_map, and a table of what it can do.
#ifndef WEFT_SOLVE_MAP_H
#define WEFT_SOLVE_MAP_H

#include "base/object.h"
#include "vector.h"

// All spans are on the device and have been checked. Only `apply` is required.
typedef struct {
  const char *name;
  int flags; // that `apply` takes. Without WEFT_ADD its result goes through a spare vector
  weft_status (*apply)(weft_map *map, int flags, weft_span x, weft_span y);
  weft_status (*diagonal)(weft_map *map, weft_span diagonal);
  weft_status (*prepare)(weft_map *map, int flags); // in place of preparing the parts with the same flags
  weft_status (*linearize)(weft_map *map, weft_span state);
  void (*clear)(weft_map *map);
} weft_map_kind;

struct weft_map {
  weft_object object;
  const weft_map_kind *kind;
  weft_work work;
  int64_t rows, columns;
  int count;
  weft_map **parts; // that it is made of, some of which may be NULL
  int64_t changes;  // of its own values
  double *spare;    // as long as the longer of x and y
};

// A zeroed struct of `bytes` that holds the parts. They must be of this context.
weft_status weft_map_create(weft_context *context, const weft_map_kind *kind, size_t bytes, int count,
                            weft_map *const *parts, weft_map **map);
// The same for a map of n by n without parts, which `work` holds.
weft_status weft_map_create_held(weft_work *work, const weft_map_kind *kind, size_t bytes, int64_t n, weft_map **map);
// Starts a public constructor, whose result stays NULL if it fails.
weft_status weft_map_begin(weft_map **map);
// Ends a constructor: after a failure it drops the map.
weft_status weft_map_finish(weft_map **map, weft_status status);
weft_status weft_map_need_spare(weft_map *map);
// For a map that applies its parts both with and without WEFT_ADD.
weft_status weft_map_prepare_either_way(weft_map *map, int flags);
weft_status weft_map_require_square(const weft_map *map, const char *needed_by);
// Passes on the status of a caller's callback, with a message.
weft_status weft_explain_callback(weft_status status);

// weft_map_apply on device memory, unchecked.
weft_status weft_map_run(weft_map *map, int flags, const double *x, double *y);
weft_status weft_map_find_diagonal(weft_map *map, double *diagonal);
// Takes the derived Jacobians among an operator's or a sum's terms at this state.
weft_status weft_map_linearize(weft_map *map, weft_span state);
// Grows whenever the values of the map or of a part are known to have changed.
int64_t weft_map_version(const weft_map *map);
// That of a part in a sum, and 1 in any other map.
double weft_map_get_weight(const weft_map *map, int part);
// Where a system's blocks start, and then its end. NULL for another map, or if rows and columns are split differently.
const int64_t *weft_map_get_splits(const weft_map *map, int *blocks);
// The operator that the map is, or NULL.
weft_operator *weft_map_get_operator(const weft_map *map);
bool weft_map_contains(const weft_map *map, const weft_map *part);

#endif
