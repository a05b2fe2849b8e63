// Lending libCEED's vectors to Weft for one apply.
#ifndef WEFT_PLUGINS_LIBCEED_VECTORS_H
#define WEFT_PLUGINS_LIBCEED_VECTORS_H

#include "plugins/libceed/operator.h"

// If this declines, libCEED can still do the whole apply.
int vectors_apply_twin(ceed_operator *self, CeedVector in, CeedVector out, bool add);

#endif
