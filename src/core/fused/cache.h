// The prepared kernels that an object keeps for its calls.
#ifndef WEFT_CORE_FUSED_CACHE_H
#define WEFT_CORE_FUSED_CACHE_H

#include <weft.h>

typedef struct weft_fused weft_fused;
typedef struct weft_request weft_request;

// Whatever tells one of an object's kernels from another.
typedef struct {
  int64_t words[4];
} weft_fused_key;

// Starts zeroed. The kernel used last comes first.
typedef struct {
  weft_fused *first;
} weft_fused_cache;

// The kernel that was added under this key and the context's present options, or NULL.
weft_fused *weft_fused_cache_find(weft_fused_cache *cache, weft_fused_key key);
// Prepares a kernel, and drops those of earlier options, or else perhaps the one that has gone unused longest.
weft_status weft_fused_cache_add(weft_fused_cache *cache, weft_fused_key key, const weft_request *request,
                                 weft_fused **fused);
void weft_fused_cache_clear(weft_fused_cache *cache);

#endif
