// Telling others of an operator's updates. A sum is watched through its terms, which are what gets updated.
#include "core/operator/operator.h"

#include "base/error.h"

#include <stdlib.h>

static void remove_watcher(weft_operator *term, weft_update_callback callback, const void *user) {
  weft_watcher **link = &term->watchers;
  while (*link && ((*link)->callback != callback || (*link)->user != user)) link = &(*link)->next;
  weft_watcher *const found = *link;
  if (found) *link = found->next;
  free(found);
}

weft_status weft_operator_watch(weft_operator *op, weft_update_callback callback, void *user) {
  WEFT_REQUIRE_GIVEN(op);
  WEFT_REQUIRE_GIVEN(callback);
  for (int t = 0; t < weft_term_count(op); t++) {
    weft_watcher *watcher = NULL;
    if (WEFT_NEW(watcher, 1) != WEFT_OK) {
      while (t-- > 0) remove_watcher(weft_term(op, t), callback, user);
      return WEFT_ERROR_MEMORY;
    }
    *watcher = (weft_watcher){callback, user, weft_term(op, t)->watchers};
    weft_term(op, t)->watchers = watcher;
  }
  return WEFT_OK;
}

weft_status weft_operator_unwatch(weft_operator *op, weft_update_callback callback, void *user) {
  WEFT_REQUIRE_GIVEN(op);
  WEFT_REQUIRE_GIVEN(callback);
  for (int t = 0; t < weft_term_count(op); t++) remove_watcher(weft_term(op, t), callback, user);
  return WEFT_OK;
}

void weft_operator_tell_watchers(const weft_operator *op) {
  for (const weft_watcher *watcher = op->watchers; watcher; watcher = watcher->next) watcher->callback(watcher->user);
}

void weft_operator_clear_watchers(weft_operator *op) {
  while (op->watchers) {
    weft_watcher *const first = op->watchers;
    op->watchers = first->next;
    free(first);
  }
}
