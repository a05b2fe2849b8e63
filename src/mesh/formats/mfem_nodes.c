// The geometry of a curved MFEM mesh is a vector of its H1 space: vertices, edges, faces, then interiors. Edges and
// faces come as they first appear. An edge runs from its lower vertex, and a face lies as its first cell has it.
// A vector of an L2 space has each cell's nodes in turn.
#include "base/error.h"
#include "mesh/formats/mfem.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SOLID_ORDER = 10 };

typedef struct {
  int64_t first; // among the nodes of its dimension
  int32_t vertices[4];
} shared_part;

typedef struct {
  weft_draft *draft;
  int dimension, order;
  bool legacy; // one of the collections Linear, Quadratic and Cubic
  bool discontinuous;
  weft_family family; // of the file's nodes
  bool bergot;        // pyramids have Weft's kind of nodes, and not one more inside at order 2
  int64_t first[5];   // the first node inside parts of each dimension, and the end
  int32_t *used;
  weft_table table;
  WEFT_ARRAY(shared_part) parts;
  weft_lattice lattice[WEFT_CELL_SHAPES];
  double *conversion[WEFT_CELL_SHAPES]; // [Weft's node][MFEM's node], where they differ
} curved;

int weft_scan_mfem_dimension(weft_scanner *in, int lowest, const char *what) {
  const int64_t dimension = weft_scan_integer(in, 0, what);
  if (dimension >= lowest && dimension <= 3) return (int)dimension;
  weft_scan_fail(in, WEFT_ERROR_FILE, "%s is %" PRId64 ", and must be from %d to 3", what, dimension, lowest);
  return lowest;
}

typedef struct {
  const char *prefix; // before the dimension
  weft_family family;
} collection;

static void read_collection(weft_scanner *in, curved *mesh) {
  static const collection collections[] = {{"H1_", WEFT_LOBATTO},
                                           {"H1@U_", WEFT_UNIFORM},
                                           {"L2_", WEFT_GAUSS},
                                           {"L2_T1_", WEFT_LOBATTO},
                                           {"L2_T4_", WEFT_UNIFORM}};
  static const char *const uniform[] = {"Linear", "Quadratic", "Cubic"};
  weft_scan_expect(in, "FiniteElementSpace");
  weft_scan_expect(in, "FiniteElementCollection:");
  const weft_short_text word = weft_scan_word(in, "the name of a collection");
  const char *const name = word.text;
  for (int order = 1; order <= 3; order++)
    if (strcmp(name, uniform[order - 1]) == 0) mesh->order = order;
  mesh->legacy = mesh->order > 0;
  if (mesh->legacy) return;
  const char *rest = "";
  for (const collection *c = collections; c < collections + sizeof collections / sizeof *c; c++) {
    const size_t length = strlen(c->prefix);
    if (strncmp(name, c->prefix, length) != 0 || name[length] < '1' || name[length] > '3') continue;
    rest = name + length + 1;
    mesh->family = c->family;
  }
  char *end = NULL;
  const long order = strncmp(rest, "D_P", 3) == 0 ? strtol(rest + 3, &end, 10) : 0;
  const int highest = mesh->dimension == 3 ? MAX_SOLID_ORDER : WEFT_MAX_GEOMETRIC_ORDER;
  mesh->discontinuous = name[0] == 'L';
  mesh->bergot = end && strcmp(end, "_Pyr0") == 0;
  if (order < 1 || (*end != '\0' && !mesh->bergot))
    weft_scan_fail(
        in, WEFT_ERROR_UNSUPPORTED,
        "nodes of the collection %s are not supported, only H1 and L2 nodes of Gauss, Gauss-Lobatto or uniform points",
        name);
  else if (order > highest)
    weft_scan_fail(in, WEFT_ERROR_UNSUPPORTED, "geometric order %ld is above the limit of %d", order, highest);
  else mesh->order = (int)order;
  if (mesh->family != WEFT_UNIFORM) mesh->draft->family = WEFT_LOBATTO;
}

// MFEM drops the vertices that no element has before it reads the nodes.
static weft_status drop_unused_vertices(curved *mesh, weft_mfem_elements *elements, int64_t vertices) {
  WEFT_TRY(WEFT_NEW(mesh->used, vertices));
  for (int64_t e = 0; e < elements->count; e++)
    for (int c = 0; c < weft_cells[elements->at[e].shape].corners; c++) mesh->used[elements->at[e].vertices[c]] = 1;
  for (int64_t v = 0; v < vertices; v++)
    if (mesh->used[v]) mesh->used[v] = (int32_t)mesh->first[1]++;
  for (int64_t e = 0; e < elements->count; e++)
    for (int c = 0; c < weft_cells[elements->at[e].shape].corners; c++)
      elements->at[e].vertices[c] = mesh->used[elements->at[e].vertices[c]];
  return WEFT_OK;
}

// A cell's nodes that are its alone.
static int count_inside(const curved *mesh, int shape) {
  return weft_lattice_size(shape, mesh->order, !mesh->discontinuous) +
         (shape == WEFT_PYRAMID && mesh->order == 2 && !mesh->bergot);
}

static weft_status count_nodes(curved *mesh, const weft_mfem_element *cells, int64_t count) {
  int64_t inside[4] = {0};
  WEFT_TRY(weft_table_create(4, 8 * count, &mesh->table));
  for (const weft_mfem_element *cell = cells; cell < cells + count; cell++) {
    const weft_cell *const reference = &weft_cells[cell->shape];
    if (cell->shape == WEFT_PYRAMID && (mesh->discontinuous || mesh->order > (mesh->legacy ? 1 : 2)))
      return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED,
                       "element %" PRId64 " is a pyramid, whose nodes in an MFEM file must be H1 and of order 1 or 2",
                       cell->index);
    for (int p = reference->corners; p < reference->parts - 1 && !mesh->discontinuous; p++) {
      const weft_part *const part = &reference->part[p];
      int32_t number = 0;
      WEFT_TRY(weft_table_add(&mesh->table, part, cell->vertices, &number));
      if (number < mesh->parts.count) continue;
      const weft_cell *const own = &weft_cells[part->shape];
      const weft_part lying = own->dimension == 1 ? weft_part_orient(*part, cell->vertices) : *part;
      shared_part shared = {.first = inside[own->dimension]};
      for (int c = 0; c < own->corners; c++) shared.vertices[c] = cell->vertices[lying.corner[c]];
      WEFT_TRY(WEFT_APPEND(mesh->parts, shared));
      inside[own->dimension] += weft_lattice_size(part->shape, mesh->order, true);
    }
    inside[mesh->dimension] += count_inside(mesh, cell->shape);
  }
  for (int d = 1; d <= 3; d++) mesh->first[d + 1] = mesh->first[d] + inside[d];
  return WEFT_OK;
}

static void read_positions(weft_scanner *in, const curved *mesh) {
  weft_draft *const draft = mesh->draft;
  weft_scan_expect(in, "VDim:");
  const int width = weft_scan_mfem_dimension(in, mesh->dimension, "VDim");
  weft_scan_expect(in, "Ordering:");
  const int64_t ordering = weft_scan_integer(in, 0, "the ordering");
  if (ordering != 0 && ordering != 1) weft_scan_fail(in, WEFT_ERROR_FILE, "the ordering must be 0 or 1");
  const int together = ordering == 1 ? width : 1;
  for (int64_t n = 0; n < mesh->first[4] && in->status == WEFT_OK; n++) {
    weft_position position = {{0}};
    for (int d = 0; d < together; d++) position.x[d] = weft_scan_coordinate(in);
    weft_scan_check(in, weft_draft_add_position(draft, position));
  }
  for (int d = together; d < width; d++)
    for (int64_t n = 0; n < draft->positions.count; n++) draft->positions.at[n].x[d] = weft_scan_coordinate(in);
}

// Gauss-Jordan elimination with partial pivoting, which ruins the matrix. The inverse starts as zeros.
static void invert(ptrdiff_t n, double *matrix, double *inverse) {
  for (ptrdiff_t i = 0; i < n; i++) inverse[i * n + i] = 1;
  double *const both[] = {matrix, inverse};
  for (ptrdiff_t column = 0; column < n; column++) {
    ptrdiff_t pivot = column;
    for (ptrdiff_t row = column; row < n; row++)
      if (fabs(matrix[row * n + column]) > fabs(matrix[pivot * n + column])) pivot = row;
    const double scale = 1 / matrix[pivot * n + column];
    for (int m = 0; m < 2; m++)
      for (ptrdiff_t j = 0; j < n; j++) {
        const double scaled = scale * both[m][pivot * n + j];
        both[m][pivot * n + j] = both[m][column * n + j];
        both[m][column * n + j] = scaled;
      }
    for (ptrdiff_t row = 0; row < n; row++) {
      const double factor = row == column ? 0 : matrix[row * n + column];
      for (int m = 0; m < 2; m++)
        for (ptrdiff_t j = 0; j < n; j++) both[m][row * n + j] -= factor * both[m][column * n + j];
    }
  }
}

// Inside a simplex, MFEM takes a point of the line for each barycentric index and scales them to a sum of 1.
static void place_nodes(const weft_lattice *lattice, const double *line, double *points) {
  const weft_cell *const cell = &weft_cells[lattice->shape];
  for (int n = 0; n < lattice->count; n++) {
    const int *const point = lattice->point[n];
    int left = lattice->order;
    double sum = 0;
    for (int d = 0; d < cell->simplex; d++) {
      left -= point[d];
      sum += line[point[d]];
    }
    sum += line[left];
    for (int d = 0; d < cell->dimension; d++) *points++ = line[point[d]] / (d < cell->simplex ? sum : 1);
  }
}

static weft_status prepare_shape(curved *mesh, int shape) {
  const weft_lattice *const lattice = &mesh->lattice[shape];
  if (lattice->count > 0) return WEFT_OK;
  WEFT_TRY(weft_lattice_create(shape, mesh->order, &mesh->lattice[shape]));
  // Up to order 3, symmetry leaves no choice of nodes.
  if (mesh->family == WEFT_UNIFORM ||
      (mesh->family == WEFT_LOBATTO && (!weft_cells[shape].simplex || mesh->order <= 3)))
    return WEFT_OK;
  const int64_t count = lattice->count;
  double line[WEFT_MAX_GEOMETRIC_ORDER + 1], *points = NULL;
  int points_on_line = 0;
  WEFT_TRY(weft_shape_nodes(WEFT_SEGMENT, mesh->order, mesh->family, &points_on_line, line));
  WEFT_TRY(WEFT_NEW(mesh->conversion[shape], count * count));
  WEFT_TRY(WEFT_NEW(points, count * (3 + count)));
  double *const values = points + 3 * count;
  place_nodes(lattice, line, points);
  const weft_status status =
      weft_shape_tabulate((weft_shape)shape, mesh->order, WEFT_LOBATTO, lattice->count, points, values, NULL);
  if (status == WEFT_OK) invert(count, values, mesh->conversion[shape]);
  free(points);
  return status;
}

// Gives the cell new positions at Weft's nodes, except at H1 corners, which tie it to its neighbours.
static weft_status convert(curved *mesh, int shape, int32_t *nodes) {
  const weft_lattice *const lattice = &mesh->lattice[shape];
  weft_draft *const draft = mesh->draft;
  const int32_t first = (int32_t)draft->positions.count;
  for (ptrdiff_t n = 0; n < lattice->count; n++) {
    weft_position position;
    weft_draft_combine(draft, lattice->count, nodes, mesh->conversion[shape] + n * lattice->count, &position);
    WEFT_TRY(weft_draft_add_position(draft, position));
  }
  int32_t corners[WEFT_MAX_CORNERS] = {0};
  weft_draft_corners(draft, &draft->elements.at[draft->elements.count - 1], corners);
  for (int n = 0; n < lattice->count; n++) nodes[n] = first + n;
  for (int c = 0; c < weft_cells[shape].corners && !mesh->discontinuous; c++)
    nodes[weft_lattice_corner(lattice, c)] = corners[c];
  return WEFT_OK;
}

static weft_status list_h1_nodes(const curved *mesh, const weft_mfem_element *cell, int64_t first_inside,
                                 int32_t *nodes) {
  const weft_cell *const reference = &weft_cells[cell->shape];
  const weft_lattice *const lattice = &mesh->lattice[cell->shape];
  for (int c = 0; c < reference->corners; c++) nodes[weft_lattice_corner(lattice, c)] = cell->vertices[c];
  for (int p = reference->corners; p < reference->parts - 1; p++) {
    weft_part part = reference->part[p];
    const shared_part *const shared = &mesh->parts.at[weft_table_find(&mesh->table, &part, cell->vertices)];
    const int turn = weft_part_match(&part, cell->vertices, shared->vertices);
    if (turn < 0)
      return WEFT_FAIL(WEFT_ERROR_FILE, "element %lld is tangled: a face is twisted", (long long)cell->index);
    part = weft_part_turn(part, turn);
    const int64_t first = mesh->first[weft_cells[part.shape].dimension] + shared->first;
    for (int n = weft_lattice_list(lattice, part, true); n-- > 0;) nodes[lattice->listed[n]] = (int32_t)(first + n);
  }
  // The collection Cubic goes round each layer inside a hexahedron.
  const int inside = weft_lattice_list(lattice, reference->part[reference->parts - 1], true);
  const bool round = mesh->legacy && cell->shape == WEFT_HEXAHEDRON;
  for (int n = 0; n < inside; n++) nodes[lattice->listed[round && (n & 2) ? n ^ 1 : n]] = (int32_t)(first_inside + n);
  return WEFT_OK;
}

static weft_status add_cell(curved *mesh, const weft_mfem_element *cell, int64_t *next_inside) {
  int32_t *nodes = NULL;
  WEFT_TRY(prepare_shape(mesh, cell->shape));
  WEFT_TRY(weft_draft_add_element(mesh->draft, cell->index, cell->shape, mesh->order, &nodes));
  if (!mesh->discontinuous) WEFT_TRY(list_h1_nodes(mesh, cell, *next_inside, nodes));
  else
    for (int n = 0; n < mesh->lattice[cell->shape].count; n++) nodes[n] = (int32_t)(*next_inside + n);
  *next_inside += count_inside(mesh, cell->shape);
  if (mesh->conversion[cell->shape]) WEFT_TRY(convert(mesh, cell->shape, nodes));
  return weft_draft_group_latest(mesh->draft, 1, cell->attribute);
}

void weft_read_mfem_nodes(weft_scanner *in, weft_mfem_elements *elements, int64_t cells, int64_t vertices,
                          weft_draft *draft) {
  curved mesh = {.draft = draft, .dimension = weft_cells[elements->at[0].shape].dimension, .family = WEFT_UNIFORM};
  read_collection(in, &mesh);
  if (in->status == WEFT_OK && !mesh.discontinuous)
    weft_scan_check(in, drop_unused_vertices(&mesh, elements, vertices));
  if (in->status == WEFT_OK) weft_scan_check(in, count_nodes(&mesh, elements->at, cells));
  read_positions(in, &mesh);
  int64_t next_inside = mesh.first[mesh.dimension];
  for (int64_t c = 0; c < cells && in->status == WEFT_OK; c++)
    weft_scan_check(in, add_cell(&mesh, &elements->at[c], &next_inside));
  if (in->status == WEFT_OK && mesh.discontinuous) weft_scan_check(in, weft_cut_mfem_open(draft, elements, vertices));
  free(mesh.used);
  free(mesh.parts.at);
  weft_table_clear(&mesh.table);
  for (int shape = 0; shape < WEFT_CELL_SHAPES; shape++) {
    weft_lattice_clear(&mesh.lattice[shape]);
    free(mesh.conversion[shape]);
  }
}
