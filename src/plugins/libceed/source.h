// The text from which Weft compiles a QFunction.
#ifndef WEFT_PLUGINS_LIBCEED_SOURCE_H
#define WEFT_PLUGINS_LIBCEED_SOURCE_H

#include "plugins/libceed/operator.h"

// Also points the context at the headers that the text includes. The caller frees it, even after a failure.
int source_create(ceed_operator *self, char **text);

#endif
