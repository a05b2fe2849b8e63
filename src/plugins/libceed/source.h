// The text from which Weft compiles a QFunction.
#ifndef WEFT_PLUGINS_LIBCEED_SOURCE_H
#define WEFT_PLUGINS_LIBCEED_SOURCE_H

#include "plugins/libceed/operator.h"

// The text gives the QFunction the second name `alias`. The caller frees it, even after a failure. This also points the
// context at the headers that it includes.
int source_create(ceed_operator *self, const char *alias, char **text);

#endif
