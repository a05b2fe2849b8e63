// Weft reports a failure and leaves the rest to its caller. These programs just stop.
#ifndef EXAMPLES_CHECK_H
#define EXAMPLES_CHECK_H

#include <stdio.h>
#include <stdlib.h>
#include <weft.h>

static inline void check(weft_status status) {
  if (status == WEFT_OK) return;
  (void)fprintf(stderr, "%s\n", weft_last_error());
  exit(EXIT_FAILURE);
}

#endif
