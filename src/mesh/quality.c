// Judges cells by det J, sampled on a lattice finer than their nodes.
#include "base/error.h"
#include "mesh/bodies.h"
#include "mesh/check.h"
#include "mesh/jacobian.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  double lowest, highest; // of det J, taking the highest as positive
  double noise;           // how much of it rounded coordinates could explain
  double inverted;        // the share of the cell where it is negative
  double mean;            // of |det J|
  bool mirrored;
} stretch;

static weft_status prepare_samples(const weft_mesh *mesh, int shape, weft_derivatives *derivatives) {
  const int order = mesh->geometry.order;
  const int finer = order + (order < 4 ? order : 4), most = 16; // that shapes with triangles have nodes for
  const weft_node_set centre = {0, WEFT_GAUSS},
                      lattice = {weft_cells[shape].simplex && finer > most ? most : finer, WEFT_UNIFORM};
  const bool affine = order == 1 && weft_cells[shape].corners == mesh->dimension + 1;
  return weft_derivatives_create(
      (weft_sampling){shape, mesh->geometry, affine ? centre : lattice, mesh->space_dimension, NULL, 0}, derivatives);
}

static double estimate_noise(const weft_mesh *mesh, const double *position, const weft_jacobian *jacobian) {
  double length[3] = {1, 1, 1}, reach = 0, sensitivity = 0;
  for (int d = 0; d < mesh->space_dimension; d++) reach += fabs(position[d]);
  for (int a = 0; a < mesh->dimension; a++) {
    length[a] = sqrt(weft_inner(jacobian->along[a], jacobian->along[a]));
    reach += length[a];
  }
  for (int a = 0; a < mesh->dimension; a++) sensitivity += length[(a + 1) % 3] * length[(a + 2) % 3];
  return 8 * DBL_EPSILON * mesh->geometry.order * mesh->geometry.order * reach * sensitivity;
}

static stretch measure_cell(const weft_mesh *mesh, int shape, int32_t cell, weft_derivatives *derivatives) {
  const double *const coordinates = weft_cell_coordinates(mesh, shape, cell);
  weft_differentiate(derivatives, coordinates);
  // A curve or a surface has no sign of its own, so each sample is compared with the cell's mean direction.
  weft_find_orientations(derivatives);
  double mean[3] = {0};
  for (int point = 0; point < derivatives->count; point++)
    for (int d = 0; d < 3; d++) mean[d] += derivatives->orientations[point][d];
  stretch found = {.lowest = INFINITY, .mirrored = weft_is_mirrored(mean, mesh->dimension)};
  // A half circle turns through a right angle from its mean direction; only a fold goes much further.
  const double folded = -0.5 * sqrt(weft_inner(mean, mean));
  double total = 0;
  int largest = 0;
  for (int point = 0; point < derivatives->count; point++) {
    const double *const orientation = derivatives->orientations[point];
    const double size = mesh->dimension == 3 ? fabs(orientation[2]) : sqrt(weft_inner(orientation, orientation));
    const double value = weft_inner(orientation, mean) <= folded * size ? -size : size;
    total += size;
    found.inverted += (size - value) / 2;
    if (value < found.lowest) found.lowest = value;
    if (size <= found.highest) continue;
    found.highest = size;
    largest = point;
  }
  found.inverted /= total;
  found.mean = total / derivatives->count;
  const weft_jacobian jacobian = weft_jacobian_at(derivatives, largest);
  found.noise = estimate_noise(mesh, coordinates, &jacobian);
  return found;
}

// Which side of each of its faces a reference cell lies on, for each turn of the face.
typedef struct {
  uint32_t faces;
  bool side[WEFT_MAX_PARTS][WEFT_MAX_TURNS];
} face_sides;

static face_sides find_sides(int shape) {
  const weft_cell *const cell = &weft_cells[shape];
  face_sides found = {.faces = weft_face_bits(shape)};
  for (int p = 0; p < cell->parts - 1; p++)
    for (int turn = 0; turn < 2 * weft_cells[cell->part[p].shape].corners; turn++) {
      const weft_frame frame = weft_part_frame(shape, 1, weft_part_turn(cell->part[p], turn));
      const int *const a = frame.axis[0], *const b = frame.axis[1];
      const int normals[3][3] = {{1, 0, 0},
                                 {-a[1], a[0], 0},
                                 {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]}};
      int height = 0; // of the point (1, 1, 1) / 4, which is inside every shape
      for (int d = 0; d < 3; d++) height += normals[cell->dimension - 1][d] * (1 - 4 * frame.origin[d]);
      found.side[p][turn] = height > 0;
    }
  return found;
}

typedef struct {
  double volume;
  bool mirrored, tangled;
  bool inside_out; // for a third or more
  bool flat;
} finding;

// A cell has two labels: 2 * cell as it lies, and 2 * cell + 1 turned inside out.
typedef struct {
  const weft_mesh *mesh;
  finding *cells;
  int32_t (*on_face)[2]; // 1 + the label with which each of a face's cells lies on its first side
  bool overlaps;
  char fault[160]; // the first
} inspection;

static void inspect_cell(const inspection *in, int shape, int32_t cell, weft_derivatives *derivatives) {
  static const int in_a_cube[] = {
      1, 1, 1, [WEFT_TRIANGLE] = 2, [WEFT_TETRAHEDRON] = 6, [WEFT_PRISM] = 2, [WEFT_PYRAMID] = 3};
  const stretch found = measure_cell(in->mesh, shape, cell, derivatives);
  // A corner of 180 degrees has det J = 0 and does no harm. On a curved boundary it may come out slightly wider.
  const bool tangled = found.lowest < -fmax(found.noise, 0.01 * found.highest);
  in->cells[cell] = (finding){found.mean / in_a_cube[shape], found.mirrored, tangled,
                              tangled && found.inverted >= 1.0 / 3, !(found.highest > found.noise)};
}

// Each of the team has its own derivatives.
static weft_status inspect_block(inspection *in, int shape, int team, weft_derivatives *derivatives) {
  static const char *const measures[] = {"", "length", "area", "volume"};
  const weft_mesh *const mesh = in->mesh;
  for (int thread = 0; thread < team; thread++) WEFT_TRY(prepare_samples(mesh, shape, &derivatives[thread]));
#pragma omp parallel num_threads(team)
  {
    weft_derivatives own = derivatives[omp_get_thread_num()];
#pragma omp for schedule(static)
    WEFT_EACH_CELL(cell, mesh, shape) { inspect_cell(in, shape, cell, &own); }
  }
  WEFT_EACH_CELL(cell, mesh, shape) {
    if (in->cells[cell].flat)
      return WEFT_FAIL(WEFT_ERROR_FILE, "element %" PRId64 " is flat: this %s has no %s", weft_mesh_tag(mesh, cell),
                       weft_cells[shape].name, measures[mesh->dimension]);
    if (!in->cells[cell].tangled || *in->fault) continue;
    const stretch found = measure_cell(mesh, shape, cell, derivatives);
    (void)snprintf(in->fault, sizeof in->fault,
                   "element %" PRId64 " is tangled: det J changes sign within this %s, from %.3g to %.3g",
                   weft_mesh_tag(mesh, cell), weft_cells[shape].name, found.lowest, found.highest);
  }
  return WEFT_OK;
}

static void describe_overlap(inspection *in, int32_t first, int32_t second) {
  (void)snprintf(in->fault, sizeof in->fault,
                 "elements %" PRId64 " and %" PRId64
                 " overlap: the mesh is tangled, as they lie on the same side of the face that they share",
                 weft_mesh_tag(in->mesh, first), weft_mesh_tag(in->mesh, second));
}

// A cell that is inside out is a mirrored cell on its own, and shows only in lying over its neighbours.
static weft_status claim_sides(inspection *in, int shape, int32_t cell, const face_sides *own) {
  const weft_cell *const reference = &weft_cells[shape];
  const int32_t *const entities = weft_cell_entities(in->mesh, shape, cell);
  for (uint32_t left = own->faces; left; left &= left - 1) {
    const int p = __builtin_ctz(left);
    const int side = own->side[p][weft_part_shared_turn(&reference->part[p], entities)] != in->cells[cell].mirrored;
    int32_t *const claims = in->on_face[entities[p]];
    if (claims[1]) {
      describe_overlap(in, (claims[(claims[0] - 1) % 2 != side] - 1) / 2, cell);
      return WEFT_FAIL(WEFT_ERROR_FILE, "%s", in->fault);
    }
    if ((claims[0] - 1) % 2 == side) { // which is -1 for no claim
      if (!*in->fault) describe_overlap(in, (claims[0] - 1) / 2, cell);
      in->overlaps = true;
    }
    claims[claims[0] != 0] = 1 + 2 * cell + side;
  }
  return WEFT_OK;
}

// Joins the labels with which neighbours lie on opposite sides. Of a body's two sets, the one with less of its volume
// has the cells that are inside out.
static void compare_hands(inspection *in, int32_t *sets, double *volumes) {
  const weft_mesh *const mesh = in->mesh;
  for (int32_t label = 0; label < 2 * mesh->cells; label++) sets[label] = label;
  for (int32_t e = 0; e < mesh->entities; e++)
    for (int turned = 0; turned < 2 && in->on_face[e][1]; turned++)
      weft_join_roots(sets, (in->on_face[e][0] - 1) ^ turned, (in->on_face[e][1] - 1) ^ !turned);
  for (int32_t cell = 0; cell < mesh->cells; cell++) volumes[weft_find_root(sets, 2 * cell)] += in->cells[cell].volume;
  for (int32_t cell = 0; cell < mesh->cells; cell++)
    if (volumes[weft_find_root(sets, 2 * cell)] <= volumes[weft_find_root(sets, 2 * cell + 1)])
      in->cells[cell].tangled = in->cells[cell].inside_out = true;
}

static weft_status inspect_faces(inspection *in) {
  const weft_mesh *const mesh = in->mesh;
  WEFT_TRY(WEFT_NEW(in->on_face, mesh->entities));
  WEFT_EACH_SHAPE(shape, mesh) {
    const face_sides own = find_sides(shape);
    WEFT_EACH_CELL(cell, mesh, shape) { WEFT_TRY(claim_sides(in, shape, cell, &own)); }
  }
  if (!in->overlaps) return WEFT_OK;
  int32_t *sets = NULL;
  double *volumes = NULL;
  weft_status status = WEFT_NEW(sets, 2 * (int64_t)mesh->cells);
  if (status == WEFT_OK) status = WEFT_NEW(volumes, 2 * (int64_t)mesh->cells);
  if (status == WEFT_OK) compare_hands(in, sets, volumes);
  free(sets);
  free(volumes);
  return status;
}

static weft_status inspect(inspection *in) {
  const weft_mesh *const mesh = in->mesh;
  weft_status status = WEFT_NEW(in->cells, mesh->cells);
  WEFT_EACH_SHAPE(shape, mesh) {
    const int team = weft_block_threads(mesh, shape, 0);
    weft_derivatives *derivatives = NULL;
    if (status == WEFT_OK) status = WEFT_NEW(derivatives, team);
    if (status == WEFT_OK) status = inspect_block(in, shape, team, derivatives);
    for (int thread = 0; derivatives && thread < team; thread++) weft_derivatives_clear(&derivatives[thread]);
    free(derivatives);
  }
  return status == WEFT_OK && mesh->dimension == mesh->space_dimension ? inspect_faces(in) : status;
}

static weft_status end_inspection(inspection *in, weft_status status) {
  free(in->cells);
  free(in->on_face);
  return status;
}

static weft_status judge(const inspection *in, int32_t *tangled, int32_t *first) {
  double volume = 0, inside_out = 0;
  for (int32_t cell = 0; cell < in->mesh->cells; cell++) {
    volume += in->cells[cell].volume;
    if (in->cells[cell].inside_out) inside_out += in->cells[cell].volume;
    if (in->cells[cell].tangled && (*tangled)++ == 0) *first = cell;
  }
  if (inside_out > 0.01 * volume)
    return WEFT_FAIL(WEFT_ERROR_FILE,
                     "%s; %.3g%% of the mesh is in cells that are inside out, which is too much to go on", in->fault,
                     100 * inside_out / volume);
  if (*tangled == 0 || (weft_mesh_origin(in->mesh)->flags & WEFT_ALLOW_TANGLED)) return WEFT_OK;
  return WEFT_FAIL(WEFT_ERROR_FILE, "%s; --allow-tangled, or WEFT_ALLOW_TANGLED in C, goes on all the same", in->fault);
}

static weft_status check_cells(const weft_mesh *mesh, int32_t *tangled, int32_t *first) {
  inspection in = {.mesh = mesh};
  const weft_status status = inspect(&in);
  return end_inspection(&in, status ? status : judge(&in, tangled, first));
}

weft_status weft_check_cells(weft_mesh *mesh) { return check_cells(mesh, &mesh->tangled, &mesh->first_tangled); }

static bool has_moved(const weft_mesh *mesh) {
  while (mesh && !mesh->moves) mesh = mesh->parent;
  return mesh != NULL;
}

weft_status weft_check_moved_cells(const weft_mesh *mesh) {
  int32_t tangled = 0, first = 0;
  const weft_status status = has_moved(mesh) ? check_cells(mesh, &tangled, &first) : WEFT_OK;
  return status == WEFT_ERROR_FILE ? WEFT_FAIL(WEFT_ERROR_ARGUMENT, "after a move, %s", weft_last_error()) : status;
}

// A cell that a move has turned wholly inside out shows only beside its neighbours. A flat cell ends the inspection.
static weft_status find_worst(inspection *in, double *worst, int32_t *worst_cell) {
  const weft_mesh *const mesh = in->mesh;
  const weft_status inspected = has_moved(mesh) ? inspect(in) : WEFT_OK;
  if (inspected == WEFT_ERROR_MEMORY) return inspected;
  WEFT_EACH_SHAPE(shape, mesh) {
    weft_derivatives derivatives;
    const weft_status status = prepare_samples(mesh, shape, &derivatives);
    WEFT_EACH_CELL(cell, mesh, shape) {
      if (status != WEFT_OK) break;
      const stretch found = measure_cell(mesh, shape, cell, &derivatives);
      const finding seen = in->cells ? in->cells[cell] : (finding){0};
      const double ratio = seen.flat ? 0 : seen.inside_out && found.lowest >= 0 ? -1 : found.lowest / found.highest;
      if (!(ratio < *worst)) continue;
      *worst = ratio;
      *worst_cell = cell;
    }
    weft_derivatives_clear(&derivatives);
    WEFT_TRY(status);
  }
  return WEFT_OK;
}

weft_status weft_mesh_get_worst_jacobian(const weft_mesh *mesh, double *ratio, int64_t *tag) {
  WEFT_REQUIRE_GIVEN(mesh);
  inspection in = {.mesh = mesh};
  double worst = INFINITY;
  int32_t worst_cell = 0;
  WEFT_TRY(end_inspection(&in, find_worst(&in, &worst, &worst_cell)));
  if (ratio) *ratio = worst;
  if (tag) *tag = weft_mesh_tag(mesh, worst_cell);
  return WEFT_OK;
}

weft_status weft_mesh_get_tangled(const weft_mesh *mesh, int64_t *count, int64_t *tag) {
  WEFT_REQUIRE_GIVEN(mesh);
  const weft_mesh *const origin = weft_mesh_origin(mesh);
  if (count) *count = origin->tangled;
  if (tag) *tag = origin->tangled > 0 ? weft_mesh_tag(origin, origin->first_tangled) : -1;
  return WEFT_OK;
}
