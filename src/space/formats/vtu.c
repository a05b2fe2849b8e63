// Writes VTK's XML format, with the arrays appended as raw bytes. Points are numbered as a space's nodes are, so each
// array streams out cell by cell.
#include "base/error.h"
#include "base/unicode.h"
#include "mesh/formats/node_order.h"
#include "mesh/jacobian.h"
#include "space/formats/output.h"
#include "space/piola.h"
#include "space/space.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const weft_mesh *mesh;
  int count;
  const weft_named_field *fields;
  weft_node_set nodes;
  weft_numbering points;
  int64_t cells, cell_points; // in the file, and the length of their connectivity
  bool has_notes;             // the file's cells and points do not tell how the mesh is connected
  weft_output output;
} writer;

// What is needed while one array of one block is written.
typedef struct {
  weft_sampler sampler;
  weft_derivatives centre, tangents;
  double *gathered, *owned;
  int *order;
  int32_t *connectivity;
} scratch;

static void clear_scratch(scratch *s) {
  weft_sampler_clear(&s->sampler);
  weft_derivatives_clear(&s->centre);
  weft_derivatives_clear(&s->tangents);
  free(s->gathered);
  free(s->owned);
  free(s->order);
  free(s->connectivity);
}

// What the file has for one of the mesh's cells.
typedef struct {
  int cells, points; // of each
  uint8_t type;
} written_cell;

static written_cell written_as(const writer *w, int shape) {
  static const uint8_t types[WEFT_CELL_SHAPES] = {
      [WEFT_SEGMENT] = 68,    [WEFT_TRIANGLE] = 69, [WEFT_QUADRILATERAL] = 70, [WEFT_TETRAHEDRON] = 71,
      [WEFT_HEXAHEDRON] = 72, [WEFT_PRISM] = 73,    [WEFT_PYRAMID] = 14};
  const bool halved = shape == WEFT_PYRAMID && w->nodes.order > 1;
  if (halved) shape = WEFT_TETRAHEDRON;
  return (written_cell){1 + halved, weft_lattice_size(shape, w->nodes.order, false), types[shape]};
}

// A NULL space stands for the points' coordinates.
static int written_width(const weft_space *space) {
  return !space || weft_space_width(space) == 2 ? 3 : weft_space_width(space);
}

static uint64_t point_bytes(const writer *w, const weft_space *space) {
  return sizeof(double) * (uint64_t)w->points.count * (uint64_t)written_width(space);
}

static void append_escaped(weft_text *xml, const char *name) {
  for (; *name; name++)
    if (strchr("&<>\"'", *name)) weft_text_append(xml, "&#%d;", *name);
    else weft_text_append(xml, "%c", *name);
}

static void declare_array(weft_text *xml, const char *type, const char *name, int width, uint64_t bytes,
                          uint64_t *offset) {
  weft_text_append(xml, "<DataArray type=\"%s\" Name=\"", type);
  append_escaped(xml, name);
  weft_text_append(xml, "\" NumberOfComponents=\"%d\" format=\"appended\" offset=\"%" PRIu64 "\"/>\n", width, *offset);
  *offset += sizeof bytes + bytes;
}

// Field data, which viewers pass over, lets Weft read the same mesh back. Its arrays come last.
static void declare_notes(const writer *w, weft_text *xml, uint64_t offset) {
  const char *const names[] = {"weft_vertices", "weft_seams", "weft_halved_pyramids"};
  const int64_t counts[] = {w->points.count, 8 * w->mesh->seams.count, 1};
  weft_text_append(xml, "<FieldData>\n");
  for (int n = 0; n < 3; n++) {
    if (counts[n] == 0) continue;
    weft_text_append(xml,
                     "<DataArray type=\"Int32\" Name=\"%s\" NumberOfTuples=\"%" PRId64
                     "\" format=\"appended\" offset=\"%" PRIu64 "\"/>\n",
                     names[n], counts[n], offset);
    offset += sizeof offset + sizeof(int32_t) * (uint64_t)counts[n];
  }
  weft_text_append(xml, "</FieldData>\n");
}

static weft_status write_header(writer *w) {
  const uint16_t one = 1;
  const uint64_t cells = (uint64_t)w->cells;
  uint64_t offset = 0;
  weft_text xml = {0};
  weft_text_append(&xml,
                   "<?xml version=\"1.0\"?>\n"
                   "<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" byte_order=\"%s\" header_type=\"UInt64\">\n"
                   "<UnstructuredGrid>\n<Piece NumberOfPoints=\"%d\" NumberOfCells=\"%" PRId64 "\">\n<Points>\n",
                   *(const uint8_t *)&one ? "LittleEndian" : "BigEndian", w->points.count, w->cells);
  declare_array(&xml, "Float64", "Points", 3, point_bytes(w, NULL), &offset);
  weft_text_append(&xml, "</Points>\n<Cells>\n");
  declare_array(&xml, "Int32", "connectivity", 1, sizeof(int32_t) * (uint64_t)w->cell_points, &offset);
  declare_array(&xml, "Int64", "offsets", 1, sizeof(int64_t) * cells, &offset);
  declare_array(&xml, "UInt8", "types", 1, cells, &offset);
  weft_text_append(&xml, "</Cells>\n<PointData");
  // Viewers show the active array at once.
  const int first_width = w->count > 0 ? written_width(w->fields[0].space) : 0;
  if (first_width == 1 || first_width == 3) {
    weft_text_append(&xml, " %s=\"", first_width == 1 ? "Scalars" : "Vectors");
    append_escaped(&xml, w->fields[0].name);
    weft_text_append(&xml, "\"");
  }
  weft_text_append(&xml, ">\n");
  for (const weft_named_field *field = w->fields; w->count > 0 && field < w->fields + w->count; field++)
    declare_array(&xml, "Float64", field->name, written_width(field->space), point_bytes(w, field->space), &offset);
  weft_text_append(&xml, "</PointData>\n</Piece>\n");
  if (w->has_notes) declare_notes(w, &xml, offset);
  weft_text_append(&xml, "</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_");
  weft_status status = weft_text_status(&xml);
  if (status == WEFT_OK) status = weft_output_write(&w->output, xml.data, xml.length);
  weft_text_clear(&xml);
  return status;
}

static weft_status start_array(writer *w, uint64_t bytes) {
  return weft_output_write(&w->output, &bytes, sizeof bytes);
}

// Takes a cell's reference values to space. With such a field, every cell has points of its own.
static void map_values(const weft_space *space, int shape, int32_t cell, const double *values, scratch *s) {
  const weft_mesh *const mesh = space->mesh;
  const ptrdiff_t held = weft_space_reference_width(space), written = written_width(space);
  weft_differentiate(&s->tangents, weft_cell_coordinates(mesh, shape, cell));
  for (int n = 0; n < s->sampler.count; n++) {
    const weft_jacobian jacobian = weft_jacobian_at(&s->tangents, n);
    const weft_piola_map map =
        weft_piola_map_at(space->unknowns.piola, mesh->dimension, mesh->space_dimension, &jacobian);
    double value[3];
    weft_piola_value(&map, values + n * held, value);
    memcpy(s->owned + n * written, value, (size_t)written * sizeof *value);
  }
}

static weft_status write_block_values(writer *w, int shape, const weft_space *space, const double *vector, scratch *s) {
  const weft_mesh *const mesh = w->mesh;
  const int width = space ? weft_space_reference_width(space) : mesh->space_dimension;
  const int64_t written = written_width(space);
  const bool is_mapped = space && space->unknowns.piola;
  if (is_mapped)
    WEFT_TRY(weft_derivatives_create((weft_sampling){shape, mesh->geometry, w->nodes, mesh->space_dimension, NULL, 0},
                                     &s->tangents));
  WEFT_TRY(weft_sampler_create((weft_sampling){shape, space ? space->nodes : mesh->geometry, w->nodes, width, NULL, 0},
                               &s->sampler));
  WEFT_TRY(WEFT_NEW(s->gathered, (int64_t)s->sampler.count * width));
  WEFT_TRY(WEFT_NEW(s->owned, s->sampler.count * written));
  for (int n = 0; n < s->sampler.count && !space; n++) s->owned[n * written + 2] = weft_mesh_origin(mesh)->height;
  WEFT_EACH_CELL(cell, mesh, shape) {
    const int32_t first = w->points.cell_first[cell], owned = w->points.cell_first[cell + 1] - first;
    if (owned == 0) continue;
    if (space) weft_space_gather(space, vector, shape, cell, s->gathered);
    const double *values = weft_sample(&s->sampler, space ? s->gathered : weft_cell_coordinates(mesh, shape, cell));
    const int32_t *const points = weft_numbering_nodes(&w->points, shape, cell);
    if (is_mapped) map_values(space, shape, cell, values, s);
    for (int n = 0; n < s->sampler.count && !is_mapped; n++, values += width)
      for (int c = 0; c < width && points[n] >= first; c++) s->owned[(points[n] - first) * written + c] = values[c];
    WEFT_TRY(weft_output_write(&w->output, s->owned, sizeof(double) * (size_t)(owned * written)));
  }
  return WEFT_OK;
}

static weft_status write_values(writer *w, const weft_named_field *field) {
  const weft_space *const space = field ? field->space : NULL;
  const double *vector = NULL;
  double *copy = NULL;
  weft_status status = start_array(w, point_bytes(w, space));
  if (status == WEFT_OK && space) status = weft_space_fetch(space, field->values, &vector, &copy);
  WEFT_EACH_SHAPE(shape, w->mesh) {
    scratch s = {0};
    if (status == WEFT_OK) status = write_block_values(w, shape, space, vector, &s);
    clear_scratch(&s);
  }
  free(copy);
  return status;
}

// Mirrored cells are turned the right way out, or VTK would give them a negative volume.
static weft_status write_block_connectivity(writer *w, int shape, scratch *s) {
  const weft_mesh *const mesh = w->mesh;
  const weft_lattice *const lattice = &w->points.lattice[shape];
  const bool has_sign = mesh->dimension > 1 && mesh->dimension == mesh->space_dimension;
  WEFT_TRY(weft_derivatives_at_centre(mesh, shape, &s->centre));
  const written_cell written = written_as(w, shape);
  const ptrdiff_t count = (ptrdiff_t)written.cells * written.points;
  WEFT_TRY(WEFT_NEW(s->order, 2 * count));
  WEFT_TRY(WEFT_NEW(s->connectivity, count));
  for (int mirrored = 0; mirrored < 2; mirrored++)
    if (written.cells == 2) WEFT_TRY(weft_list_pyramid_halves(lattice, mirrored, s->order + mirrored * count));
    else weft_list_nodes(WEFT_ORDER_VTK, lattice, mirrored && has_sign, s->order + mirrored * count);
  WEFT_EACH_CELL(cell, mesh, shape) {
    const int *const order =
        s->order + (weft_cell_is_mirrored(&s->centre, weft_cell_coordinates(mesh, shape, cell)) ? count : 0);
    const int32_t *const points = weft_numbering_nodes(&w->points, shape, cell);
    for (int n = 0; n < count; n++) s->connectivity[n] = points[order[n]];
    WEFT_TRY(weft_output_write(&w->output, s->connectivity, sizeof(int32_t) * (size_t)count));
  }
  return WEFT_OK;
}

static weft_status write_cells(writer *w) {
  const weft_mesh *const mesh = w->mesh;
  WEFT_TRY(start_array(w, sizeof(int32_t) * (uint64_t)w->cell_points));
  WEFT_EACH_SHAPE(shape, mesh) {
    scratch s = {0};
    const weft_status status = write_block_connectivity(w, shape, &s);
    clear_scratch(&s);
    WEFT_TRY(status);
  }
  int64_t end = 0;
  WEFT_TRY(start_array(w, sizeof end * (uint64_t)w->cells));
  WEFT_EACH_SHAPE(shape, mesh) {
    const written_cell written = written_as(w, shape);
    for (int64_t left = (int64_t)mesh->blocks[shape].count * written.cells; left > 0; left--) {
      end += written.points;
      WEFT_TRY(weft_output_write(&w->output, &end, sizeof end));
    }
  }
  WEFT_TRY(start_array(w, (uint64_t)w->cells));
  WEFT_EACH_SHAPE(shape, mesh) {
    const written_cell written = written_as(w, shape);
    for (int64_t left = (int64_t)mesh->blocks[shape].count * written.cells; left > 0; left--)
      WEFT_TRY(weft_output_write(&w->output, &written.type, 1));
  }
  return WEFT_OK;
}

// The vertex that each point is, or -1.
static weft_status write_vertices(writer *w) {
  const size_t bytes = sizeof(int32_t) * (size_t)w->points.count;
  int32_t *vertices = NULL;
  WEFT_TRY(start_array(w, bytes));
  WEFT_TRY(WEFT_NEW(vertices, w->points.count));
  memset(vertices, -1, bytes);
  WEFT_EACH_SHAPE(shape, w->mesh) {
    WEFT_EACH_CELL(cell, w->mesh, shape) {
      const int32_t *const points = weft_numbering_nodes(&w->points, shape, cell);
      for (int c = 0; c < weft_cells[shape].corners; c++)
        vertices[points[weft_lattice_corner(&w->points.lattice[shape], c)]] =
            weft_cell_entities(w->mesh, shape, cell)[c];
    }
  }
  const weft_status status = weft_output_write(&w->output, vertices, bytes);
  free(vertices);
  return status;
}

// After the vertices come four pairs of them for each seam, padded with -1, and the number of halved pyramids, which
// are the last cells.
static weft_status write_notes(writer *w) {
  const weft_mesh *const mesh = w->mesh;
  const int32_t halved = (int32_t)(w->cells - mesh->cells);
  int32_t pairs[4][2];
  WEFT_TRY(write_vertices(w));
  if (mesh->seams.count > 0) WEFT_TRY(start_array(w, sizeof pairs * (uint64_t)mesh->seams.count));
  for (int64_t s = 0; s < mesh->seams.count; s++) {
    memset(pairs, -1, sizeof pairs);
    for (int side = 0; side < 2; side++) {
      const weft_element face = mesh->seams.at[s].face[side];
      const weft_part part = weft_seam_part(&mesh->seams.at[s], side);
      for (int c = 0; c < weft_cells[part.shape].corners; c++)
        pairs[c][side] = weft_cell_entities(mesh, face.shape, face.cell)[part.corner[c]];
    }
    WEFT_TRY(weft_output_write(&w->output, pairs, sizeof pairs));
  }
  WEFT_TRY(start_array(w, sizeof halved));
  return weft_output_write(&w->output, &halved, sizeof halved);
}

static weft_status write_file(writer *w, const char *path) {
  static const char footer[] = "\n</AppendedData>\n</VTKFile>\n";
  bool continuous = true;
  for (int f = 0; f < w->count; f++) {
    const weft_space *const space = w->fields[f].space;
    if (space->nodes.order > w->nodes.order) w->nodes.order = space->nodes.order;
    if (space->continuity != WEFT_H1) continuous = false;
  }
  WEFT_TRY(weft_numbering_create(w->mesh, w->nodes.order, continuous ? WEFT_CUT_OPEN : WEFT_APART, 1, &w->points));
  WEFT_EACH_SHAPE(shape, w->mesh) {
    const int64_t cells = (int64_t)w->mesh->blocks[shape].count * written_as(w, shape).cells;
    w->cells += cells;
    w->cell_points += cells * written_as(w, shape).points;
  }
  w->has_notes = !continuous || w->mesh->seams.count > 0 || w->cells > w->mesh->cells;
  WEFT_TRY(weft_output_open(path, &w->output));
  WEFT_TRY(write_header(w));
  WEFT_TRY(write_values(w, NULL));
  WEFT_TRY(write_cells(w));
  for (int f = 0; f < w->count; f++) WEFT_TRY(write_values(w, &w->fields[f]));
  if (w->has_notes) WEFT_TRY(write_notes(w));
  return weft_output_write(&w->output, footer, sizeof footer - 1);
}

weft_status weft_mesh_write_vtu(const weft_mesh *mesh, const char *path, int count, const weft_named_field *fields) {
  WEFT_REQUIRE_GIVEN(mesh);
  WEFT_REQUIRE_GIVEN(path);
  WEFT_REQUIRE(count == 0 || (count > 0 && fields), "%s: %d fields are not given", __func__, count);
  for (int f = 0; f < count; f++) {
    const char *const name = fields[f].name;
    // XML has no way to write the others.
    const weft_status printable = name && *name ? weft_check_printable(name) : WEFT_ERROR_ARGUMENT;
    if (printable == WEFT_ERROR_MEMORY)
      return WEFT_FAIL(printable, "out of memory for reading the name of field %d", f);
    WEFT_REQUIRE(printable == WEFT_OK, "field %d needs a name, in UTF-8 and without control characters", f);
    for (int earlier = 0; earlier < f; earlier++)
      WEFT_REQUIRE(strcmp(name, fields[earlier].name) != 0, "two fields are named %s", name);
    WEFT_REQUIRE(fields[f].space && fields[f].space->mesh == mesh, "the field %s has no space on this mesh", name);
    WEFT_TRY(weft_space_check_vector(fields[f].space, fields[f].values, name));
  }
  writer w = {.mesh = mesh, .count = count, .fields = fields, .nodes = {mesh->geometry.order, WEFT_UNIFORM}};
  const weft_status status = weft_output_close(&w.output, write_file(&w, path));
  weft_numbering_clear(&w.points);
  return status;
}
