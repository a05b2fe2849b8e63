// What differs between libCEED 0.12 and the versions after it.
#ifndef WEFT_PLUGINS_LIBCEED_VERSIONS_H
#define WEFT_PLUGINS_LIBCEED_VERSIONS_H

#include <ceed.h>
#include <ceed/backend.h>

// Between releases the version's numbers stay, and this test holds for any of them.
#define AFTER_0_12 CEED_VERSION_GE(0, 13, 0)

#if AFTER_0_12

typedef const char *ceed_text;
typedef CeedSize ceed_offset;
#define STRIDES_ARGUMENT(strides) (strides)
#define GET_BACKEND_STRIDES CeedElemRestrictionGetLLayout
// Getters give a reference. Dropping it at once leaves the handle borrowed from its owner, as in 0.12.
#define BORROW(type, handle) ((void)type##Destroy(&(type){handle}))

#else

typedef char *ceed_text;
typedef CeedInt ceed_offset;
#define STRIDES_ARGUMENT(strides) (&(strides))
#define GET_BACKEND_STRIDES CeedElemRestrictionGetELayout
#define BORROW(type, handle) ((void)(handle))

#endif

#endif
