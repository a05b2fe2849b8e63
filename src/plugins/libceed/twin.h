// The Weft operator that does a CeedOperator's work: when it calls the program's QFunction, and when a compiled copy.
#ifndef WEFT_PLUGINS_LIBCEED_TWIN_H
#define WEFT_PLUGINS_LIBCEED_TWIN_H

#include "plugins/libceed/operator.h"

// Before each job: makes the twin, or replaces it by a compiled one if the time has come. Declines a job that libCEED
// would do sooner. `in` may be NULL.
int twin_choose(ceed_operator *self, job_kind kind, CeedVector in);
// Another operator like the twin's, whose active fields all have this restriction. The caller releases it.
int twin_create_variant(ceed_operator *self, weft_restriction *active, weft_operator **op);
void twin_release(twin *t);

#endif
