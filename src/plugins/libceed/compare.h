// A QFunction's source file may not say what the program computes: the program may have been built with macros of its
// own or from an older file, or may have set a variable that the file defines. On a CPU we can run both, and compare.
#ifndef WEFT_PLUGINS_LIBCEED_COMPARE_H
#define WEFT_PLUGINS_LIBCEED_COMPARE_H

#include "plugins/libceed/operator.h"

// Takes each field's vector, and declines if the two differ at a sample of the operator's points.
int compare_with_program(ceed_operator *self, const CeedVector *vectors);

#endif
