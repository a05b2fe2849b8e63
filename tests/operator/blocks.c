// Fields as descriptions: blocks of nodes with a table for each axis, signs, floats, and shared sweeps. The function
// mixes a field's value and gradient, and the reference multiplies the tables out.
#include "core/fused/prepared.h"
#include "core/operator/operator.h"
#include "core/orientation.h"
#include "fixture.h"

#include <math.h>

WEFT_WITH_SOURCE(
    mix_source, static int mix(void *parameters, int n, const double *const *in, double *const *out) {
      const int width = ((const int *)parameters)[0], dimension = ((const int *)parameters)[1];
      for (int q = 0; q < n; q++) {
        for (int r = 0; r < width; r++)
          out[0][r * n + q] = 2 * in[0][r * n + q] + in[1][(dimension * width - 1 - r) * n + q];
        for (int r = 0; r < dimension * width; r++)
          out[1][r * n + q] = (1 + r) * in[1][r * n + q] - in[0][(r + 1) % width * n + q];
      }
      return 0;
    })

enum { SIGNS = 1, FLOATS = 2, DETERMINISTIC = 4, SLOW = 8, ELEMENTS = 11, MOST_ROWS = 24 };

typedef struct {
  const char *name;
  int dimension, blocks, components;
  int nodes[3][3], points[3];
  int sweeps; // of a source's first block, on a CPU
  int traits;
} description;

typedef struct {
  description d;
  weft_block block[3];
  int nodes, points;
  int64_t length;
  int32_t *offsets;
  int8_t *signs;
} field;

// Lagrange functions, scaled at random so that no two axes have the same table.
static weft_line_table make_table(int nodes, int points, bool symmetric) {
  double *const values = ref_allocate((int64_t)nodes * points, sizeof(double));
  double *const gradients = ref_allocate((int64_t)nodes * points, sizeof(double));
  const double *const scales = ref_random(nodes, 0.5, 1.5);
  long double x[16], at[16], weights[16];
  ref_line_rule(WEFT_GAUSS, nodes, x, weights);
  ref_line_rule(WEFT_GAUSS, points, at, weights);
  for (int i = 0; i < nodes * points; i++) {
    const double scale = scales[symmetric ? 0 : i % nodes];
    values[i] = scale * (double)ref_lagrange(nodes, x, i % nodes, at[i / nodes], false);
    gradients[i] = scale * (double)ref_lagrange(nodes, x, i % nodes, at[i / nodes], true);
  }
  return (weft_line_table){nodes, points, values, gradients, NULL};
}

static field make_field(description d) {
  field f = {.d = d, .points = d.points[0] * d.points[1] * d.points[2]};
  for (int b = 0; b < d.blocks; b++) {
    for (int axis = 0; axis < 3; axis++)
      f.block[b].axis[axis] = make_table(d.nodes[b][axis], d.points[axis], (b + axis) % 2);
    f.nodes += d.nodes[b][0] * d.nodes[b][1] * d.nodes[b][2];
  }
  f.length = 4 * (int64_t)f.nodes;
  f.offsets = ref_allocate((int64_t)ELEMENTS * f.nodes, sizeof *f.offsets);
  f.signs = ref_allocate((int64_t)ELEMENTS * f.nodes, sizeof *f.signs);
  for (int i = 0; i < ELEMENTS * f.nodes; i++) {
    f.offsets[i] = ref_random_integer(0, (int)f.length - 1);
    f.signs[i] = (int8_t)(d.traits & SIGNS ? 2 * ref_random_integer(0, 1) - 1 : 1);
  }
  return f;
}

// A node's block, and its function's value or derivative at a point.
static double function_at(const field *f, int node, int derivative, int point, int *block) {
  for (*block = 0; node >= f->d.nodes[*block][0] * f->d.nodes[*block][1] * f->d.nodes[*block][2]; ++*block)
    node -= f->d.nodes[*block][0] * f->d.nodes[*block][1] * f->d.nodes[*block][2];
  double product = 1;
  for (int axis = 0; axis < f->d.dimension; axis++) {
    const weft_line_table line = f->block[*block].axis[axis];
    product *=
        (axis == derivative ? line.gradients : line.values)[point % line.points * line.nodes + node % line.nodes];
    point /= line.points, node /= line.nodes;
  }
  return product;
}

// Rows are the value, and then the derivatives. Takes them from x, or with `back` adds them to it.
static void evaluate(const field *f, int element, int point, bool back, double *x, double *rows) {
  const int components = f->d.components, width = f->d.blocks * components;
  for (int i = element * f->nodes; i < (element + 1) * f->nodes; i++) {
    for (int derivative = -1, block = 0; derivative < f->d.dimension; derivative++) {
      const double weight = f->signs[i] * function_at(f, i % f->nodes, derivative, point, &block);
      for (int c = 0; c < components; c++) {
        double *const row = &rows[(derivative + 1) * width + block * components + c],
                      *const entry = &x[f->offsets[i] + c * f->length];
        *(back ? entry : row) += weight * *(back ? row : entry);
      }
    }
  }
}

static double *expected_result(const field *f, double *x) {
  int sizes[] = {f->d.blocks * f->d.components, f->d.dimension};
  double *const y = ref_allocate(f->length * f->d.components, sizeof *y);
  for (int i = 0; i < ELEMENTS * f->points; i++) {
    double in[MOST_ROWS] = {0}, out[MOST_ROWS];
    evaluate(f, i / f->points, i % f->points, false, x, in);
    mix(sizes, 1, (const double *const[]){in, in + sizes[0]}, (double *const[]){out, out + sizes[0]});
    evaluate(f, i / f->points, i % f->points, true, y, out);
  }
  return y;
}

static weft_operator *make_mixing(weft_context *context, const field *f) {
  const int sizes[] = {f->d.blocks * f->d.components, f->d.dimension};
  weft_basis *basis = NULL;
  weft_restriction *restriction = NULL;
  weft_function *function = NULL;
  weft_operator *op = NULL;
  TAP_MUST(weft_basis_create_blocks(context, f->d.dimension, f->d.blocks, f->block, &basis));
  TAP_MUST(weft_restriction_create(context, ELEMENTS, f->nodes, f->d.components, f->length, f->length * f->d.components,
                                   f->offsets, &restriction));
  if (f->d.traits & SIGNS) TAP_MUST(weft_restriction_orient(restriction, 1, f->signs));
  TAP_MUST(weft_function_create(context, "mix", mix_source, mix, &function));
  TAP_MUST(weft_function_set_parameters(function, sizes, sizeof sizes));
  TAP_MUST(weft_operator_create(keep(function), &op));
  TAP_MUST(weft_operator_add_input(op, "u", keep(restriction), keep(basis), WEFT_VALUE));
  TAP_MUST(weft_operator_add_input(op, "du", restriction, basis, WEFT_GRADIENT));
  TAP_MUST(weft_operator_add_output(op, "v", restriction, basis, WEFT_VALUE));
  TAP_MUST(weft_operator_add_output(op, "dv", restriction, basis, WEFT_GRADIENT));
  return keep(op);
}

// No public call gives a field floats beside doubles, so this asks for the kernel itself.
static weft_fused *prepare(weft_operator *op, bool floats) {
  weft_request request;
  weft_port ports[WEFT_MAX_FIELDS];
  weft_fused *fused = NULL;
  TAP_MUST(weft_operator_begin_request(op, WEFT_RUN_FORWARD, &request, ports));
  for (int f = 0; f < op->field_count; f++) {
    ports[f].single = floats;
    (op->fields[f].output ? weft_request_add_sink : weft_request_add_source)(&request, ports[f]);
  }
  TAP_MUST(weft_fused_add(&op->assemblies, (weft_memo_key){{-1}}, &request, &fused));
  return fused;
}

static double *run(weft_context *context, weft_operator *op, weft_fused *fused, bool floats, int64_t n,
                   const double *x) {
  double *const packed = copy_of(n, x);
  for (int64_t i = 0; floats && i < n; i++) ((float *)packed)[i] = (float)x[i];
  const weft_span in = to_device(context, n, packed), out = to_device(context, n, filled(n, NAN));
  void *vectors[WEFT_VECTOR_COUNT] = {in.data, out.data};
  TAP_MUST(weft_fused_run(fused, &(weft_call){.vectors = vectors, .parameters = op->function->parameters}));
  const double *const raw = from_device(context, out);
  double *const y = copy_of(n, raw);
  for (int64_t i = 0; floats && i < n; i++) y[i] = ((const float *)raw)[i];
  return y;
}

// What a pencil's points need along each axis: a table for the value, and one for each derivative that is taken or
// carried.
static int count_sweeps(const weft_plan *plan, const weft_field_plan *block) {
  int sweeps = block->interpolates_first ? plan->dimension - 1 : 0;
  for (int axis = 0; axis < plan->dimension; axis++)
    sweeps += 1 + (block->axis[axis].identity ? 0 : plan->dimension - axis);
  return sweeps;
}

static void check_description(weft_context *context, description d) {
  if ((d.traits & SLOW) && !is_wanted(context, 0)) return;
  const field f = make_field(d);
  const int64_t n = f.length * d.components;
  const bool floats = d.traits & FLOATS;
  double *const x = ref_random(n, -1, 1);
  if (d.sweeps == 6 && weft_device_get_properties(context->device)->is_gpu) d.sweeps = 9;
  TAP_MUST(weft_context_set_option(context, "deterministic", d.traits & DETERMINISTIC ? "1" : "0"));
  weft_operator *const op = make_mixing(context, &f);
  weft_fused *const fused = prepare(op, floats);
  tap_near_array(n, run(context, op, fused, floats, n, x), expected_result(&f, x), floats ? 1e-5 : TOLERANCE, "%s",
                 d.name);
  tap_ok(fused->plan.sources == d.blocks && fused->plan.sinks == d.blocks &&
             count_sweeps(&fused->plan, fused->plan.fields) == d.sweeps,
         "  with one gather, one scatter and %d sweeps for a block", d.sweeps);
  if (is_fallback(context)) check_adjoint(op, "  and its transpose");
  end_case();
}

static void check_all(weft_context *context) {
  static const description cases[] = {
      {"Lagrange", 3, 1, 1, {{3, 3, 3}}, {4, 4, 4}, 9, 0},
      {"a high order", 3, 1, 1, {{8, 7, 3}}, {9, 8, 4}, 6, 0},
      {"two components of it, with signs", 3, 1, 2, {{8, 3, 5}}, {8, 5, 4}, 6, SIGNS | SLOW},
      {"fewer points than nodes", 3, 1, 1, {{8, 4, 4}}, {7, 3, 3}, 9, SLOW},
      {"a quadrilateral", 2, 1, 2, {{4, 3, 1}}, {5, 4, 1}, 5, SLOW},
      {"a line", 1, 2, 2, {{3, 1, 1}, {4, 1, 1}}, {5, 1, 1}, 2, SIGNS | SLOW},
      {"Nedelec's blocks, with signs", 3, 3, 1, {{2, 3, 3}, {3, 2, 3}, {3, 3, 2}}, {3, 3, 3}, 9, SIGNS | DETERMINISTIC},
      {"Raviart-Thomas's in the plane", 2, 2, 1, {{4, 3, 1}, {3, 4, 1}}, {4, 4, 1}, 5, SIGNS | SLOW},
      {"one side of a face, in floats", 3, 1, 1, {{4, 3, 5}}, {4, 5, 1}, 9, FLOATS},
      {"floats, summed in order", 2, 1, 2, {{3, 3, 1}}, {4, 4, 1}, 5, FLOATS | DETERMINISTIC | SLOW},
  };
  ref_seed(12);
  for (int i = 0; i < COUNT(cases); i++) check_description(context, cases[i]);
}

int main(void) {
  tap_each_context(check_all);
  return tap_done();
}
