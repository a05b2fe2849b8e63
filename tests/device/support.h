// What the tests of the device layer share: a small kernel, a log, and files in a scratch directory.
#ifndef WEFT_TESTS_DEVICE_SUPPORT_H
#define WEFT_TESTS_DEVICE_SUPPORT_H

#include "base/file.h"
#include "core/context.h"
#include "tests/tap.h"

// Compiles a kernel that stores `expression`, after the lines of `prelude`.
weft_status compile_value(weft_context *context, const char *prelude, const char *expression, bool has_fallback,
                          weft_compiled **kernel);
double run_value(weft_context *context, weft_compiled *kernel);
// Both steps; NaN, with the reason as a note, if the kernel does not compile.
double evaluate(weft_context *context, const char *prelude, const char *expression);

// Collects the context's log. logged() says whether the words are among what came since forget_log().
void record_log(weft_context *context);
bool logged(const char *words);
void forget_log(void);

// A path in a directory that is removed at exit. Its name has blanks, quotes and a dollar sign.
weft_path scratch(const char *name);
void write_scratch(const char *name, const char *text, unsigned mode);

#endif
