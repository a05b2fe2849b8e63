// A CeedQFunction as a pointwise function of Weft's.
#ifndef WEFT_PLUGINS_LIBCEED_QFUNCTION_H
#define WEFT_PLUGINS_LIBCEED_QFUNCTION_H

#include "plugins/libceed/operator.h"

// Declines a QFunction that Weft cannot run, and notes what kind it is.
int qfunction_examine(ceed_operator *self);
// Creates a twin's function, from the QFunction's pointer alone or from its source file.
int qfunction_translate(ceed_operator *self, twin *t);
// Runs a job of the operator's twin, with the QFunction's context as its parameters.
int qfunction_run(ceed_operator *self, job j);

#endif
