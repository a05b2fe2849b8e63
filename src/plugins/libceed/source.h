// The text from which Weft compiles a QFunction.
#ifndef WEFT_PLUGINS_LIBCEED_SOURCE_H
#define WEFT_PLUGINS_LIBCEED_SOURCE_H

#include "plugins/libceed/operator.h"

// Once for a back end.
int source_set_flags(const backend *owner);
// The caller frees the text, even after a failure. This also points the context at the headers that it includes.
int source_create(ceed_operator *self, char **text);

#endif
