// From a CeedOperator's fields to a Weft operator.
#ifndef WEFT_PLUGINS_LIBCEED_TRANSLATE_H
#define WEFT_PLUGINS_LIBCEED_TRANSLATE_H

#include "plugins/libceed/operator.h"

// Makes the twin and compiles its kernel, or leaves none.
int translate(ceed_operator *self);
void release_translation(ceed_operator *self);

#endif
