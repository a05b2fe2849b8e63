// A QFunction's source file may not say what the program computes: the program may have been built with macros of its
// own or from an older file, or may have set a variable that the file defines. On a CPU we can run both, and compare.
#ifndef WEFT_PLUGINS_LIBCEED_COMPARE_H
#define WEFT_PLUGINS_LIBCEED_COMPARE_H

#include "plugins/libceed/operator.h"

// Applies the operator's twin and the compiled one near `in`, or near 0 if that is NULL, and declines if they differ.
// Results that are all 0, or not finite, confirm nothing. No vector or context of the program's changes.
int compare_with_program(ceed_operator *self, const twin *compiled, CeedVector in, bool *confirmed);

#endif
