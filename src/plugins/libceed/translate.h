// From a CeedOperator's fields to Weft's restrictions and bases.
#ifndef WEFT_PLUGINS_LIBCEED_TRANSLATE_H
#define WEFT_PLUGINS_LIBCEED_TRANSLATE_H

#include "plugins/libceed/operator.h"

int translate(ceed_operator *self);
// Also after a failure, and more than once.
void release_translation(ceed_operator *self);

#endif
