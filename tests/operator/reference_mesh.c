// Meshes of a box or of one of its sides, and spaces numbered by the box's lattice.
#include "reference.h"

#include <math.h>

static int at_least_one(int count) { return count > 0 ? count : 1; }

// Kuhn's split has a simplex for each order in which to walk along the axes. The first two keep z apart.
static ref_cell split_cube(int simplex_dimension, int part) {
  static const int walks[6][3] = {{0, 1, 2}, {1, 0, 2}, {0, 2, 1}, {2, 0, 1}, {1, 2, 0}, {2, 1, 0}};
  ref_cell cell = {{0}, {{0}}};
  for (int d = 0; d < 3; d++)
    for (int step = d < simplex_dimension ? 0 : d; step <= d; step++) cell.edges[d][walks[part][step]] = 1;
  return cell;
}

static void mirror(ref_cell *cell) {
  cell->origin[0]++;
  cell->edges[0][0] = -1;
}

// Takes a cell of the plane z = 0 to x = 0.
static void rotate_axes(int *vector) {
  vector[2] = vector[1];
  vector[1] = vector[0];
  vector[0] = 0;
}

static void shuffle(ref_mesh *mesh) {
  for (int e = (int)mesh->elements - 1; e > 0; e--) {
    const int other = ref_random_integer(0, e);
    const ref_cell cell = mesh->cell[e];
    mesh->cell[e] = mesh->cell[other];
    mesh->cell[other] = cell;
  }
}

ref_mesh ref_mesh_create(weft_shape shape, const int cells[3], int traits) {
  const int dimension = ref_dimension(shape);
  const int box_dimension = (cells[0] > 0) + (cells[1] > 0) + (cells[2] > 0);
  const bool is_near_side = dimension < box_dimension && !(traits & FAR_SIDE);
  const int simplex = ref_simplex_dimension(shape);
  const int parts = simplex == 3 ? 6 : simplex;
  ref_mesh mesh = {{cells[0], cells[1], cells[2]}, traits & SURFACE ? 3 : box_dimension, parts, NULL};
  for (int d = 0; d < dimension; d++) mesh.elements *= cells[d + is_near_side];
  mesh.cell = ref_allocate(mesh.elements, sizeof *mesh.cell);
  for (int e = 0; e < mesh.elements; e++) {
    ref_cell *const cell = &mesh.cell[e];
    *cell = split_cube(simplex, e % parts);
    for (int d = 0, cube = e / parts; d < dimension; cube /= cells[d + is_near_side], d++)
      cell->origin[d] = cube % cells[d + is_near_side];
    if (traits & MIRRORED && simplex == 1 && e % 2 == 0) mirror(cell);
    if (is_near_side) {
      rotate_axes(cell->origin);
      for (int d = 0; d < dimension; d++) rotate_axes(cell->edges[d]);
    } else if (dimension < box_dimension) cell->origin[dimension] = cells[dimension];
  }
  if (traits & SHUFFLED) shuffle(&mesh);
  return mesh;
}

static int64_t lattice_node(const ref_mesh *mesh, const ref_cell *cell, const ref_basis *basis, int node) {
  int64_t number = 0;
  for (int axis = 2; axis >= 0; axis--) {
    int index = cell->origin[axis] * basis->order;
    for (int d = 0; d < basis->dimension; d++) index += basis->lattice[node][d] * cell->edges[d][axis];
    number = number * (mesh->cells[axis] * basis->order + 1) + index;
  }
  return number;
}

ref_space ref_space_create(const ref_mesh *mesh, ref_basis basis, int components, int traits) {
  const int64_t slots = mesh->elements * basis.nodes;
  int64_t nodes = 1;
  for (int axis = 0; axis < 3; axis++) nodes *= mesh->cells[axis] * basis.order + 1;
  if (traits & L2) nodes = slots;
  if (traits & HOLES) nodes += 3;
  ref_space space = {basis, components, mesh->elements, traits & BLOCKED ? nodes : 1, nodes * components, NULL};
  space.offsets = ref_allocate(slots, sizeof *space.offsets);
  for (int64_t k = 0; k < slots; k++) {
    const int64_t node =
        traits & L2 ? k : lattice_node(mesh, &mesh->cell[k / basis.nodes], &basis, (int)(k % basis.nodes));
    space.offsets[k] = (int32_t)(traits & BLOCKED ? node : node * components);
    if (traits & HOLES && k % 7 == 2) space.offsets[k] = -1;
  }
  if (traits & UNEVEN) {
    int32_t *const pair = space.offsets + slots - basis.nodes / 2 - 1;
    const int32_t first = pair[0];
    pair[0] = pair[1], pair[1] = first;
  }
  return space;
}

int64_t ref_entry(const ref_space *space, int64_t element, int node, int component) {
  const int64_t offset = space->offsets[element * space->basis.nodes + node];
  return offset < 0 ? -1 : offset + component * space->component_stride;
}

// The Jacobian's diagonal dominates, so the map is invertible.
static double map_box(const double *t, int i, int traits) {
  if (traits & UNIT) return t[i];
  const double sheared = (1 + 0.25 * i) * t[i] + 0.25 * t[(i + 1) % 3];
  double phase = i;
  for (int j = 0; j < 3; j++) phase += (1 + (i + j) % 3) * t[j];
  return traits & AFFINE ? sheared : sheared + 0.08 * sin(phase);
}

double *ref_coordinates(const ref_mesh *mesh, const ref_space *space, int traits) {
  double *const coordinates = ref_allocate(space->length, sizeof *coordinates);
  for (int64_t e = 0; e < mesh->elements; e++)
    for (int n = 0; n < space->basis.nodes; n++) {
      double t[3];
      for (int axis = 0; axis < 3; axis++) {
        t[axis] = mesh->cell[e].origin[axis];
        for (int d = 0; d < space->basis.dimension; d++)
          t[axis] += space->basis.positions[n][d] * mesh->cell[e].edges[d][axis];
        t[axis] /= at_least_one(mesh->cells[axis]);
      }
      for (int i = 0; i < 3; i++)
        if (i < mesh->space_dimension) coordinates[ref_entry(space, e, n, i)] = map_box(t, i, traits);
    }
  return coordinates;
}

static int64_t value_count(const ref_space *space) { return space->components * space->elements * space->basis.nodes; }

static int64_t entry_of_value(const ref_space *space, int64_t k) {
  const int nodes = space->basis.nodes;
  return ref_entry(space, k / nodes % space->elements, (int)(k % nodes), (int)(k / nodes / space->elements));
}

double *ref_gather(const ref_space *space, const double *vector) {
  double *const values = ref_allocate(value_count(space), sizeof *values);
  for (int64_t k = 0; k < value_count(space); k++)
    if (entry_of_value(space, k) >= 0) values[k] = vector[entry_of_value(space, k)];
  return values;
}

void ref_scatter_add(const ref_space *space, const double *values, double *vector) {
  for (int64_t k = 0; k < value_count(space); k++)
    if (entry_of_value(space, k) >= 0) vector[entry_of_value(space, k)] += values[k];
}
