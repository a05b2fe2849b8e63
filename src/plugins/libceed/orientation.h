// The signs or tridiagonal matrices of a CeedElemRestriction.
#ifndef WEFT_PLUGINS_LIBCEED_ORIENTATION_H
#define WEFT_PLUGINS_LIBCEED_ORIENTATION_H

#include "plugins/libceed/operator.h"

// Replaces the field's plain restriction, made from these offsets, by one with the orientation that libCEED applies.
int orient_restriction(ceed_operator *self, field *f, const CeedInt *offsets);

#endif
