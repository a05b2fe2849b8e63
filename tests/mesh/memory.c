// Fails each allocation in turn, from reading a mesh to writing it. The linker sends the library's calls here.
#include "tests/mesh/support.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker chooses these names
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *memory, size_t size);

static long countdown = -1; // allocations before the one that fails

static bool fails(void) { return countdown >= 0 && countdown-- == 0; }
void *__wrap_calloc(size_t count, size_t size) { return fails() ? NULL : __real_calloc(count, size); }
void *__wrap_realloc(void *memory, size_t size) { return fails() ? NULL : __real_realloc(memory, size); }
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

typedef struct {
  weft_mesh *mesh, *fine;
  weft_space *coarse, *space, *slopes;
  weft_region *cells, *faces;
  weft_restriction *restriction;
  weft_basis *basis;
  weft_geometry *geometry;
  weft_operator *transfer;
} handles;

#define STEP(call)                                                                                                     \
  do {                                                                                                                 \
    const weft_status status = (call);                                                                                 \
    if (status != WEFT_OK) return status;                                                                              \
  } while (0)

static weft_status work(const char *input, const char *output, handles *h) {
  static double values[3000], gradient[3000];
  int width = 0;
  const weft_cell_list segment = {WEFT_SEGMENT, 1, (int64_t[]){0, 1}, (double[]){0, 1}};
  const weft_part_list end = {0, 1, "end", 1, &(weft_cell_part){0, 0x2}};
  STEP(weft_mesh_create(&(weft_mesh_arrays){1, 1, WEFT_UNIFORM, 1, &segment, 1, &end, NULL}, &h->mesh));
  weft_release(h->mesh);
  STEP(weft_mesh_read(input, &h->mesh));
  STEP(weft_mesh_get_sizes(h->mesh, NULL, &width, NULL, NULL, NULL, NULL));
  STEP(weft_mesh_get_worst_jacobian(h->mesh, NULL, NULL));
  STEP(weft_mesh_refine(h->mesh, &h->fine));
  STEP(weft_space_create(plain_context(), h->mesh, WEFT_H1, 1, 1, &h->coarse));
  STEP(weft_space_create(plain_context(), h->fine, WEFT_H1, 1, 1, &h->space));
  STEP(weft_space_create(plain_context(), h->fine, WEFT_L2, 0, width, &h->slopes));
  STEP(weft_region_create(h->fine, WEFT_CELLS, NULL, &h->cells));
  STEP(weft_region_create(h->fine, WEFT_BOUNDARY, NULL, &h->faces));
  STEP(weft_space_create_block(h->space, h->faces, 0, 2, &h->restriction, &h->basis, &h->geometry));
  STEP(weft_space_get_nodes(h->space, h->faces, NULL, NULL, values));
  STEP(weft_space_create_transfer(h->coarse, h->space, &h->transfer));
  const weft_named_field field = {"u", h->space, weft_device_span(values, count_nodes(h->space))};
  STEP(weft_space_interpolate_gradient(h->space, field.values, h->slopes,
                                       weft_host_span(gradient, width * count_nodes(h->slopes))));
  return weft_mesh_write_vtu(h->fine, output, 1, &field);
}

static void test_file(const char *name) {
  const path input = sample_path(name), output = scratch_path("u.vtu");
  long wrong = 0, turn = 0;
  for (bool failed = true; failed; turn++) {
    handles h = {0};
    countdown = turn;
    const weft_status status = work(input.text, output.text, &h);
    failed = countdown < 0;
    countdown = -1;
    const bool written = unlink(output.text) == 0;
    if (failed ? status != WEFT_ERROR_MEMORY || !strstr(weft_last_error(), "memory") || written : status != WEFT_OK) {
      tap_note("allocation %ld: status %d: %s", turn, (int)status, weft_last_error());
      wrong++;
    }
    void *const all[] = {h.mesh,  h.fine,        h.coarse, h.space,    h.slopes,  h.cells,
                         h.faces, h.restriction, h.basis,  h.geometry, h.transfer};
    for (int n = 0; n < COUNT(all); n++) weft_release(all[n]);
  }
  tap_ok(wrong == 0 && turn > 100, "%s: each of %ld allocations may fail", name, turn - 1);
}

int main(void) {
  plain_context();
  test_file("plane-v22.msh");
  test_file("solid-order2-incomplete.msh");
  test_file("plane-order5.mesh");
  return tap_done();
}
