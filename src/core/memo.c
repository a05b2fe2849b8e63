#include "core/memo.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

enum { KEPT_HANDLES = 16 };

typedef struct weft_memo_entry {
  struct weft_memo_entry *next;
  weft_memo_key key;
  int64_t version;
  void *handle;
} entry;

void *weft_memo_find(weft_memo *memo, weft_memo_key key, int64_t version) {
  for (entry **link = &memo->first; *link; link = &(*link)->next) {
    entry *const found = *link;
    if (found->version != version || memcmp(&found->key, &key, sizeof key) != 0) continue;
    *link = found->next;
    found->next = memo->first;
    memo->first = found;
    return found->handle;
  }
  return NULL;
}

static void drop_from(entry **link) {
  while (*link) {
    entry *const dropped = *link;
    *link = dropped->next;
    weft_release(dropped->handle);
    free(dropped);
  }
}

weft_status weft_memo_add(weft_memo *memo, weft_memo_key key, int64_t version, void *handle) {
  entry *added = NULL;
  WEFT_TRY(WEFT_NEW(added, 1));
  *added = (entry){memo->first, key, version, weft_retain(handle)};
  memo->first = added;
  entry **link = &memo->first;
  // Those of earlier versions can never be found again, so they have sunk to the end.
  for (int kept = 0; *link && kept < KEPT_HANDLES && (*link)->version == version; kept++) link = &(*link)->next;
  drop_from(link);
  return WEFT_OK;
}

void weft_memo_clear(weft_memo *memo) { drop_from(&memo->first); }
