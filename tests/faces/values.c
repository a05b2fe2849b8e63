// The forms on faces, against integrals of piecewise polynomials. The reference finds the faces, their normals and the
// cells' heights from the corners alone.
#include "grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double penalty = 7, K[3][3] = {{2, 0.5, 0.1}, {0.3, 1, -0.2}, {0, 0.4, 3}}, b[3] = {1, -0.6, 0.3};
static const char *const K_texts[] = {NULL, "2", "2, 0.5, 0.3, 1", "2, 0.5, 0.1, 0.3, 1, -0.2, 0, 0.4, 3"};
static const char *const b_texts[] = {NULL, "1", "1, -0.6", "1, -0.6, 0.3"};

// Each cell has its own (a + c . x)^order, with a and c at random.
typedef struct {
  int order;
  const double *terms;
} piecewise;

typedef struct {
  double value, gradient[3];
} jet;

static double dot(const double x[3], const double y[3]) { return x[0] * y[0] + x[1] * y[1] + x[2] * y[2]; }

static jet evaluate(piecewise f, int dimension, int64_t cell, const double x[3]) {
  if (cell < 0) return (jet){0};
  const double *const c = f.terms + 4 * cell, base = c[3] + dot(c, x);
  jet at = {pow(base, f.order), {0}};
  for (int d = 0; d < dimension && f.order; d++) at.gradient[d] = f.order * pow(base, f.order - 1) * c[d];
  return at;
}

static double *nodal_values(const grid *g, const discretisation *on, piecewise f) {
  double *const u = scratch(on->length, sizeof *u), *const x = node_positions(on->space);
  int64_t node = 0;
  for (int cell = 0, nodes = 0; cell < g->count; cell++) {
    TAP_MUST(weft_shape_nodes(g->cells[cell].shape, f.order, WEFT_GAUSS, &nodes, NULL));
    for (int n = 0; n < nodes; n++, node++)
      u[node] =
          evaluate(f, g->dimension, cell, (double[]){x[node], x[node + on->length], x[node + 2 * on->length]}).value;
  }
  free(x);
  return u;
}

// A triangle or a parallelogram is origin + s edges[0] + t edges[1].
typedef struct {
  int cells[2], corners;
  double origin[3], edges[2][3], normal[3], stretch;
} flat_face;

static double height_of(const grid *g, int cell, const flat_face *face) {
  double farthest = 0, x[3];
  for (int c = 0; c < g->cells[cell].corners; c++) {
    grid_position(g, g->cells[cell].at[c], x);
    const double height = dot(x, face->normal) - dot(face->origin, face->normal);
    if (fabs(height) > fabs(farthest)) farthest = height;
  }
  return farthest;
}

static void shape_face(const grid *g, double x[4][3], flat_face *face) {
  double e[4][3] = {{0}, {0, 1, 0}, {0, 0, 1}, {0}};
  for (int c = 1; c < face->corners; c++)
    for (int d = 0; d < 3; d++) e[c][d] = x[c][d] - x[0][d];
  for (int c = 1; c <= 2 && face->corners == 4; c++) {
    double miss = 0; // from being the diagonal
    for (int d = 0; d < 3; d++) miss += fabs(e[c][d] - e[3 - c][d] - e[3][d]);
    if (miss < 1e-9) memcpy(e[c], e[3], sizeof *e);
  }
  memcpy(face->origin, x[0], sizeof *x);
  for (int d = 0; d < 3; d++)
    face->normal[d] = e[1][(d + 1) % 3] * e[2][(d + 2) % 3] - e[1][(d + 2) % 3] * e[2][(d + 1) % 3];
  memcpy(face->edges, e[1], (size_t)(g->dimension - 1) * sizeof *e);
  face->stretch = sqrt(dot(face->normal, face->normal));
  const double outwards = height_of(g, face->cells[0], face) < 0 ? 1 : -1;
  for (int d = 0; d < 3; d++) face->normal[d] *= outwards / face->stretch;
}

// `other` is a cell, or from -6 to -1 a wall.
static bool find_face(const grid *g, int cell, int other, flat_face *face) {
  double x[4][3];
  *face = (flat_face){.cells = {cell, other < 0 ? -1 : other}};
  if (other < -2 * g->dimension) return false;
  for (int c = 0; c < g->cells[cell].corners; c++) {
    const int *const at = g->cells[cell].at[c];
    bool shared = other < 0 && at[(-other - 1) / 2] == -other % 2 * 2 * g->side;
    for (int k = 0; other >= 0 && k < g->cells[other].corners; k++)
      shared |= memcmp(at, g->cells[other].at[k], sizeof *g->cells->at) == 0;
    if (shared) grid_position(g, at, x[face->corners++]);
  }
  if (face->corners < g->dimension) return false;
  shape_face(g, x, face);
  return true;
}

enum { OWN_TERM = CONVECTION + 1, FORMS };

static double normal_flux(const double n[3], const double gradient[3]) {
  return n[0] * dot(K[0], gradient) + n[1] * dot(K[1], gradient) + n[2] * dot(K[2], gradient);
}

static void add_point(const grid *g, const flat_face *face, const jet u[2], const jet v[2], const double x[3],
                      double weight, double sums[FORMS]) {
  const int sides = face->cells[1] < 0 ? 1 : 2;
  const double *const n = face->normal, speed = dot(b, n), du = u[0].value - u[1].value, dv = v[0].value - v[1].value;
  for (int s = 0; s < sides; s++) {
    sums[PENALTY] += weight / sides *
                     (penalty * normal_flux(n, n) / fabs(height_of(g, face->cells[s], face)) * du * dv -
                      normal_flux(n, u[s].gradient) * dv - du * normal_flux(n, v[s].gradient));
    sums[OWN_TERM] += weight * (sides - 1) *
                      ((s ? -1 : 1) * dot(n, u[1 - s].gradient) * v[s].value +
                       x[0] * u[1 - s].value * v[s].gradient[g->dimension - 1]);
  }
  sums[ADVECTION] += weight * speed * u[speed < 0].value * dv;
  sums[CONVECTION] -= weight * speed * du * v[speed > 0].value;
}

// Gauss's rule of five points, on a square that collapses for a triangle.
static void add_face(const grid *g, const flat_face *face, piecewise f, piecewise h, double sums[FORMS]) {
  const double inner_x = sqrt(5 - 2 * sqrt(10 / 7.0)) / 6, outer_x = sqrt(5 + 2 * sqrt(10 / 7.0)) / 6;
  const double inner_w = (322 + 13 * sqrt(70)) / 1800, outer_w = (322 - 13 * sqrt(70)) / 1800;
  const double at[] = {0.5 - outer_x, 0.5 - inner_x, 0.5, 0.5 + inner_x, 0.5 + outer_x};
  const double w[] = {outer_w, inner_w, 64 / 225.0, inner_w, outer_w};
  for (int q = 0; q < 25; q++) {
    const double s = at[q % 5], room = face->corners == 3 ? 1 - s : 1, t = room * at[q / 5];
    double x[3];
    jet u[2], v[2];
    for (int d = 0; d < 3; d++) x[d] = face->origin[d] + s * face->edges[0][d] + t * face->edges[1][d];
    for (int side = 0; side < 2; side++)
      u[side] = evaluate(f, g->dimension, face->cells[side], x),
      v[side] = evaluate(h, g->dimension, face->cells[side], x);
    add_point(g, face, u, v, x, w[q % 5] * w[q / 5] * room * face->stretch, sums);
  }
}

WEFT_WITH_SOURCE(
    exchange_source, static int exchange(void *parameters, int n, const double *const *in, double *const *out) {
      const int dimension = *(const int *)parameters;
      for (int q = 0; q < n; q++) {
        for (int side = 0; side < 2; side++) {
          const double *const u = in[2 - 2 * side], *const du = in[3 - 2 * side], *const normal = in[4 + side];
          double *const v = out[side], *const dv = out[2 + side];
          v[q] = 0;
          for (int d = 0; d < dimension; d++) {
            v[q] += in[7][q] * normal[d * n + q] * du[d * n + q];
            dv[d * n + q] = d == dimension - 1 ? in[7][q] * in[6][q] * u[q] : 0;
          }
        }
      }
      return 0;
    })

static weft_operator *own_operator(const discretisation *on) {
  weft_function *function = NULL;
  weft_operator *op = NULL;
  TAP_MUST(weft_function_create(on->context, "exchange", exchange_source, exchange, &function));
  TAP_MUST(weft_function_set_parameters(keep(function), &on->dimension, sizeof on->dimension));
  TAP_MUST(weft_faces_create_term(on->interior, function,
                                  "u, grad u, u+, grad u+, n, n+, x+, dx, v, v+, grad v, grad v+", &op));
  return keep(op);
}

static void check_listing(const grid *g, int64_t expected, const char *name) {
  int64_t count = 0, wrong = 0;
  TAP_MUST(weft_mesh_get_faces(g->mesh, &count, NULL));
  weft_face *const faces = scratch(count, sizeof *faces);
  TAP_MUST(weft_mesh_get_faces(g->mesh, &count, faces));
  for (const weft_face *face = faces; face < faces + count; face++) {
    flat_face found;
    wrong += !find_face(g, (int)face->cells[0], (int)face->cells[1], &found);
    for (int c = 0; c < 4; c++)
      wrong += c >= found.corners ? face->corners[0][c] != -1 || face->corners[1][c] != -1
                                  : memcmp(g->cells[face->cells[0]].at[face->corners[0][c]],
                                           g->cells[face->cells[1]].at[face->corners[1][c]], sizeof *g->cells->at) != 0;
  }
  tap_ok(count == expected && !wrong, "%s: the mesh lists %lld faces, with matching corners", name, (long long)count);
}

static void check_grid(weft_context *context, const grid_kind *kind, int order, weft_family nodes, bool all) {
  static const char *const names[] = {"penalty", "advection", "convection", "a user's function"};
  const grid g = make_grid(kind, kind->dimension == 3 ? 2 : 3, false);
  const discretisation on = discretise(context, g.mesh, order, nodes, 1, order + 1);
  const piecewise f = {order, random_vector(4 * (int64_t)g.count)}, h = {order, random_vector(4 * (int64_t)g.count)};
  const double *const u = nodal_values(&g, &on, f), *const v = nodal_values(&g, &on, h);
  double sums[2][FORMS] = {{0}};
  int64_t interior = 0;
  flat_face face;
  for (int cell = 0; cell < g.count; cell++)
    for (int other = -6; other < cell; other++)
      if (find_face(&g, cell, other, &face)) add_face(&g, &face, f, h, sums[other < 0]), interior += other >= 0;
  if (order == 2) check_listing(&g, interior, kind->name);
  for (int outer = 0; outer <= all; outer++) {
    for (int form = 0; form < (all ? FORMS - outer : CONVECTION); form++) {
      const char *const coefficient = (form == PENALTY ? K_texts : b_texts)[g.dimension];
      weft_operator *const op =
          form == OWN_TERM ? own_operator(&on)
                           : face_operator(outer ? on.boundary : on.interior, (method)form, coefficient, penalty);
      tap_near(inner(on.length, v, applied(op, 0, u)), sums[outer][form], 1e-11, "%s, order %d on %s nodes: %s %s",
               kind->name, order, nodes == WEFT_GAUSS ? "Gauss" : "Lobatto", names[form],
               outer ? "on the boundary" : "inside");
    }
  }
  drop_all();
}

static void check_all(weft_context *context) {
  for (const grid_kind *kind = grid_kinds; kind < grid_kinds + GRID_KINDS; kind++) {
    const bool all = wants_kind(context, kind, false);
    if (wants_kind(context, kind, strcmp(kind->name, "hexahedra") == 0))
      check_grid(context, kind, 2, WEFT_LOBATTO, all);
    if (!all || picked_kind) continue;
    check_grid(context, kind, 0, WEFT_GAUSS, true);
    check_grid(context, kind, 3, WEFT_GAUSS, true);
  }
}

int main(int argc, char **argv) {
  picked_kind = argc > 1 ? argv[1] : NULL;
  tap_each_context(check_all);
  return tap_done();
}
