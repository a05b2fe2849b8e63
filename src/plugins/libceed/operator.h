// A CeedOperator of ours, and its twin in Weft.
#ifndef WEFT_PLUGINS_LIBCEED_OPERATOR_H
#define WEFT_PLUGINS_LIBCEED_OPERATOR_H

#include "plugins/libceed/backend.h"

#include <omp.h>

enum { MAX_FIELDS = 2 * CEED_FIELD_MAX, ROUTE_BYTES = 1024 };

// Beside libCEED's error codes: Weft cannot run this, and the operator's `reason` says why.
enum { DECLINED = 1000 };

// libCEED's handles are borrowed from the CeedOperator.
typedef struct {
  char name[80];
  bool is_output;
  CeedEvalMode mode;
  CeedInt width; // values at a point
  CeedElemRestriction ceed_restriction;
  CeedBasis ceed_basis;
  CeedVector vector;
  CeedSize length; // of the vector, as the restriction sees it
  weft_restriction *restriction;
  weft_basis *basis;

  // A passive input at the points is read from a copy in Weft's own layout.
  weft_point_data *data;
  weft_operator *repack;
  bool is_packed;
  uint64_t packed_state;
} field;

typedef struct {
  backend *backend;
  CeedOperator ceed_operator;
  CeedQFunction qfunction;
  const char *name;
  CeedInt elements;
  int field_count;
  field fields[MAX_FIELDS]; // inputs, then outputs

  bool is_translated;
  weft_function *function;
  weft_operator *twin; // NULL if libCEED runs every apply
  char twin_route[ROUTE_BYTES];
  bool is_identity;
  bool calls_program; // rather than a compiled copy of the QFunction's source
  bool is_compared;   // that copy, with the program's
  enum { WRITES_UNKNOWN, WRITES_NOTHING, WRITES_CONTEXT } writes;
  weft_span context_copy; // on a GPU that libCEED cannot reach

  char reason[ROUTE_BYTES / 2], route[ROUTE_BYTES];
} ceed_operator;

// The hook that libCEED calls for each new operator.
int operator_create(CeedOperator op);

// Records the reason, and gives DECLINED.
int decline(ceed_operator *self, const char *format, ...) __attribute__((format(printf, 2, 3)));
// Declines what Weft refuses or cannot compile. Any other failure is an error.
int decline_on_failure(ceed_operator *self, weft_status status);
#define TRY_WEFT(self, call) CeedCall(decline_on_failure(self, call))

// Weft's CPU context follows OpenMP's number of threads. This sets it for the calling thread, and gives the old one.
static inline int exchange_threads(int threads) {
  const int old = omp_get_max_threads();
  omp_set_num_threads(threads);
  return old;
}

static inline weft_mode mode_of(const field *f) {
  return f->mode == CEED_EVAL_GRAD ? WEFT_GRADIENT : f->mode == CEED_EVAL_WEIGHT ? WEFT_WEIGHT : WEFT_VALUE;
}

static inline bool is_passive(const field *f) {
  return f->vector != CEED_VECTOR_ACTIVE && f->vector != CEED_VECTOR_NONE;
}

#endif
