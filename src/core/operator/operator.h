// Operators: a function with its fields, or a sum of other operators.
#ifndef WEFT_CORE_OPERATOR_H
#define WEFT_CORE_OPERATOR_H

#include "core/function.h"
#include "core/fused/fused.h"

typedef struct {
  char *name;
  bool output;
  bool hidden; // it serves other steps than the operator's own function, and users cannot name it
  int mode;
  weft_restriction *restriction;
  weft_basis *basis;
  weft_point_data *data;
  int computed_width;     // for WEFT_MODE_COMPUTED
  int original;           // for WEFT_MODE_ALIAS: the field that it passes on
  int physical_rows, map; // of each component in physical space, else 0; and the field with the matrix to there
  int state;              // for a derivative's field of x: the field that holds the state at the points
  bool bound;
  weft_span vector;
  weft_geometry *geometry;  // that owns the vector or the data, if one does
  weft_restriction *blocks; // addresses the block diagonal
  weft_restriction *local;  // addresses an oriented field's part of the elements' matrices
} weft_field;

// A built-in function that computes one hidden field from others.
typedef struct {
  weft_code code;
  int inputs[4], output;
} weft_early_step;

enum { WEFT_MAX_EARLY_STEPS = 7, WEFT_MAX_PHYSICAL_FIELDS = WEFT_MAX_STEPS - WEFT_MAX_EARLY_STEPS - 1 };

typedef enum {
  WEFT_ROLE_FUNCTION,
  WEFT_ROLE_DERIVATIVE, // of its function, at a state
  WEFT_ROLE_TANGENT     // its last field holds a matrix from all of x's rows to all of y's
} weft_role;

enum { WEFT_LINEARIZE_AUTO, WEFT_LINEARIZE_STORED, WEFT_LINEARIZE_RECOMPUTED };

typedef struct weft_form weft_form;
typedef struct weft_linearization weft_linearization;

typedef struct weft_watcher {
  weft_update_callback callback;
  void *user;
  struct weft_watcher *next;
} weft_watcher;

struct weft_operator {
  weft_object object;
  weft_context *context;

  weft_function *function;
  weft_role role;
  int early_steps;
  weft_early_step early[WEFT_MAX_EARLY_STEPS];
  int field_count;
  weft_field fields[WEFT_MAX_FIELDS];
  bool symmetric, componentwise, single;
  bool uncoupled;      // an input gives only to the output of its own mode
  bool rough_diagonal; // it may leave out the products of two nodes that an element has on one entry
  bool nonlinear;      // is known to be, so that it has no transpose and no entries
  int linearization_option;
  weft_memo applies; // apart from the others, which must not push out what a graph has captured
  weft_memo assemblies;
  weft_span unit; // zeros around a single 1, for assembling columns

  // Handles of the layer above.
  weft_form *form;                   // of a one-call operator
  weft_linearization *linearization; // of a Jacobian
  weft_geometry *geometry;           // that its fields in physical space come from
  void *source;                      // where its domain and coefficient came from
  const weft_basis *geometry_basis;
  const char *factors; // the name of their kind, or NULL
  bool lacks_state;
  weft_watcher *watchers;

  int term_count;
  weft_operator **terms; // never sums themselves
};

// The vectors of a call: what it reads, what it writes, then one for each field.
enum { WEFT_VECTOR_IN, WEFT_VECTOR_OUT, WEFT_VECTOR_FIELDS, WEFT_VECTOR_COUNT = WEFT_VECTOR_FIELDS + WEFT_MAX_FIELDS };

// Whether a field belongs to x or y.
static inline bool weft_is_active(const weft_field *field) { return field->restriction && !field->bound; }

// An operator that is no sum is its own one term.
static inline int weft_term_count(const weft_operator *op) { return op->terms ? op->term_count : 1; }
static inline weft_operator *weft_term(weft_operator *op, int t) { return op->terms ? op->terms[t] : op; }

static inline weft_type weft_operator_type(const weft_operator *op) {
  return weft_real_type((op->terms ? op->terms[0] : op)->single);
}

weft_status weft_operator_create_from_code(weft_context *context, const weft_code *code, weft_operator **op);
// With the same function, early steps, geometry and precision, and no fields yet.
weft_status weft_operator_create_alike(const weft_operator *model, weft_operator **op);
weft_status weft_operator_check_new_field(weft_operator *op, const char *name);
// Checks what a caller gave for a field on a vector, and drops a weight's restriction.
weft_status weft_check_vector_field(const char *name, weft_field *field);
// These copy the name, and retain the field's objects. The first checks nothing but the room for it.
weft_status weft_operator_append(weft_operator *op, const char *name, weft_field field);
weft_status weft_operator_add_field(weft_operator *op, const char *name, weft_field field);
weft_status weft_operator_add_hidden(weft_operator *op, const char *name, weft_field field, int *number);
// Gives its number, or -1.
int weft_operator_find_hidden(const weft_operator *op, const char *name);
// Runs a built-in function on hidden fields, and gives its result as another.
weft_status weft_operator_add_step(weft_operator *op, const char *name, weft_code code, const int *inputs, int *result);
// Writes the matrix of a linear function at each point, as [column][row].
weft_status weft_operator_store_matrix(weft_operator *op, weft_point_data *matrix);
// One column of the matrices of all a term's elements, as [element][component][node] for each restriction of y. A
// componentwise term gives one component.
weft_status weft_operator_coo_column(weft_operator *term, int64_t column, weft_span values);

void weft_operator_tell_watchers(const weft_operator *op);
void weft_operator_clear_watchers(weft_operator *op);

// Those of its own fields, which a sum lacks.
int64_t weft_operator_elements(const weft_operator *op);
// Completes the key, whose last word says which bound fields share a vector now. Gives its kernel, or NULL.
weft_fused *weft_operator_find_kernel(const weft_operator *op, weft_memo *memo, weft_memo_key *key);
// Checks that the fields fit together, and makes a request whose sources are those that are not active. Each field is
// also described in `ports`, for the caller to add.
weft_status weft_operator_begin_request(const weft_operator *op, int run, weft_request *request, weft_port *ports);
weft_status weft_operator_refuse_nonlinear(const weft_operator *op);
void weft_request_add_source(weft_request *request, weft_port port);
// After all sources.
void weft_request_add_sink(weft_request *request, weft_port port);
// Gives the addresses of the inputs that are not active. Needs a staging bracket.
weft_status weft_operator_stage_inputs(const weft_operator *op, void **vectors);
// Refuses a call whose result would overwrite what one of the operator's terms reads from a bound vector.
weft_status weft_check_bound_inputs(weft_operator *op, weft_span written, const char *role);

// weft_operator_diagonal, or a rough one where the operator allows that. Smoothers need no better.
weft_status weft_operator_diagonal_to_smooth(weft_operator *op, weft_span diagonal);

#endif
