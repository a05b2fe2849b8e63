// Reads MFEM mesh v1.0. Elements have no tags there, so messages count them from 0, cells and boundary apart.
#include "mesh/formats/mfem.h"
#include "base/error.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void read_header(weft_scanner *in) {
  static const char *const refused[][2] = {{"NURBS", "NURBS meshes are"},
                                           {"NC mesh", "meshes with hanging nodes are"},
                                           {"mesh v1.1", "meshes with hanging nodes are"},
                                           {"mesh v1.2", "parts of parallel meshes are"},
                                           {"INLINE", "inline meshes are"}};
  weft_scanner ahead = *in;
  size_t length = 0;
  const char *const line = weft_scan_line(&ahead, &length);
  const weft_short_text header = weft_excerpt(line, length);
  if (strcmp(header.text, "MFEM mesh v1.0") == 0) {
    *in = ahead;
    return;
  }
  const char *what = "this format is";
  for (size_t r = sizeof refused / sizeof *refused; r-- > 0;)
    if (strstr(header.text, refused[r][0])) what = refused[r][1];
  weft_scan_fail(in, WEFT_ERROR_UNSUPPORTED, "'%s': %s not supported; Weft reads MFEM mesh v1.0", header.text, what);
}

static void read_element(weft_scanner *in, int64_t index, int dimension, weft_mfem_elements *elements) {
  static const int shapes[] = {WEFT_POINT,       WEFT_SEGMENT,    WEFT_TRIANGLE, WEFT_QUADRILATERAL,
                               WEFT_TETRAHEDRON, WEFT_HEXAHEDRON, WEFT_PRISM};
  weft_mfem_element element = {.index = index, .attribute = weft_scan_integer(in, 0, "an element's attribute")};
  const int64_t type = weft_scan_integer(in, 0, "an element's geometry type");
  if (type < 0 || type >= WEFT_PART_SHAPES) {
    weft_scan_fail(in, WEFT_ERROR_UNSUPPORTED, "geometry type %" PRId64 " is %s", type,
                   type == 7 ? "a pyramid, and pyramids are not supported" : "not supported");
    return;
  }
  element.shape = shapes[type];
  const weft_cell *const cell = &weft_cells[element.shape];
  if (cell->dimension != dimension)
    weft_scan_fail(in, WEFT_ERROR_FILE, "element %" PRId64 " is a %s, but must have dimension %d", index, cell->name,
                   dimension);
  for (int c = 0; c < cell->corners; c++) {
    const int64_t vertex = weft_scan_integer(in, 0, "an element's vertex");
    if (vertex < 0 || vertex >= WEFT_MAX_VERTICES)
      weft_scan_fail(in, WEFT_ERROR_FILE, "element %" PRId64 " has the impossible vertex %" PRId64, index, vertex);
    element.vertices[c] = (int32_t)vertex;
  }
  if (in->status == WEFT_OK) weft_scan_check(in, WEFT_APPEND(*elements, element));
}

static void read_elements(weft_scanner *in, const char *section, int dimension, weft_mfem_elements *elements) {
  weft_scan_expect(in, section);
  const int64_t count = weft_scan_count(in, 0, "elements");
  for (int64_t index = 0; index < count && in->status == WEFT_OK; index++) read_element(in, index, dimension, elements);
}

static weft_status check_vertices(const weft_mfem_elements *elements, int dimension, int64_t count) {
  for (int64_t e = 0; e < elements->count; e++) {
    const weft_mfem_element *const element = &elements->at[e];
    const weft_cell *const cell = &weft_cells[element->shape];
    for (int c = 0; c < cell->corners; c++)
      if (element->vertices[c] >= count)
        return WEFT_FAIL(WEFT_ERROR_FILE, "%selement %" PRId64 " has vertex %d, but the file has only %" PRId64,
                         cell->dimension < dimension ? "boundary " : "", element->index, element->vertices[c], count);
  }
  return WEFT_OK;
}

static void read_vertices(weft_scanner *in, int dimension, int64_t count, weft_draft *draft) {
  const int width = weft_scan_mfem_dimension(in, dimension, "the dimension of space");
  for (int64_t v = 0; v < count && in->status == WEFT_OK; v++) {
    weft_position position = {{0}};
    for (int d = 0; d < width; d++) position.x[d] = weft_scan_coordinate(in);
    weft_scan_check(in, weft_draft_add_position(draft, position));
  }
}

static weft_status add_straight(weft_draft *draft, const weft_mfem_element *element) {
  const weft_cell *const cell = &weft_cells[element->shape];
  int32_t *nodes = NULL;
  WEFT_TRY(weft_draft_add_element(draft, element->index, element->shape, 1, &nodes));
  // A square's corners go round it, and its lattice goes row by row.
  const bool squares = !cell->simplex && cell->dimension > 1;
  for (int c = 0; c < cell->corners; c++) nodes[squares && (c & 2) ? c ^ 1 : c] = element->vertices[c];
  return weft_draft_group_latest(draft, 1, element->attribute);
}

void weft_read_mfem(weft_scanner *scanner, weft_draft *draft) {
  weft_mfem_elements elements = {0};
  read_header(scanner);
  weft_scan_expect(scanner, "dimension");
  const int dimension = weft_scan_mfem_dimension(scanner, 1, "the dimension");
  read_elements(scanner, "elements", dimension, &elements);
  const int64_t cells = elements.count;
  if (cells == 0) weft_scan_fail(scanner, WEFT_ERROR_FILE, "the mesh has no elements");
  read_elements(scanner, "boundary", dimension - 1, &elements);
  if (weft_scan_accept(scanner, "vertex_parents"))
    weft_scan_fail(scanner, WEFT_ERROR_UNSUPPORTED, "meshes with hanging nodes are not supported");
  weft_scan_expect(scanner, "vertices");
  const int64_t vertices = weft_scan_count(scanner, 0, "vertices");
  if (scanner->status == WEFT_OK) weft_scan_check(scanner, check_vertices(&elements, dimension, vertices));
  const bool curved = weft_scan_accept(scanner, "nodes");
  if (curved) weft_read_mfem_nodes(scanner, &elements, cells, vertices, draft);
  else read_vertices(scanner, dimension, vertices, draft);
  for (int64_t e = curved ? cells : 0; e < elements.count && scanner->status == WEFT_OK; e++)
    weft_scan_check(scanner, add_straight(draft, &elements.at[e]));
  weft_scan_accept(scanner, "mfem_mesh_end");
  if (scanner->status == WEFT_OK && !weft_scan_finished(scanner))
    weft_scan_fail(scanner, WEFT_ERROR_FILE, "expected the file to end, but found '%s'",
                   weft_scan_word(scanner, "").text);
  free(elements.at);
}
