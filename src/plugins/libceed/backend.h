// One Ceed of ours: a Weft context for operators, and a back end of libCEED's for everything else.
#ifndef WEFT_PLUGINS_LIBCEED_BACKEND_H
#define WEFT_PLUGINS_LIBCEED_BACKEND_H

#include "plugins/libceed/versions.h"

#include <stdio.h>
#include <weft/libceed.h>

typedef struct {
  Ceed ceed, delegate;
  weft_context *context;
  bool is_gpu;
  bool is_lazy, never_compiles; // an operator gets its kernel once that pays, or has the CPU's fallback for good
  CeedMemType memory;           // of libCEED's vectors; the host's even for a GPU, if libCEED has no CUDA
  char *include_path;           // the user's, and libCEED's headers
  FILE *log;
} backend;

// The back end that a Ceed or its delegate belongs to, or NULL if that is not ours.
backend *backend_of(Ceed ceed);
void backend_log(const backend *self, const char *format, ...) __attribute__((format(printf, 2, 3)));
// While muted, an error in the delegate only returns its code. Otherwise it goes to the program's handler.
void backend_mute_delegate(const backend *self, bool muted);

// Turns a failure of Weft's into one of libCEED's.
#define CALL_WEFT(self, call)                                                                                          \
  CeedCheck((call) == WEFT_OK, (self)->ceed, CEED_ERROR_BACKEND, "Weft: %s", weft_last_error())
#define CHECK_MEMORY(ceed, allocated) CeedCheck(allocated, ceed, CEED_ERROR_MAJOR, "Weft: out of memory")

#endif
