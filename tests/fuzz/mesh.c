// Whatever a reader accepts must serve for regions, spaces, faces, refinement and output.
#include "tests/fuzz/mesh.h"

#include "mesh/formats/read.h"

#include <inttypes.h>
#include <math.h>
#include <weft/faces.h>

// Larger meshes are only read, or the fuzzer would spend its time on arithmetic.
enum { MOST_NODES_USED = 1500, MOST_NODES_REFINED = 300, MOST_GROUPS_USED = 8 };

static void use_nodes(const weft_space *space, const weft_region *region) {
  int64_t count = 0;
  EXPECT(weft_space_get_nodes(space, region, &count, NULL, NULL) == WEFT_OK);
  double *const positions = calloc(3 * (size_t)count + 1, sizeof *positions);
  EXPECT(positions && weft_space_get_nodes(space, region, NULL, NULL, positions) == WEFT_OK);
  for (int64_t i = 0; i < 3 * count; i++) EXPECT(isfinite(positions[i]));
  free(positions);
}

static void use_region(weft_mesh *mesh, weft_space *space, weft_region_kind kind, const char *group) {
  weft_region *region = NULL;
  if (weft_region_create(mesh, kind, group, &region) != WEFT_OK) {
    EXPECT(group && is_plain(weft_last_error()));
    return;
  }
  int blocks = 0;
  EXPECT(weft_region_get_sizes(region, &blocks, NULL) == WEFT_OK);
  for (int b = 0; b < blocks; b++) {
    weft_restriction *restriction = NULL;
    weft_geometry *geometry = NULL;
    EXPECT(weft_space_create_block(space, region, b, 1, &restriction, NULL, group ? NULL : &geometry) == WEFT_OK);
    weft_release(restriction);
    weft_release(geometry);
  }
  use_nodes(space, region);
  weft_release(region);
}

static void use_mesh(weft_mesh *mesh, int order) {
  weft_space *space = NULL;
  EXPECT(weft_space_create(fallback_context(), mesh, WEFT_H1, order, 1, &space) == WEFT_OK);
  use_region(mesh, space, WEFT_CELLS, NULL);
  use_region(mesh, space, WEFT_BOUNDARY, NULL);
  use_region(mesh, space, WEFT_BOUNDARY, "a name that the error follows with all others");
  for (int g = 0; g < mesh->groups.count && g < MOST_GROUPS_USED; g++) {
    const weft_group *const group = &mesh->groups.at[g];
    char number[24];
    (void)snprintf(number, sizeof number, "%" PRId64, group->number);
    use_region(mesh, space, group->dimension == mesh->dimension ? WEFT_CELLS : WEFT_BOUNDARY,
               *group->name ? group->name : number);
  }
  weft_release(space);
}

// A move that leaves the nodes where they are turns no cell inside out.
static void use_move(weft_mesh *mesh) {
  double before = 0, after = 0;
  const int shape = weft_next_shape(mesh, 0);
  const weft_block *const block = &mesh->blocks[shape];
  double *const copy = calloc((size_t)block->count * block->nodes, 3 * sizeof *copy);
  EXPECT(copy && weft_mesh_get_cells(mesh, (weft_shape)shape, NULL, NULL, NULL, copy) == WEFT_OK);
  EXPECT(weft_mesh_get_worst_jacobian(mesh, &before, NULL) == WEFT_OK);
  EXPECT(weft_mesh_set_coordinates(mesh, (weft_shape)shape, copy) == WEFT_OK);
  EXPECT(weft_mesh_get_worst_jacobian(mesh, &after, NULL) == WEFT_OK);
  EXPECT(after == before || after == 0 || before <= 0 || weft_mesh_origin(mesh)->tangled > 0);
  use_mesh(mesh, 1);
  free(copy);
}

static void use_refined(weft_mesh *mesh) {
  weft_mesh *fine = NULL;
  weft_space *from = NULL, *to = NULL;
  weft_operator *transfer = NULL;
  EXPECT(weft_mesh_refine(mesh, &fine) == WEFT_OK);
  EXPECT(fine->cells == (mesh->cells << mesh->dimension) + 2 * mesh->blocks[WEFT_PYRAMID].count);
  EXPECT(fine->seams.count == mesh->seams.count << (mesh->dimension - 1));
  EXPECT(fine->boundary.count == mesh->boundary.count << (mesh->dimension - 1));
  use_move(fine);
  EXPECT(weft_space_create(fallback_context(), mesh, WEFT_H1, 1, 1, &from) == WEFT_OK);
  EXPECT(weft_space_create(fallback_context(), fine, WEFT_H1, 1, 1, &to) == WEFT_OK);
  EXPECT(weft_space_create_transfer(from, to, &transfer) == WEFT_OK);
  void *const handles[] = {transfer, to, from, fine};
  for (size_t h = 0; h < sizeof handles / sizeof *handles; h++) weft_release(handles[h]);
}

static void use_bodies(weft_mesh *mesh) {
  int64_t count = 0, touching[2];
  weft_mesh *flat = NULL;
  EXPECT(weft_mesh_get_bodies(mesh, &count, NULL) == WEFT_OK && count >= 1 && count <= mesh->cells);
  EXPECT(weft_mesh_find_contact(mesh, touching, NULL) == WEFT_OK && touching[0] <= touching[1] && touching[1] < count);
  if (succeeds(weft_mesh_flatten(mesh, &flat))) EXPECT(flat->cells == mesh->cells); // a folded sheet is refused
  weft_release(flat);
}

// Both lists of faces agree, and a constant has its value at a corner.
static void use_faces(weft_mesh *mesh) {
  int64_t listed = 0, count = 0, nodes = 0;
  weft_space *space = NULL;
  weft_faces *faces = NULL;
  if (!succeeds(weft_mesh_get_faces(mesh, &listed, NULL))) return;
  EXPECT(weft_space_create(fallback_context(), mesh, WEFT_L2, 0, 1, &space) == WEFT_OK);
  if (succeeds(weft_faces_create(space, NULL, (weft_rules){1, 1, 1}, &faces)))
    EXPECT(weft_faces_get_sizes(faces, NULL, &count) == WEFT_OK && count == listed);
  double ones[MOST_NODES_REFINED], value = 0;
  int holders = 0;
  EXPECT(weft_space_get_sizes(space, NULL, NULL, &nodes) == WEFT_OK && nodes <= MOST_NODES_REFINED);
  for (int64_t i = 0; i < nodes; i++) ones[i] = 1;
  EXPECT(weft_space_evaluate(space, weft_host_span(ones, nodes), 1, mesh->blocks[weft_next_shape(mesh, 0)].coordinates,
                             &value, NULL, &holders) == WEFT_OK);
  EXPECT(holders == 0 || fabs(value - 1) < 1e-12);
  weft_release(faces);
  weft_release(space);
}

static void use_vector_elements(weft_mesh *mesh, int order) {
  weft_space *curl = NULL, *div = NULL;
  weft_operator *derivative = NULL;
  if (succeeds(weft_space_create(fallback_context(), mesh, WEFT_HCURL, order, 1, &curl)) &&
      succeeds(weft_space_create(fallback_context(), mesh, WEFT_HDIV, order, 1, &div))) {
    use_region(mesh, curl, WEFT_CELLS, NULL);
    use_region(mesh, div, WEFT_BOUNDARY, NULL);
    if (mesh->dimension == 3) EXPECT(weft_space_create_derivative(curl, div, &derivative) == WEFT_OK);
  }
  void *const handles[] = {derivative, div, curl};
  for (size_t h = 0; h < sizeof handles / sizeof *handles; h++) weft_release(handles[h]);
}

void try_accepted(weft_mesh *mesh, size_t size) {
  int64_t nodes = 0;
  WEFT_EACH_SHAPE(shape, mesh) { nodes += (int64_t)mesh->blocks[shape].count * mesh->blocks[shape].nodes; }
  if (nodes > MOST_NODES_USED) return;
  double ratio = 0;
  EXPECT(weft_mesh_get_worst_jacobian(mesh, &ratio, NULL) == WEFT_OK && ratio >= -1 && ratio <= 1);
  use_mesh(mesh, 1 + (int)(size % 4));
  EXPECT(weft_mesh_write_vtu(mesh, "/dev/null", 0, NULL) == WEFT_OK);
  use_bodies(mesh);
  if (nodes > MOST_NODES_REFINED) return;
  use_refined(mesh);
  use_faces(mesh);
  use_vector_elements(mesh, 1 + (int)(size / 4 % 2));
}

void try_mesh(const uint8_t *data, size_t size) {
  char *const bytes = terminated_copy(data, size);
  weft_mesh *mesh = NULL;
  const weft_status status = weft_mesh_parse(bytes, size, size % 2 ? WEFT_ALLOW_TANGLED : 0, &mesh);
  free(bytes);
  if (status == WEFT_OK) try_accepted(mesh, size);
  else EXPECT((status == WEFT_ERROR_FILE || status == WEFT_ERROR_UNSUPPORTED) && !mesh && is_plain(weft_last_error()));
  weft_release(mesh);
}
