// Values at points of a distributed mesh. Where cells meet they are the mean of all, whichever pieces have them.
#include "level.h"

#include <float.h>
#include <stdlib.h>

// Gives the nearest points of a mesh, and how many cells hold each. It evaluates the field of the mesh's coordinates.
static weft_status find_nearest(weft_context *context, weft_mesh *mesh, int count, const double *points,
                                double *nearest, int *cells) {
  weft_space *space = NULL;
  double *positions = NULL;
  int width = 0, order = 0;
  int64_t nodes = 0;
  TRY(weft_mesh_get_sizes(mesh, NULL, &width, &order, NULL, NULL, NULL));
  TRY(weft_space_create(context, mesh, WEFT_H1, order, width, &space));
  weft_status status = weft_space_get_sizes(space, NULL, NULL, &nodes);
  if (!status) status = NEW(positions, width * nodes);
  if (!status) status = weft_space_get_nodes(space, NULL, NULL, NULL, positions);
  if (!status)
    status = weft_space_evaluate(space, weft_host_span(positions, width * nodes), count, points, nearest, NULL, cells);
  free(positions);
  weft_release(space);
  return status;
}

static weft_status parse_probes(const solve_options *o, int width, double *points) {
  for (int i = 0; i < o->probes.count; i++) TRY(parse_probe(o->probes.items[i], width, points + 3 * i));
  return WEFT_OK;
}

weft_status place_probes(const solve_options *o, weft_context *context, weft_mesh *whole, mesh_share *share) {
  weft_problem *plain = NULL, *piece = NULL;
  double points[3 * MAX_LIST] = {0};
  int width = 0;
  TRY(weft_mesh_get_sizes(whole, NULL, &width, NULL, NULL, NULL, NULL));
  TRY(parse_probes(o, width, points));
  TRY(weft_problem_create(context, NULL, &plain));
  weft_status status = weft_problem_create_piece(plain, whole, 0, &piece);
  if (!status) status = weft_problem_probe(piece, (weft_span){0}, o->probes.count, 3, points, NULL, NULL, NULL);
  weft_release(piece);
  weft_release(plain);
  TRY(status);
  for (int i = 0; i < o->probes.count * width; i++) points[i] = points[i / width * 3 + i % width];
  return find_nearest(context, whole, o->probes.count, points, share->probes, NULL);
}

// A piece also claims points that are just outside it, as at a curved boundary. Those lie in another, and count no
// cell.
static weft_status count_cells(const level *at, weft_mesh *mesh, int count, const double *points, int *cells) {
  const int width = at->dimension;
  double nearest[3 * MAX_LIST], lower[3], upper[3], size = 0, magnitude = 0;
  TRY(find_nearest(at->context, mesh, count, points, nearest, cells));
  TRY(weft_mesh_get_bounds(mesh, lower, upper));
  for (int d = 0; d < width; d++) {
    size = fmax(size, upper[d] - lower[d]);
    magnitude += fmax(fabs(lower[d]), fabs(upper[d]));
  }
  for (int i = 0; i < count * width; i++)
    if (!(fabs(nearest[i] - points[i]) <= 1e-10 * size + 256 * DBL_EPSILON * magnitude)) cells[i / width] = 0;
  return WEFT_OK;
}

// A reading is a row of numbers.
enum { CELLS, VALUES, GRADIENTS = VALUES + 3, STRESSES = GRADIENTS + 9, READING = STRESSES + 6 };

// Adds each reading times its number of cells.
static weft_status add_readings(const solve_options *o, const level *at, int piece, weft_span u, const double *points,
                                double (*sums)[READING]) {
  int cells[MAX_LIST];
  TRY(count_cells(at, at->on[piece].mesh, o->probes.count, points, cells));
  for (int i = 0; i < o->probes.count; i++) {
    double own[READING] = {[CELLS] = 1};
    if (!cells[i]) continue;
    TRY(weft_problem_probe(at->on[piece].problem, u, 1, at->dimension, points + i * at->dimension, own + VALUES,
                           own + GRADIENTS, o->physics == ELASTICITY ? own + STRESSES : NULL));
    for (int k = 0; k < READING; k++) sums[i][k] += cells[i] * own[k];
  }
  return WEFT_OK;
}

weft_status take_probes(const solve_options *o, const mesh_share *share, const level *at, const piece_values *u,
                        solve_result *result) {
  const int values = result->components, derivatives = values * at->dimension;
  double sums[MAX_LIST][READING] = {{0}};
  TRY(parse_probes(o, at->dimension, result->points));
  EACH_PIECE(piece, at) { TRY(add_readings(o, at, piece, u->on[piece], share->probes, sums)); }
  TRY(checkpoint());
  sum_lists_over_ranks(o->probes.count * READING, *sums);
  for (int i = 0; i < o->probes.count; i++) {
    const double *sum = sums[i];
    if (sum[CELLS] == 0) return FAIL(WEFT_ERROR_ARGUMENT, "--probe: no rank holds the point '%s'", o->probes.items[i]);
    for (int k = 0; k < values; k++) result->values[i * values + k] = sum[VALUES + k] / sum[CELLS];
    for (int k = 0; k < derivatives; k++) result->gradients[i * derivatives + k] = sum[GRADIENTS + k] / sum[CELLS];
    for (int k = 0; k < 6; k++) result->stresses[i * 6 + k] = sum[STRESSES + k] / sum[CELLS];
  }
  return WEFT_OK;
}
