#include "core/fused/cache.h"

#include "base/error.h"
#include "core/fused/prepared.h"

#include <string.h>

enum { KEPT_KERNELS = 16 };

weft_fused *weft_fused_cache_find(weft_fused_cache *cache, weft_fused_key key) {
  for (weft_fused **link = &cache->first; *link; link = &(*link)->next) {
    weft_fused *const fused = *link;
    if (fused->options_version != fused->context->options_version || memcmp(&fused->key, &key, sizeof key) != 0)
      continue;
    *link = fused->next;
    fused->next = cache->first;
    cache->first = fused;
    return fused;
  }
  return NULL;
}

static void drop_from(weft_fused **link) {
  while (*link) {
    weft_fused *const fused = *link;
    *link = fused->next;
    weft_fused_destroy(fused);
  }
}

weft_status weft_fused_cache_add(weft_fused_cache *cache, weft_fused_key key, const weft_request *request,
                                 weft_fused **fused) {
  WEFT_TRY(weft_fused_create(request, fused));
  (*fused)->key = key;
  (*fused)->options_version = request->context->options_version;
  (*fused)->next = cache->first;
  cache->first = *fused;
  weft_fused **link = &cache->first;
  // Those of earlier options can never be found again, so they have sunk to the end.
  for (int kept = 0; *link && kept < KEPT_KERNELS && (*link)->options_version == (*fused)->options_version; kept++)
    link = &(*link)->next;
  drop_from(link);
  return WEFT_OK;
}

void weft_fused_cache_clear(weft_fused_cache *cache) { drop_from(&cache->first); }
