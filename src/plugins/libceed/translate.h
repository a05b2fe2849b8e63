// From a CeedOperator's fields to a Weft operator.
#ifndef WEFT_PLUGINS_LIBCEED_TRANSLATE_H
#define WEFT_PLUGINS_LIBCEED_TRANSLATE_H

#include "plugins/libceed/operator.h"

// Makes the twin and compiles its kernel, or leaves none.
int translate(ceed_operator *self);
// Before the first apply, with each field's vector: takes the program's own QFunction if its source differs.
int confirm_translation(ceed_operator *self, const CeedVector *vectors);
void release_translation(ceed_operator *self);

#endif
