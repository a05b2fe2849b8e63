#include "sample.h"

#include "kernels/problem/sample.h"

weft_status weft_sample_begin(weft_work *work) {
  WEFT_TRY(weft_add_gpu_kernels(work->context, "sample", "#include \"kernels/problem/sample.h\"\n"));
  return weft_work_begin(work);
}

weft_target weft_conductivity_target(const weft_formula *k, int dimension) {
  const int matrix = weft_formula_is_scalar(k) ? 0 : dimension, count = matrix ? matrix * matrix : 1;
  return (weft_target){NULL, count, 0, count, matrix};
}

static weft_status check_formula(const weft_formula *formula, bool has_normals, weft_target target) {
  if (!has_normals) WEFT_TRY(weft_formula_refuse_normal(formula));
  return target.matrix ? weft_formula_check_matrix(formula, target.matrix)
                       : weft_formula_check_components(formula, target.count);
}

// Only a failure pays for the search.
static weft_status locate_failure(weft_work *work, const weft_expression *expression, const weft_sites *sites,
                                  const int32_t *pieces, int piece, weft_target target, int component) {
  const int64_t points = sites->points, length = sites->elements * target.components * points;
  double position[3] = {0, 0, sites->height}, *values = NULL;
  WEFT_TRY(WEFT_WORK_NEW(work, values, length));
  WEFT_TRY(weft_work_read(work, target.values, length, values));
  for (int64_t i = 0; i < sites->elements * points && sites->positions; i++) {
    const int64_t e = i / points, q = i % points;
    if ((pieces && pieces[e] != piece) || isfinite(values[(e * target.components + component) * points + q])) continue;
    for (int d = 0; d < sites->dimension; d++)
      WEFT_TRY(weft_work_read(work, sites->positions + (e * sites->dimension + d) * points + q, 1, &position[d]));
    break;
  }
  return weft_expression_not_finite(expression, position);
}

static weft_status sample_piece(weft_work *work, const weft_expression *expression, const weft_sites *sites,
                                const int32_t *pieces, int piece, weft_target target) {
  const void *steps = NULL, *selection = NULL;
  WEFT_TRY(weft_work_upload(work, WEFT_FLOAT64, expression->length, expression->steps, &steps));
  if (pieces) WEFT_TRY(weft_work_upload(work, WEFT_INT32, sites->elements, pieces, &selection));
  for (int c = 0; c < target.count; c++) {
    const double *program =
        (const double *)steps + (target.matrix ? weft_expression_matrix_start(expression, target.matrix, c)
                                               : weft_expression_start(expression, c));
    double failures = 0;
    WEFT_TRY(WEFT_LAUNCH(work->context, weft_sample_formula, sites->elements, sites->points, sites->dimension,
                         sites->positions, sites->normals, sites->height, (const int32_t *)selection, piece, program,
                         target.components, target.first + c, target.values, work->sums));
    WEFT_TRY(weft_work_read(work, work->sums, 1, &failures));
    if (failures > 0) return locate_failure(work, expression, sites, pieces, piece, target, target.first + c);
  }
  return WEFT_OK;
}

weft_status weft_sample_sites(weft_work *work, const weft_formula *formula, const weft_sites *sites,
                              const int32_t *pieces, weft_target target) {
  WEFT_TRY(check_formula(formula, sites->normals != NULL, target));
  for (int piece = 0; piece < formula->count; piece++)
    WEFT_TRY(sample_piece(work, &formula->pieces[piece].expression, sites, pieces, piece, target));
  return WEFT_OK;
}

// Takes values as [coordinate][node] to the unknowns of those nodes.
static weft_status take_along_directions(weft_work *work, const weft_space *space, const weft_region *region,
                                         int64_t count, const double *values, double *unknowns) {
  const int width = weft_space_width(space);
  double *directions = NULL;
  const void *uploaded = NULL;
  WEFT_TRY(WEFT_WORK_NEW(work, directions, width * count));
  WEFT_TRY(weft_space_get_directions(space, region, directions));
  WEFT_TRY(weft_work_upload(work, WEFT_FLOAT64, width * count, directions, &uploaded));
  return WEFT_LAUNCH(work->context, weft_sample_along, count, width, (const double *)uploaded, values, unknowns);
}

static weft_status interpolate_piece(weft_work *work, const weft_space *space, const weft_region *region,
                                     const weft_expression *expression, weft_target target) {
  weft_mesh *mesh = NULL;
  weft_sites sites = {.elements = 1};
  int64_t total = 0, *nodes = NULL;
  double *positions = NULL, *const u = target.values;
  const void *places = NULL, *uploaded = NULL;
  WEFT_TRY(weft_space_get_mesh(space, NULL, &mesh, NULL));
  WEFT_TRY(weft_mesh_get_sizes(mesh, NULL, &sites.dimension, NULL, NULL, NULL, NULL));
  WEFT_TRY(weft_mesh_get_height(mesh, &sites.height));
  WEFT_TRY(weft_space_get_sizes(space, NULL, NULL, &total));
  WEFT_TRY(weft_space_get_nodes(space, region, &sites.points, NULL, NULL));
  if (!sites.points) return WEFT_OK;

  if (region) WEFT_TRY(WEFT_WORK_NEW(work, nodes, sites.points));
  if (!expression->constant) WEFT_TRY(WEFT_WORK_NEW(work, positions, sites.dimension * sites.points));
  WEFT_TRY(weft_space_get_nodes(space, region, &sites.points, nodes, positions));
  if (positions) WEFT_TRY(weft_work_upload(work, WEFT_FLOAT64, sites.dimension * sites.points, positions, &uploaded));
  sites.positions = uploaded;
  if (region || weft_is_mapped(space))
    WEFT_TRY(weft_work_vector(work, target.components * sites.points, &target.values));
  WEFT_TRY(sample_piece(work, expression, &sites, NULL, 0, target));
  if (weft_is_mapped(space)) {
    WEFT_TRY(take_along_directions(work, space, region, sites.points, target.values, region ? target.values : u));
    target.count = 1;
  }
  if (!region) return WEFT_OK;

  WEFT_TRY(weft_work_upload(work, WEFT_INT64, sites.points, nodes, &places));
  for (int c = target.first; c < target.first + target.count; c++)
    if (target.matrix || weft_expression_start(expression, c - target.first) != WEFT_ZERO_PROGRAM)
      WEFT_TRY(weft_work_scatter(work, sites.points, places, target.values + c * sites.points, u + c * total));
  return WEFT_OK;
}

weft_status weft_sample_nodes(weft_work *work, const weft_space *space, const weft_region *region,
                              const weft_formula *formula, weft_target target) {
  weft_mesh *mesh = NULL;
  WEFT_REQUIRE(!region || formula->count == 1, "a formula with groups is interpolated on the whole mesh only");
  WEFT_TRY(check_formula(formula, false, target));
  WEFT_TRY(weft_space_get_mesh(space, NULL, &mesh, NULL));
  WEFT_TRY(interpolate_piece(work, space, region, &formula->pieces->expression, target));
  for (const weft_piece *piece = formula->pieces + 1; piece < formula->pieces + formula->count; piece++) {
    weft_region *cells = NULL;
    WEFT_TRY(weft_region_create(mesh, WEFT_CELLS, piece->group, &cells));
    WEFT_TRY(weft_work_hold(work, cells));
    WEFT_TRY(interpolate_piece(work, space, cells, &piece->expression, target));
  }
  return WEFT_OK;
}

static weft_status interpolate(weft_work *work, const weft_space *space, const weft_region *region,
                               const weft_formula *formula, weft_span u) {
  int components = 0;
  int64_t nodes = 0;
  double *values = NULL;
  WEFT_TRY(weft_space_get_mesh(space, &work->context, NULL, NULL));
  WEFT_TRY(weft_space_get_sizes(space, NULL, &components, &nodes));
  WEFT_TRY(weft_sample_begin(work));
  WEFT_TRY(weft_work_borrow(work, u, components * nodes, "u", &values));
  const int width = weft_space_width(space);
  WEFT_TRY(weft_sample_nodes(work, space, region, formula, (weft_target){values, width, 0, width, 0}));
  return weft_work_return(work, values, u);
}

weft_status weft_space_interpolate(const weft_space *space, const weft_region *region, const weft_formula *formula,
                                   weft_span u) {
  WEFT_REQUIRE_GIVEN(space);
  WEFT_REQUIRE_GIVEN(formula);
  weft_work work = {0};
  return weft_work_end(&work, interpolate(&work, space, region, formula, u));
}
