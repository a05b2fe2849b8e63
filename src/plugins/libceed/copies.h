// A compiled kernel reads each passive input at the points from a copy, in Weft's own layout.
#ifndef WEFT_PLUGINS_LIBCEED_COPIES_H
#define WEFT_PLUGINS_LIBCEED_COPIES_H

#include "plugins/libceed/operator.h"

int copies_create(ceed_operator *self);
// Renews those whose vectors have changed.
int copies_refresh(ceed_operator *self);
void copies_release(ceed_operator *self);

#endif
