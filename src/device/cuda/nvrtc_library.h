// NVRTC is opened at run time, so that one module serves all its versions, wherever they are installed. Its few calls
// are declared here, since nvrtc.h comes only with the library, which is large.
#ifndef WEFT_DEVICE_CUDA_NVRTC_LIBRARY_H
#define WEFT_DEVICE_CUDA_NVRTC_LIBRARY_H

#include "device/backend.h"

enum { NVRTC_SUCCESS = 0, NVRTC_ERROR_OUT_OF_MEMORY = 1, NVRTC_ERROR_INVALID_OPTION = 5 };
typedef struct weft_nvrtc_program weft_nvrtc_program;

typedef struct {
  // 11080 for 11.8.
  int version;
  const char *(*nvrtcGetErrorString)(int result);
  int (*nvrtcVersion)(int *major, int *minor);
  int (*nvrtcGetNumSupportedArchs)(int *count);
  int (*nvrtcGetSupportedArchs)(int *architectures);
  int (*nvrtcCreateProgram)(weft_nvrtc_program **program, const char *source, const char *name, int headers,
                            const char *const *texts, const char *const *names);
  int (*nvrtcCompileProgram)(weft_nvrtc_program *program, int count, const char *const *flags);
  int (*nvrtcGetProgramLogSize)(weft_nvrtc_program *program, size_t *bytes);
  int (*nvrtcGetProgramLog)(weft_nvrtc_program *program, char *log);
  int (*nvrtcGetCUBINSize)(weft_nvrtc_program *program, size_t *bytes);
  int (*nvrtcGetCUBIN)(weft_nvrtc_program *program, char *code);
  int (*nvrtcDestroyProgram)(weft_nvrtc_program **program);
} weft_nvrtc_library;

// Filled in by the first weft_nvrtc_load that succeeds.
extern weft_nvrtc_library weft_nvrtc;
weft_status weft_nvrtc_load(weft_error_function set_error);

#endif
