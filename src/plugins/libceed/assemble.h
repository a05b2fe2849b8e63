// Diagonals, point blocks and the values of a matrix, in libCEED's order. If these decline, the vector is untouched.
#ifndef WEFT_PLUGINS_LIBCEED_ASSEMBLE_H
#define WEFT_PLUGINS_LIBCEED_ASSEMBLE_H

#include "plugins/libceed/operator.h"

// Once for a back end.
int assemble_add_kernels(const backend *owner);
// Adds a DIAGONAL or BLOCKS to the vector.
int assemble_diagonal(ceed_operator *self, job_kind kind, CeedVector sum);
// Writes the values that belong to CeedOperatorLinearAssembleSymbolic's entries, from `offset` on.
int assemble_matrix(ceed_operator *self, CeedSize offset, CeedVector values);
// The same by libCEED's own operator, which has no public call that takes an offset.
int assemble_matrix_by(const backend *owner, CeedOperator fallback, CeedSize offset, CeedVector values);

#endif
