// Lending libCEED's vectors to Weft for one job.
#ifndef WEFT_PLUGINS_LIBCEED_VECTORS_H
#define WEFT_PLUGINS_LIBCEED_VECTORS_H

#include "plugins/libceed/operator.h"

// If this declines, libCEED can still do the whole apply.
int vectors_apply(ceed_operator *self, CeedVector in, CeedVector out, bool add);
// Checks the lengths of the passive inputs, which are all that an assembly reads.
int vectors_check_passive(ceed_operator *self);
// Runs an assembly with those.
int vectors_assemble(ceed_operator *self, job j);

#endif
