// Checks that print TAP. Each is named by a printf format, returns whether it passed, and says why if it did not.
#ifndef WEFT_TESTS_TAP_H
#define WEFT_TESTS_TAP_H

#include <stdbool.h>
#include <stdint.h>
#include <weft.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TAP_FORMAT(position) __attribute__((format(printf, position, (position) + 1)))

bool tap_ok(bool passed, const char *name, ...) TAP_FORMAT(2);
void tap_skip(const char *reason, const char *name, ...) TAP_FORMAT(2);
// |got - expected| <= tolerance * max(1, |expected|). NaN fails.
bool tap_near(double got, double expected, double tolerance, const char *name, ...) TAP_FORMAT(4);
// Every entry is within tolerance * the largest expected magnitude (or * 1, if all are zero). NaN fails.
bool tap_near_array(int64_t count, const double *got, const double *expected, double tolerance, const char *name, ...)
    TAP_FORMAT(5);
// The status is WEFT_OK.
bool tap_succeeds(weft_status status, const char *name, ...) TAP_FORMAT(2);
// The status is `expected`, and weft_last_error() contains `words`.
bool tap_fails(weft_status status, weft_status expected, const char *words, const char *name, ...) TAP_FORMAT(4);
void tap_note(const char *format, ...) TAP_FORMAT(1);
// Starts the names of later checks; NULL for nothing.
void tap_set_prefix(const char *prefix);
// Prints the plan, and gives main's result.
int tap_done(void);

// For calls that the checks rest on: a failure ends the test, with its place and the library's message.
#define TAP_MUST(call) ((call) == WEFT_OK ? (void)0 : tap_bail_out(__FILE__, __LINE__, #call))
void tap_bail_out(const char *file, int line, const char *call) __attribute__((noreturn));

// Whether WEFT_TEST_FULL=1 asks for the wide sweeps.
bool tap_full(void);

// Runs `body` on a new context of each kind: "cpu" (jit=require), "fallback" (a CPU with jit=off) and "cuda". Without a
// GPU the last is skipped, or fails under WEFT_REQUIRE_CUDA=1. WEFT_TEST_CONTEXT selects one kind.
void tap_each_context(void (*body)(weft_context *context));
// The same for one kind, which may also be "nvrtc": a device that compiles CUDA kernels and cannot run them.
void tap_on_context(const char *kind, void (*body)(weft_context *context));

#ifdef __cplusplus
}
#endif

#endif
