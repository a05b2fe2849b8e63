#include "tests/libceed/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST = 64 };

static struct {
  CeedVector vectors[MOST];
  CeedElemRestriction restrictions[MOST];
  CeedBasis bases[MOST];
  CeedOperator operators[MOST];
  int count;
} made;

static double *expected[MOST];
static int results;
static const scenario *current, *all;
static int all_count;
static char log_path[4096];

static int next_place(void) {
  if (made.count == MOST) tap_bail_out(__FILE__, __LINE__, "too many objects");
  return made.count++;
}

CeedElemRestriction *new_restriction(void) { return &made.restrictions[next_place()]; }
CeedBasis *new_basis(void) { return &made.bases[next_place()]; }

static void *allocate(size_t count, size_t size) {
  void *const memory = calloc(count + 1, size);
  if (!memory) tap_bail_out(__FILE__, __LINE__, "calloc");
  return memory;
}

void compare(const client *c, CeedVector vector, const char *name) {
  CeedSize length = 0;
  const CeedScalar *values = NULL;
  CeedVectorGetLength(vector, &length);
  CeedVectorGetArrayRead(vector, CEED_MEM_HOST, &values);
  if (c->is_weft) {
    tap_near_array(length, values, expected[results], 1e-12, "%s: %s", current->name, name);
  } else {
    free(expected[results]);
    expected[results] = memcpy(allocate(length, sizeof *values), values, length * sizeof *values);
  }
  results++;
  CeedVectorRestoreArrayRead(vector, &values);
}

void check_route(const client *c, CeedOperator op, const char *words) {
  if (!c->is_weft) return;
  const char *route = "";
  if (!words) words = c->compiles ? "weft (fused)" : "weft (fallback)";
  weft_ceed_get_route(op, &route);
  if (!tap_ok(strstr(route, words) && count_logged(route) > 0, "%s: the route and the log say '%s'", current->name,
              words))
    tap_note("the route is '%s'", route);
}

void check_apply(const client *c, CeedOperator op, const char *route) {
  CeedSize columns = 0, rows = 0;
  CeedOperatorGetActiveVectorLengths(op, &columns, &rows);
  CeedVector y = make_vector(c, rows, 1);
  apply(op, make_vector(c, columns, 2), y);
  compare(c, y, "an apply");
  check_route(c, op, route);
}

bool has_device_vectors(const client *c) {
  CeedMemType memory = CEED_MEM_HOST;
  CeedGetPreferredMemType(c->ceed, &memory);
  return memory == CEED_MEM_DEVICE;
}

bool cuda_lacks(const client *c, bool lacks, const char *feature) {
  if (lacks && has_device_vectors(c)) tap_skip("libCEED's CUDA back end lacks them", "%s", feature);
  return lacks && has_device_vectors(c);
}

int count_logged(const char *words) {
  FILE *const log = fopen(log_path, "r");
  if (!log) tap_bail_out(__FILE__, __LINE__, log_path);
  char line[4096];
  int count = 0;
  while (fgets(line, sizeof line, log)) count += strstr(line, words) != NULL;
  fclose(log);
  return count;
}

static void run_on(const char *resource, client c) {
  results = 0;
  if (truncate(log_path, 0) != 0) tap_bail_out(__FILE__, __LINE__, log_path);
  CeedInit(resource, &c.ceed);
  current->run(&c);
  for (int i = 0; i < made.count; i++) {
    CeedOperatorDestroy(&made.operators[i]);
    CeedVectorDestroy(&made.vectors[i]);
    CeedElemRestrictionDestroy(&made.restrictions[i]);
    CeedBasisDestroy(&made.bases[i]);
  }
  made.count = 0;
  CeedDestroy(&c.ceed);
}

static void run_all(weft_context *context) {
  const char *text = NULL;
  client c = {.is_weft = true};
  TAP_MUST(weft_context_get_info(context, "device", &text));
  c.is_gpu = strcmp(text, "cpu") != 0;
  TAP_MUST(weft_context_get_info(context, "jit", &text));
  const bool can_compile = strcmp(text, "off") != 0;
  for (current = all; current < all + all_count; current++) {
    c.compiles = can_compile && (c.is_gpu || !current->is_lazy || tap_full());
    setenv("WEFT_JIT", c.compiles ? "auto" : can_compile ? "" : "off", 1);
    run_on("/cpu/self/ref/serial", (client){0});
    run_on(c.is_gpu ? "/gpu/cuda/weft:device_id=0" : "/cpu/self/weft", c);
  }
}

int run_scenarios(int count, const scenario *scenarios) {
  const char *const directory = getenv("TMPDIR");
  snprintf(log_path, sizeof log_path, "%s/weft-libceed.XXXXXX", directory ? directory : "/tmp");
  const int file = mkstemp(log_path);
  if (file < 0) tap_bail_out(__FILE__, __LINE__, log_path);
  close(file);
  setenv("WEFT_CEED_LOG", log_path, 1);
  all = scenarios, all_count = count;
  tap_each_context(run_all);
  unlink(log_path);
  return tap_done();
}

// CeedIntPow squares once more than it needs to, which overflows for a long line.
int count_cells(lattice l) { return (int)pow(l.cells, l.dimension); }
int count_nodes(lattice l) { return (int)pow(l.cells * l.order + 1, l.dimension); }

CeedElemRestriction make_restriction(const client *c, lattice l, int components, bool interleaved) {
  const int line = l.order + 1, size = CeedIntPow(line, l.dimension), side = l.cells * l.order + 1;
  CeedInt *const offsets = allocate((size_t)count_cells(l) * size, sizeof *offsets);
  for (int i = 0; i < count_cells(l) * size; i++) {
    int stride = interleaved ? components : 1;
    for (int d = 0, cell = i / size, node = i % size; d < l.dimension; d++, cell /= l.cells, node /= line) {
      offsets[i] += stride * (cell % l.cells * l.order + node % line);
      stride *= side;
    }
  }
  CeedElemRestriction *const restriction = new_restriction();
  CeedElemRestrictionCreate(c->ceed, count_cells(l), size, components, interleaved ? 1 : count_nodes(l),
                            components * count_nodes(l), CEED_MEM_HOST, CEED_COPY_VALUES, offsets, restriction);
  free(offsets);
  return *restriction;
}

CeedElemRestriction make_strided(const client *c, int elements, int points, int components, const CeedInt *strides) {
  CeedElemRestriction *const restriction = new_restriction();
  CeedElemRestrictionCreateStrided(c->ceed, elements, points, components, elements * points * components,
                                   strides ? strides : CEED_STRIDES_BACKEND, restriction);
  return *restriction;
}

CeedBasis make_basis(const client *c, lattice l, int components, int points, bool tensor) {
  CeedBasis *const basis = new_basis();
  CeedBasisCreateTensorH1Lagrange(c->ceed, l.dimension, components, l.order + 1, points, CEED_GAUSS, basis);
  if (tensor) return *basis;
  const CeedScalar *values = NULL, *gradients = NULL, *line = NULL;
  const int count = CeedIntPow(points, l.dimension);
  CeedScalar *const weights = allocate((size_t)4 * count, sizeof *weights), *const unused_places = weights + count;
  CeedBasisGetInterp(*basis, &values);
  CeedBasisGetGrad(*basis, &gradients);
  CeedBasisGetQWeights(*basis, &line);
  for (int q = 0; q < count; q++) {
    weights[q] = 1;
    for (int d = 0, rest = q; d < l.dimension; d++, rest /= points) weights[q] *= line[rest % points];
  }
  CeedBasis *const dense = new_basis();
  CeedBasisCreateH1(c->ceed, l.dimension == 2 ? CEED_TOPOLOGY_QUAD : CEED_TOPOLOGY_HEX, components,
                    CeedIntPow(l.order + 1, l.dimension), count, values, gradients, unused_places, weights, dense);
  free(weights);
  return *dense;
}

CeedVector make_vector(const client *c, CeedSize length, int seed) {
  CeedVector *const vector = &made.vectors[next_place()];
  CeedScalar *values = NULL;
  CeedVectorCreate(c->ceed, length, vector);
  CeedVectorGetArrayWrite(*vector, CEED_MEM_HOST, &values);
  for (CeedSize i = 0; i < length; i++) values[i] = 1.5 + sin((double)(i * i % 1009 + seed)) / 2;
  CeedVectorRestoreArray(*vector, &values);
  return *vector;
}

CeedVector make_coordinates(const client *c, lattice l, int components) {
  const int nodes = count_nodes(l), side = l.cells * l.order + 1;
  CeedVector vector = make_vector(c, components * nodes, 0);
  CeedScalar *values = NULL, lobatto[16];
  CeedLobattoQuadrature(l.order + 1, lobatto, NULL);
  CeedVectorGetArray(vector, CEED_MEM_HOST, &values);
  for (int n = 0; n < nodes; n++) {
    double x[3] = {0};
    for (int d = 0, rest = n; d < l.dimension; d++, rest /= side) {
      const int cell = rest % side / l.order;
      x[d] = (cell + (1 + lobatto[rest % side % l.order]) / 2) / l.cells;
    }
    x[0] *= 1 + x[1] / 2;
    for (int d = 0; d < components && d < 3; d++) values[d * nodes + n] = x[d];
  }
  CeedVectorRestoreArray(vector, &values);
  return vector;
}

double dot(CeedVector a, CeedVector b) {
  CeedSize length = 0;
  const CeedScalar *x = NULL, *y = NULL;
  double sum = 0;
  CeedVectorGetLength(a, &length);
  CeedVectorGetArrayRead(a, CEED_MEM_HOST, &x);
  CeedVectorGetArrayRead(b, CEED_MEM_HOST, &y);
  for (CeedSize i = 0; i < length; i++) sum += x[i] * y[i];
  CeedVectorRestoreArrayRead(a, &x);
  CeedVectorRestoreArrayRead(b, &y);
  return sum;
}

CeedOperator make_operator(const client *c, CeedQFunction function, int inputs, int outputs, const operand *operands) {
  const operand *const end = operands + inputs + outputs;
  for (const operand *o = operands; o < end; o++)
    if (o->size)
      (o < operands + inputs ? CeedQFunctionAddInput : CeedQFunctionAddOutput)(function, o->name, o->size, o->mode);
  CeedOperator *const op = &made.operators[next_place()];
  CeedOperatorCreate(c->ceed, function, CEED_QFUNCTION_NONE, CEED_QFUNCTION_NONE, op);
  CeedQFunctionDestroy(&function);
  for (const operand *o = operands; o < end; o++) {
    const bool is_weight = o->mode == CEED_EVAL_WEIGHT;
    CeedOperatorSetField(*op, o->name, is_weight ? CEED_ELEMRESTRICTION_NONE : o->restriction,
                         o->basis ? o->basis : CEED_BASIS_NONE,
                         is_weight   ? CEED_VECTOR_NONE
                         : o->vector ? o->vector
                                     : CEED_VECTOR_ACTIVE);
  }
  return *op;
}

CeedQFunction from_gallery(const client *c, const char *name) {
  CeedQFunction function = NULL;
  CeedQFunctionCreateInteriorByName(c->ceed, name, &function);
  return function;
}

CeedQFunctionContext set_context(const client *c, CeedQFunction function, void *context, size_t bytes) {
  CeedQFunctionContext copy = NULL;
  CeedQFunctionContextCreate(c->ceed, &copy);
  CeedQFunctionContextSetData(copy, CEED_MEM_HOST, CEED_COPY_VALUES, bytes, context);
  CeedQFunctionSetContext(function, copy);
  CeedQFunctionContextDestroy(&(CeedQFunctionContext){copy});
  return copy;
}

CeedQFunction make_function(const client *c, CeedQFunctionUser pointer, const char *source, void *context, size_t bytes,
                            CeedQFunctionContext *borrowed) {
  CeedQFunction function = NULL;
  CeedQFunctionCreateInterior(c->ceed, 1, pointer, source, &function);
  CeedQFunctionContext copy = context ? set_context(c, function, context, bytes) : NULL;
  if (borrowed) *borrowed = copy;
  return function;
}

void apply(CeedOperator op, CeedVector in, CeedVector out) { CeedOperatorApply(op, in, out, CEED_REQUEST_IMMEDIATE); }
