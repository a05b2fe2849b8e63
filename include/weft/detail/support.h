/* What WEFT_LAUNCH needs from the library to run the caller's own copy of a kernel. Not for direct use. */
#ifndef WEFT_DETAIL_SUPPORT_H
#define WEFT_DETAIL_SUPPORT_H

#include <weft.h>
#include <weft/detail/run.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The threads of a CPU context, 0 for a GPU, and OpenMP's for NULL. */
WEFT_API int weft_launch_threads_(const weft_context *context);
/* Gets the library's copy of a kernel with constants ready. WEFT_ERROR_UNSUPPORTED asks for the caller's own instead.
 */
WEFT_API weft_status weft_launch_find_(weft_context *context, const char *name, int count,
                                       const weft_argument *arguments);
/* Checks the pointers among the arguments, and gives the GPU's number and the context's workspace. */
WEFT_API weft_status weft_launch_prepare_(weft_context *context, const char *name, int count,
                                          const weft_argument *arguments, int *gpu, weft_gpu_workspace_ **workspace);
/* Sets the message of weft_last_error, and returns `status`. */
WEFT_API weft_status weft_launch_fail_(weft_status status, const char *name, const char *cause);

#ifdef __cplusplus
}
#endif

#endif
