// A CUDA program that keeps its own memory and stream, and replays an apply and a kernel of its own as one graph.
#include "check.h"

#include <vector>
#include <weft/forall.h>

constexpr int cells = 1000, order = 3, n = cells * order + 1;

static void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "%s\n", cudaGetErrorString(error));
  exit(EXIT_FAILURE);
}

// (c u, v) on cells of length 1, where the parameter is c.
static const char source[] = R"(
  int scaled_mass(void *parameters, int n, const double *const *in, double *const *out) {
    for (int j = 0; j < n; j++) out[0][j] = *(const double *)parameters * in[0][j] * in[1][j];
    return 0;
  })";

WEFT_KERNEL(dot, int64_t length, const double *x, const double *y, double *result) {
  WEFT_REDUCE (i, length, sums, 1, result) sums[0] += x[i] * y[i];
}

static weft_operator *create_operator(weft_context *context, weft_function *function) {
  std::vector<int32_t> offsets;
  for (int e = 0; e < cells; e++)
    for (int node = 0; node <= order; node++) offsets.push_back(e * order + node);
  weft_restriction *restriction = nullptr;
  weft_basis *basis = nullptr;
  weft_operator *op = nullptr;
  check(weft_restriction_create(context, cells, order + 1, 1, n, n, offsets.data(), &restriction));
  check(weft_basis_create_lagrange(context, WEFT_SEGMENT, order, WEFT_LOBATTO, WEFT_GAUSS, order + 1, &basis));
  check(weft_operator_create(function, &op));
  check(weft_operator_add_input(op, "w", nullptr, basis, WEFT_WEIGHT));
  check(weft_operator_add_input(op, "u", restriction, basis, WEFT_VALUE));
  check(weft_operator_add_output(op, "v", restriction, basis, WEFT_VALUE));
  weft_release(basis);
  weft_release(restriction);
  return op;
}

int main() {
  weft_context *context = nullptr;
  check(weft_context_create("cuda", &context));
  cudaStream_t stream;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  check(weft_context_set_stream(context, stream));

  double *x, *y, *energy;
  check(cudaMalloc(&x, n * sizeof *x));
  check(cudaMalloc(&y, n * sizeof *y));
  check(cudaMalloc(&energy, sizeof *energy));

  weft_function *function = nullptr;
  check(weft_function_create(context, "scaled_mass", source, nullptr, &function));
  weft_operator *const op = create_operator(context, function);

  const auto set = [&](double c, double u) {
    check(weft_function_set_parameters(function, &c, sizeof c));
    check(weft_fill(context, weft_device_span(x, n), u));
  };
  const auto enqueue = [&] {
    check(weft_operator_apply(op, 0, weft_device_span(x, n), weft_device_span(y, n)));
    check(WEFT_LAUNCH(context, dot, n, x, y, energy));
  };
  const auto print = [&](const char *label) {
    double value;
    check(cudaMemcpyAsync(&value, energy, sizeof value, cudaMemcpyDeviceToHost, stream));
    check(cudaStreamSynchronize(stream));
    printf("%s %.12g\n", label, value);
  };

  // Compile and allocate before the capture: prepare the operator, and launch the kernel once, here over nothing.
  set(1, 1);
  check(weft_operator_prepare(op, 0));
  check(WEFT_LAUNCH(context, dot, 0, x, y, energy));

  cudaGraph_t graph;
  cudaGraphExec_t replay;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  enqueue();
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiateWithFlags(&replay, graph, 0));

  // x . A x is c u^2 times the length of the mesh. The graph reads the input and the parameters at each replay.
  check(cudaGraphLaunch(replay, stream));
  print("first_replay");
  set(5, 3);
  check(cudaGraphLaunch(replay, stream));
  print("second_replay");
  enqueue();
  print("plain_apply");

  check(cudaGraphExecDestroy(replay));
  check(cudaGraphDestroy(graph));
  weft_release(op);
  weft_release(function);
  weft_release(context);
  for (double *array : {x, y, energy}) check(cudaFree(array));
  check(cudaStreamDestroy(stream));
  return 0;
}
