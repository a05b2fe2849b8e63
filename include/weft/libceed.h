/* Weft as the libCEED back ends /cpu/self/weft and /gpu/cuda/weft. Loading libweft-libceed registers them, so most
 * programs need nothing from this header. Calls return libCEED's error codes, and report to its error handler. */
#ifndef WEFT_LIBCEED_H
#define WEFT_LIBCEED_H

#include <ceed.h>
#include <weft.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Registers the back ends, unless that has happened. Calling it keeps a linker from dropping the library. */
WEFT_API int weft_ceed_register(void);

/* Says what ran the latest apply of an operator that is no composite, in the words of the log: "weft (PATH)", with
 * a path of weft_operator_get_info, or "libCEED". After ": " follows the reason, unless Weft ran a compiled kernel.
 * Before the first apply the text is empty. It lasts until the operator's next apply. */
WEFT_API int weft_ceed_get_route(CeedOperator op, const char **route);

#ifdef __cplusplus
}
#endif

#endif
