// A libCEED client for the tests. A scenario runs on the reference back end and on Weft's, and the results must agree.
#ifndef WEFT_TESTS_LIBCEED_SUPPORT_H
#define WEFT_TESTS_LIBCEED_SUPPORT_H

#include "tests/tap.h"

#include <weft/libceed.h>

#if !CEED_VERSION_GE(0, 13, 0)
#define CeedOperatorCreateComposite CeedCompositeOperatorCreate
#define CeedOperatorCompositeAddSub CeedCompositeOperatorAddSub
#endif

// libCEED's default handler ends the test on any error. Objects from the calls below go when the scenario ends.
typedef struct {
  Ceed ceed;
  bool is_weft, is_gpu, compiles;
} client;

typedef struct {
  const char *name;
  void (*run)(const client *c);
  bool is_lazy; // as programs are by default, so a CPU compiles its kernels only in the full tests
} scenario;

// Runs them all on each kind of context, and gives main's result.
int run_scenarios(int count, const scenario *scenarios);

// Keeps the reference's values, or compares with them.
void compare(const client *c, CeedVector vector, const char *name);
// On Weft's back end, checks that the route holds these words. NULL stands for Weft with the best path available.
void check_route(const client *c, CeedOperator op, const char *words);
// Applies it to irregular values, and does both of those.
void check_apply(const client *c, CeedOperator op, const char *route);
bool has_device_vectors(const client *c);
// Skips a scenario if the delegate is libCEED's CUDA back end, and that cannot run it.
bool cuda_lacks(const client *c, bool lacks, const char *feature);
// The lines of this scenario's log that hold the words.
int count_logged(const char *words);

// A lattice of `cells` cells a direction.
typedef struct {
  int dimension, cells, order;
} lattice;

int count_cells(lattice l);
int count_nodes(lattice l);
// Places for objects that the scenario creates itself.
CeedElemRestriction *new_restriction(void);
CeedBasis *new_basis(void);
CeedElemRestriction make_restriction(const client *c, lattice l, int components, bool interleaved);
// NULL strides leave them to the back end.
CeedElemRestriction make_strided(const client *c, int elements, int points, int components, const CeedInt *strides);
CeedBasis make_basis(const client *c, lattice l, int components, int points, bool tensor);
// Irregular values from 1 to 2, which depend on the seed.
CeedVector make_vector(const client *c, CeedSize length, int seed);
// The unit box with x stretched by 1 + y / 2, so that its volume is 5/4. The first `components` coordinates, blocked.
CeedVector make_coordinates(const client *c, lattice l, int components);
double dot(CeedVector a, CeedVector b);

typedef struct {
  const char *name;
  CeedEvalMode mode;
  int size; // 0 if the QFunction has the field already
  CeedElemRestriction restriction;
  CeedBasis basis;
  CeedVector vector;
} operand;

// Takes over the function. The operands are its inputs and then its outputs.
CeedOperator make_operator(const client *c, CeedQFunction function, int inputs, int outputs, const operand *operands);
CeedQFunction from_gallery(const client *c, const char *name);
// Copies the context, and lends the result.
CeedQFunctionContext set_context(const client *c, CeedQFunction function, void *context, size_t bytes);
// The context, if any, is copied.
CeedQFunction make_function(const client *c, CeedQFunctionUser pointer, const char *source, void *context, size_t bytes,
                            CeedQFunctionContext *borrowed);
void apply(CeedOperator op, CeedVector in, CeedVector out);

#endif
