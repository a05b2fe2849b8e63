// The kernels of solvers and problems compile for a GPU, which needs the toolkit only.
#include "tests/tap.h"

#include <weft/forall.h>

// A device that only compiles refuses the launch once it has compiled the kernel.
#define COMPILES(name, ...)                                                                                            \
  tap_fails(WEFT_LAUNCH_BY_NAME(context, name, __VA_ARGS__), WEFT_ERROR_DEVICE, "only compiles", "%s", name)

#define ALGEBRA(name) "#include \"kernels/algebra/" name ".h\"\n"

static void check_kernels(weft_context *context) {
  double *const v = NULL;
  float *const f = NULL;
  const int64_t *const places = NULL;
  const int32_t *const pieces = NULL;
  static const char *const texts[] = {
      ALGEBRA("cg"),     ALGEBRA("chebyshev"), ALGEBRA("entries"),      ALGEBRA("gauge"),   ALGEBRA("gmres"),
      ALGEBRA("krylov"), ALGEBRA("minres"),    ALGEBRA("point_blocks"), ALGEBRA("schwarz"), ALGEBRA("single"),
      ALGEBRA("sparse"), ALGEBRA("vector"),    ALGEBRA("weights")};
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
    TAP_MUST(weft_context_add_kernels(context, "algebra", texts[i]));
  TAP_MUST(weft_context_add_kernels(context, "sample", "#include \"kernels/problem/sample.h\"\n"));
  COMPILES("weft_vector_dot", 1, v, v, v);
  COMPILES("weft_vector_sum", 1, v, v);
  COMPILES("weft_vector_combine", 1, 1.0, v, 1.0, v, 1.0, v, v, v, 1.0, v);
  COMPILES("weft_vector_scatter", 1, places, v, v);
  COMPILES("weft_vector_noise", 1, 1, v, 1, v);
  COMPILES("weft_vector_even_noise", 1, v, v);
  COMPILES("weft_vector_add_quotient", 1, 1.0, v, v, v);
  COMPILES("weft_vector_copy_fixed", 1, v, v, v);
  COMPILES("weft_entries_add", 1, 1, 1.0, v, 1.0, v);
  COMPILES("weft_entries_multiply", 1, 1, 1, 1, v, v, v);
  COMPILES("weft_entries_sums", 1, 1, 1.0, v, v, v);
  COMPILES("weft_entries_largest", 1, 1, 1, 1, 1, v, v);
  COMPILES("weft_entries_check", 1, places, 1, 1, v);
  COMPILES("weft_entries_move", 1, 1, 1, places, 1, v, v);
  COMPILES("weft_weights_invert", 1, v, v, v, v);
  COMPILES("weft_weights_probe", 1, 1, 1, v, v, v);
  COMPILES("weft_weights_gather", 1, 1.0, v, v);
  COMPILES("weft_weights_bound", 1, 1, v, v);
  COMPILES("weft_sparse_apply", 1, 1, 1, 1, places, pieces, v, 1, v, v);
  COMPILES("weft_sparse_pick", 1, pieces, v, v, v);
  COMPILES("weft_sparse_step", 1, 1, 1.0, v, v, v, v);
  COMPILES("weft_envelope_invert", 1, places, v, v);
  COMPILES("weft_triangle_parts", 1, 1, v, v, v);
  COMPILES("weft_triangle_sum", 1, v, v);
  COMPILES("weft_schwarz_probe", 1, 1, 1, 1, v, 1, 1, 1, v);
  COMPILES("weft_schwarz_measure", 1, 1, v, v, v);
  COMPILES("weft_schwarz_fit", 1, 1, 1.0, 1.0, 1.0, v);
  COMPILES("weft_schwarz_spread", 1, 1, 1, 1, v, 1, v, v);
  COMPILES("weft_schwarz_scale", 1, v, v, v);
  COMPILES("weft_chebyshev_step", 1, 1, 1.0, v, v, 1.0, 1.0, v, 1.0, v, v, v);
  COMPILES("weft_point_blocks_invert", 1, 1, v, v, v, f);
  COMPILES("weft_point_blocks_apply", 1, 1, 1, f, v, v, v);
  COMPILES("weft_single_enter", 1, v, v, f);
  COMPILES("weft_single_leave", 1, v, f, v, f, v, v);
  COMPILES("weft_single_probe", 1, v, v, f);
  COMPILES("weft_single_compare", 1, v, v, f, v);
  COMPILES("weft_check_positive", 1.0, v);
  COMPILES("weft_krylov_aim", 1, 1.0, 1.0, 1.0, v);
  COMPILES("weft_krylov_count", 1.0, v);
  COMPILES("weft_krylov_measure", 1, 1, v, v, v);
  COMPILES("weft_krylov_measure_block", 1, 1, 1.0, v, v);
  COMPILES("weft_minres_begin", v);
  COMPILES("weft_minres_lanczos", 1, v, v, v, v, v);
  COMPILES("weft_minres_rotate", v);
  COMPILES("weft_minres_move", 1, v, v, v, v, v, v, v);
  COMPILES("weft_gmres_project", 1, 1, v, v, v, v);
  COMPILES("weft_gmres_add", 1, 1, v, v, 1.0, v, v);
  COMPILES("weft_gmres_begin", 1, v);
  COMPILES("weft_gmres_rotate", 1, 1, v);
  COMPILES("weft_gmres_extend", 1, v, v, v, v, v);
  COMPILES("weft_gmres_solve", 1, 1, v);
  COMPILES("weft_cg_residual", 1, 1, v, v, v, v);
  COMPILES("weft_cg_advance", 1.0, v);
  COMPILES("weft_cg_direction", 1, v, v, v, v);
  COMPILES("weft_cg_products", 1, v, v, v, v);
  COMPILES("weft_cg_turn", 1, 1, 1.0, v, v, v, v, v);
  COMPILES("weft_gauge_sums", 1, v, v, v, v);
  COMPILES("weft_gauge_squares", 1, v, 1, v, v, v, 1.0, 1.0, v, v);
  COMPILES("weft_sample_formula", 1, 1, 1, v, v, 1.0, pieces, 1, v, 1, 1, v, v);
  COMPILES("weft_sample_weigh", 1, 1, 1, v, v, v, v);
  COMPILES("weft_sample_lame", 1, 1, 1, 1, v, v);
  COMPILES("weft_sample_normals", 1, 1, 1, 1, v, v);
  COMPILES("weft_sample_step_inside", 1, 1, 1, 1, 1.0, v, v);
  COMPILES("weft_sample_limit", 1, 1, 1, v, v, v);
  COMPILES("weft_sample_stress", 1, 1, 1, v, v, v);
  COMPILES("weft_sample_along", 1, 1, v, v, v);
  COMPILES("weft_sample_von_mises", 1, v, v);
  COMPILES("weft_sample_reaction", 1, places, v, v, v);
  COMPILES("weft_sample_flux", 1, 1, 1, v, v, v);
}

int main(void) {
  tap_on_context("nvrtc", check_kernels);
  return tap_done();
}
