// A CeedQFunction as a pointwise function of Weft's.
#ifndef WEFT_PLUGINS_LIBCEED_QFUNCTION_H
#define WEFT_PLUGINS_LIBCEED_QFUNCTION_H

#include "plugins/libceed/operator.h"

// Creates the operator's function, from the QFunction's source file or from its pointer alone.
int qfunction_translate(ceed_operator *self, bool from_source);
// Applies the twin, with the QFunction's context as its parameters.
int qfunction_apply_twin(ceed_operator *self, int flags, weft_span x, weft_span y);

#endif
