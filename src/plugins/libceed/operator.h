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
  CeedRestrictionType type;
  CeedBasis ceed_basis;
  bool is_tensor;
  CeedVector vector;
  CeedInt nodes, components, component_stride;
  CeedSize length; // of the vector, as the restriction sees it
  weft_restriction *restriction;
  weft_basis *basis;

  // See copies.h.
  weft_point_data *data;
  weft_operator *repack;
  bool is_packed;
  uint64_t packed_state;
} field;

typedef struct {
  weft_function *function;
  weft_operator *op;
  bool calls_program; // rather than a compiled copy of the QFunction's source
} twin;

typedef enum { APPLY, DIAGONAL, BLOCKS, MATRIX, JOB_KINDS } job_kind;

// One call on the twin's operator, or on a variant of it. An assembly has its result in y.
typedef struct {
  job_kind kind;
  weft_operator *op;
  int flags;
  weft_span x, y;
} job;

typedef struct {
  backend *backend;
  CeedOperator ceed_operator;
  CeedQFunction qfunction;
  const char *name;
  CeedInt elements;
  int field_count;
  field fields[MAX_FIELDS]; // inputs, then outputs

  bool is_translated, is_identity;
  bool is_served;  // else libCEED does all the work
  bool needs_weft; // because libCEED's blocked back ends would apply a restriction wrongly
  twin twin;
  bool can_compare; // the source with the program's function

  // See twin.c.
  double seconds[JOB_KINDS];     // that libCEED would have taken for the jobs of each kind
  double points, next_try;       // that all jobs have run; and that they must, after a source was left unconfirmed
  bool has_useless_source;       // that is missing, does not compile, or differs from the program's function
  char awaited[ROUTE_BYTES / 2]; // why there is no compiled kernel

  enum { WRITES_UNKNOWN, WRITES_NOTHING, WRITES_CONTEXT } writes;
  weft_span context_copy; // on a GPU that libCEED cannot reach

  char reason[ROUTE_BYTES / 2], routes[JOB_KINDS][ROUTE_BYTES];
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
  switch (f->mode) {
  case CEED_EVAL_GRAD: return WEFT_GRADIENT;
  case CEED_EVAL_DIV: return WEFT_DIVERGENCE;
  case CEED_EVAL_CURL: return WEFT_CURL;
  case CEED_EVAL_WEIGHT: return WEFT_WEIGHT;
  default: return WEFT_VALUE;
  }
}

// An array in the memory of libCEED's vectors.
static inline weft_span span_of(const ceed_operator *self, const CeedScalar *array, CeedSize length) {
  return (self->backend->memory == CEED_MEM_DEVICE ? weft_device_span : weft_host_span)(array, length);
}

static inline bool is_compiled(const twin *t) { return t->op && !t->calls_program; }

// libCEED's own identity is a QFunction like any other, with a context.
static inline bool is_built_in(const ceed_operator *self, const twin *t) {
  return self->is_identity && !t->calls_program;
}

static inline bool reads_copy(const twin *t, const field *f) { return f->data && !t->calls_program; }

static inline bool is_active(const field *f) { return f->vector == CEED_VECTOR_ACTIVE; }

static inline bool is_passive(const field *f) {
  return f->vector != CEED_VECTOR_ACTIVE && f->vector != CEED_VECTOR_NONE;
}

#endif
