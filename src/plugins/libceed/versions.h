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

static inline CeedQFunctionAssemblyData assembly_data_of(CeedOperator op) {
  CeedQFunctionAssemblyData data = NULL;
  (void)CeedOperatorGetQFunctionAssemblyData(op, &data);
  return data;
}

#else

typedef char *ceed_text;
typedef CeedInt ceed_offset;
#define STRIDES_ARGUMENT(strides) (&(strides))
#define GET_BACKEND_STRIDES CeedElemRestrictionGetELayout
#define BORROW(type, handle) ((void)(handle))

// This release has no getter, but its layout is final. Gives NULL unless the back end's own data confirm that layout.
static inline CeedQFunctionAssemblyData assembly_data_of(CeedOperator op) {
  enum { ASSEMBLY_DATA = 31, BACKEND_DATA = 35 };
  void *const *const members = (void *const *)op;
  void *own = NULL;
  (void)CeedOperatorGetData(op, (void *)&own);
  return members[BACKEND_DATA] == own ? members[ASSEMBLY_DATA] : NULL;
}

#endif

#endif
