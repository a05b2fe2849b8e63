// What an object keeps of the work that has been done for it, such as its prepared kernels. It holds handles of any
// kind, so that the object need not know the layers that make them.
#ifndef WEFT_CORE_MEMO_H
#define WEFT_CORE_MEMO_H

#include <weft.h>

// Whatever tells one handle from another.
typedef struct {
  int64_t words[4];
} weft_memo_key;

// Starts zeroed. The handle used last comes first.
typedef struct {
  struct weft_memo_entry *first;
} weft_memo;

// Lends the handle that was added under this key and version, or gives NULL.
void *weft_memo_find(weft_memo *memo, weft_memo_key key, int64_t version);
// Takes a reference of its own. Drops the handles of other versions, or else perhaps the one unused for longest.
weft_status weft_memo_add(weft_memo *memo, weft_memo_key key, int64_t version, void *handle);
void weft_memo_clear(weft_memo *memo);

#endif
