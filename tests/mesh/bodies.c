// Bodies, and the places where cells touch or overlap without sharing nodes.
#include "tests/mesh/support.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_CELLS = 600, MOST_VALUES = 81 * MOST_CELLS };

// A box of cells. With `bent`, x is a radius and y an angle in turns. Boxes of one label share the vertices that have
// the same place, except where x = 1 and y < `slit`.
typedef struct {
  double lower[3], upper[3];
  int cells, label;
  double slit;
} brick;

typedef struct {
  weft_shape shape;
  int dimension, space_dimension, order;
  bool bent;
  double scale, shift; // of the coordinates, last of all
} layout;

typedef struct {
  layout layout;
  int64_t cells, vertices[8 * MOST_CELLS];
  double coordinates[MOST_VALUES];
} model;

// Takes a point of a reference cell into its piece of the unit cube. Simplices follow the paths along the axes.
static void place_in_cube(weft_shape shape, int piece, const double *r, double x[3]) {
  static const int paths[6][3] = {{0, 1, 2}, {1, 0, 2}, {0, 2, 1}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
  const int simplex = shape == WEFT_TETRAHEDRON ? 3 : shape == WEFT_TRIANGLE || shape == WEFT_PRISM ? 2 : 0;
  for (int a = 0; a < 3; a++) {
    x[paths[piece][a]] = r[a];
    for (int later = a + 1; later < simplex; later++) x[paths[piece][a]] += r[later];
  }
}

static void place(const layout *l, const brick *b, int cube, int piece, const double *node, double x[3]) {
  double r[3] = {0};
  for (int d = 0; d < l->dimension; d++) r[d] = node[d];
  place_in_cube(l->shape, piece, r, x);
  for (int d = 0; d < 3; d++, cube /= b->cells)
    x[d] = d < l->dimension ? b->lower[d] + (b->upper[d] - b->lower[d]) * (cube % b->cells + x[d]) / b->cells : 0;
}

static void add_cell(model *m, const brick *b, int cube, int piece) {
  const layout *const l = &m->layout;
  double nodes[81], x[3];
  int count = 0;
  TAP_MUST(weft_shape_nodes(l->shape, 1, WEFT_UNIFORM, &count, nodes));
  for (ptrdiff_t n = 0; n < count; n++) {
    place(l, b, cube, piece, nodes + n * l->dimension, x);
    int64_t number = x[0] == 1 && x[1] < b->slit ? -1 - b->label : b->label;
    for (int d = 0; d < 3; d++) number = number * 100000 + llround(1000 * (l->bent && d == 1 ? fmod(x[d], 1) : x[d]));
    m->vertices[m->cells * count + n] = number;
  }
  TAP_MUST(weft_shape_nodes(l->shape, l->order, WEFT_UNIFORM, &count, nodes));
  for (ptrdiff_t n = 0; n < count; n++) {
    place(l, b, cube, piece, nodes + n * l->dimension, x);
    const double angle = 8 * atan(1) * x[1];
    const double bent[3] = {x[0] * cos(angle), x[0] * sin(angle), x[2]};
    const double tilted[3] = {0.6 * x[0] - 0.8 * x[1], 0.8 * x[0] + 0.6 * x[1], l->dimension < 3 ? x[0] : x[2]};
    const double *const y = l->bent ? bent : l->scale != 1 ? tilted : x;
    for (int d = 0; d < l->space_dimension; d++)
      m->coordinates[(m->cells * count + n) * l->space_dimension + d] = l->shift + l->scale * y[d];
  }
  m->cells++;
}

static weft_mesh *build(layout l, int count, const brick *bricks) {
  model *const m = allocate(1, sizeof *m);
  m->layout = l;
  const int pieces = l.shape == WEFT_TETRAHEDRON ? 6 : l.shape == WEFT_TRIANGLE || l.shape == WEFT_PRISM ? 2 : 1;
  for (const brick *b = bricks; b < bricks + count; b++)
    for (int cell = 0; cell < pieces * (int)pow(b->cells, l.dimension); cell++)
      add_cell(m, b, cell / pieces, cell % pieces);
  weft_mesh *mesh = NULL;
  const weft_cell_list list = {l.shape, m->cells, m->vertices, m->coordinates};
  TAP_MUST(
      weft_mesh_create(&(weft_mesh_arrays){l.space_dimension, l.order, WEFT_UNIFORM, 1, &list, .groups = 0}, &mesh));
  free(m);
  return mesh;
}

typedef struct {
  const char *name;
  int least_dimension;
  int64_t bodies, contact[2];
  brick bricks[2];
} arrangement;

#define UNIT                                                                                                           \
  {0, 0, 0}, { 1, 1, 1 }

static const arrangement straight[] = {
    {"joined", 1, 1, {-1, -1}, {{UNIT, 2, 0, 0}, {{1, 0, 0}, {3, 1, 1}, 2, 0, 0}}},
    {"joined at a corner", 1, 1, {-1, -1}, {{UNIT, 2, 0, 0}, {{1, 1, 1}, {2, 2, 2}, 2, 0, 0}}},
    {"doubled nodes", 1, 2, {0, 1}, {{UNIT, 2, 0, 0}, {{1, 0, 0}, {3, 1, 1}, 2, 1, 0}}},
    {"doubled nodes, rounded", 1, 2, {0, 1}, {{UNIT, 2, 0, 0}, {{1 + 1e-8, 0, 0}, {3, 1, 1}, 2, 1, 0}}},
    {"faces that do not match", 1, 2, {0, 1}, {{UNIT, 2, 0, 0}, {{1, .13, .17}, {2, .41, .43}, 3, 1, 0}}},
    {"a narrow gap", 1, 2, {-1, -1}, {{UNIT, 2, 0, 0}, {{1 + 1e-5, .13, .17}, {2, .9, 1.4}, 3, 1, 0}}},
    {"a gap beside thin cells", 1, 2, {-1, -1}, {{UNIT, 1, 0, 0}, {{1 + 1e-7, 0, 0}, {1.002, 1, 1}, 1, 1, 0}}},
    {"nested", 1, 2, {0, 1}, {{UNIT, 3, 0, 0}, {{.4, .41, .43}, {.6, .55, .5}, 1, 1, 0}}},
    {"crossing", 2, 2, {0, 1}, {{{0, .1, .1}, {1, .2, .2}, 1, 0, 0}, {{.1, 0, .12}, {.2, 1, .3}, 1, 1, 0}}},
    {"a slit", 2, 1, {0, 0}, {{UNIT, 2, 0, 0}, {{1, 0, 0}, {2, 1, 1}, 2, 0, 0.2}}},
};

static const arrangement curved[] = {
    {"a closed ring", 2, 1, {-1, -1}, {{{1, 0, 0}, {2, .5, 1}, 3, 0, 0}, {{1, .5, 0}, {2, 1, 1}, 3, 0, 0}}},
    {"a curved gap", 2, 2, {-1, -1}, {{{1, 0, 0}, {2, .2, 1}, 2, 0, 0}, {{2.005, .03, 0}, {3, .25, 1}, 3, 1, 0}}},
    {"a curved fit", 2, 2, {0, 1}, {{{1, 0, 0}, {2, .2, 1}, 2, 0, 0}, {{2, .03, .1}, {3, .17, .8}, 3, 1, 0}}},
    {"nested in a bulge", 2, 2, {0, 1}, {{{1, 0, 0}, {2, .2, 1}, 1, 0, 0}, {{1.9, .09, .4}, {1.95, .11, .5}, 1, 1, 0}}},
    {"in a hollow", 2, 2, {-1, -1}, {{{1, 0, 0}, {2, .2, 1}, 1, 0, 0}, {{.9, .09, .4}, {.97, .11, .5}, 1, 1, 0}}},
};

static void check(weft_mesh *mesh, int64_t expected, const int64_t pair[2], const char *name, const char *variant) {
  int64_t count = 0, contact[2];
  TAP_MUST(weft_mesh_get_bodies(mesh, &count, NULL));
  TAP_MUST(weft_mesh_find_contact(mesh, contact, NULL));
  if (!tap_ok(count == expected && contact[0] == pair[0] && contact[1] == pair[1], "%s, %s", name, variant))
    tap_note("%d bodies, and contact between %d and %d", (int)count, (int)contact[0], (int)contact[1]);
  weft_release(mesh);
}

static void test_arrangements(weft_shape shape, int dimension, const char *name) {
  tap_set_prefix(name);
  for (const arrangement *a = straight; a < straight + COUNT(straight); a++) {
    if (dimension < a->least_dimension) continue;
    check(build((layout){shape, dimension, dimension, 1, false, 1, 0}, 2, a->bricks), a->bodies, a->contact, a->name,
          "plain");
    check(build((layout){shape, dimension, 3, 2, false, 1e-6, 1e-3}, 2, a->bricks), a->bodies, a->contact, a->name,
          "small and tilted in space");
  }
  for (const arrangement *a = curved; dimension > 1 && a < curved + COUNT(curved); a++)
    check(build((layout){shape, dimension, dimension, 2, true, 1, 0}, 2, a->bricks), a->bodies, a->contact, a->name,
          "order 2");
  tap_set_prefix(NULL);
}

// Each ring has one rim in the other, and one outside.
static void test_rings(void) {
  const brick rings[] = {
      {{1, 0}, {3, .5}, 4, 0, 0}, {{1, .5}, {3, 1}, 4, 0, 0}, {{2, 0}, {4, .5}, 5, 1, 0}, {{2, .5}, {4, 1}, 5, 1, 0}};
  check(build((layout){WEFT_QUADRILATERAL, 2, 2, 2, true, 1, 0}, 4, rings), 2, (int64_t[]){0, 1}, "rings",
        "overlapping");
}

static void test_numbers(void) {
  const brick row[] = {{{5, 0}, {6, 1}, 2, 0, 0}, {UNIT, 1, 1, 0}, {{1, 1}, {2, 2}, 3, 2, 0}};
  weft_mesh *mesh = build((layout){WEFT_QUADRILATERAL, 2, 2, 1, false, 1, 0}, 3, row);
  for (int level = 0; level < 2; level++, refine(&mesh)) {
    int64_t count = 0, tags[3], contact[2];
    double position[3];
    TAP_MUST(weft_mesh_get_bodies(mesh, &count, tags));
    tap_ok(count == 3 && tags[0] == 0 && tags[1] == 4 && tags[2] == 5, "level %d: the bodies' first cells", level);
    TAP_MUST(weft_mesh_find_contact(mesh, contact, position));
    tap_ok(contact[0] == 1 && contact[1] == 2, "level %d: the bodies in contact", level);
    tap_near_array(3, position, (double[]){1, 1, 0}, 1e-15, "level %d: the place of contact", level);
    for (int continuity = WEFT_H1; continuity <= WEFT_L2; continuity++) {
      weft_space *const space = make_space(plain_context(), mesh, (weft_continuity)continuity, 3, 2);
      const int64_t nodes = count_nodes(space);
      int64_t *const bodies = allocate(nodes, sizeof *bodies), wrong = 0;
      double *const x = node_positions(space);
      TAP_MUST(weft_space_get_bodies(space, bodies));
      for (int64_t n = 0; n < nodes; n++) {
        const double sum = x[n] + x[nodes + n];
        wrong += sum == 2 ? bodies[n] < 1 : bodies[n] != (x[n] > 4 ? 0 : sum < 2 ? 1 : 2);
      }
      tap_ok(wrong == 0, "level %d: the body of each node in %s", level, continuity == WEFT_H1 ? "H1" : "L2");
      free(x);
      free(bodies);
      weft_release(space);
    }
  }
  weft_release(mesh);
}

// Two boxes of tetrahedra share the corners of their common face, but cut it along different diagonals.
static void test_diagonals(void) {
  const brick boxes[] = {{UNIT, 1, 0, 0}, {{1, 1, 0}, {2, 0, 1}, 1, 0, 0}};
  check(build((layout){WEFT_TETRAHEDRON, 3, 3, 1, false, 1, 0}, 2, boxes), 1, (int64_t[]){0, 0}, "diagonals",
        "crossed");
}

int main(void) {
  static const char *const samples[] = {"ball-tet2.msh", "bend-hex2.msh",    "plate-quad3.msh",
                                        "plane-v41.msh", "solid-order1.msh", "plane-order5.mesh"};
  test_arrangements(WEFT_SEGMENT, 1, "segments");
  test_arrangements(WEFT_TRIANGLE, 2, "triangles");
  test_arrangements(WEFT_QUADRILATERAL, 2, "quadrilaterals");
  test_arrangements(WEFT_TETRAHEDRON, 3, "tetrahedra");
  test_arrangements(WEFT_PRISM, 3, "prisms");
  test_arrangements(WEFT_HEXAHEDRON, 3, "hexahedra");
  test_rings();
  test_diagonals();
  test_numbers();
  for (int s = 0; s < COUNT(samples); s++)
    check(read_sample(samples[s]), 1, (int64_t[]){-1, -1}, samples[s], "as read");
  return tap_done();
}
