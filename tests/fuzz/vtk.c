// The libFuzzer target for VTK's legacy and XML files, and for a caller's lists of VTK's cells.
#include "tests/fuzz/mesh.h"

enum { MOST_POINTS = 64, MOST_LISTS = 8, MOST_INDICES = 128 };

// After the word "lists" come the number of points and their coordinates. Then each list has its type, points, count,
// group and indices. Odd groups get a name.
static void try_lists(char *text, size_t size) {
  double coordinates[3 * MOST_POINTS];
  int64_t indices[MOST_LISTS][MOST_INDICES];
  weft_vtk_list lists[MOST_LISTS];
  weft_mesh *mesh = NULL;
  int count = 0;
  const int64_t points = strtoll(text, &text, 10) % (MOST_POINTS + 1);
  for (int64_t i = 0; i < 3 * points; i++) coordinates[i] = strtod(text, &text);
  for (; count < MOST_LISTS && text[strspn(text, " \n")]; count++) {
    weft_vtk_list *const list = &lists[count];
    list->type = (int)strtoll(text, &text, 10);
    list->points = (int)(strtoll(text, &text, 10) % 32);
    list->count = strtoll(text, &text, 10) % 5;
    list->group = strtoll(text, &text, 10);
    list->name = list->group % 2 == 1 ? "odd" : NULL;
    list->indices = indices[count];
    for (int64_t i = 0; i < list->count * list->points; i++) indices[count][i] = strtoll(text, &text, 10);
  }
  if (succeeds(weft_mesh_create_from_vtk(points, coordinates, count, lists, size % 2 ? WEFT_ALLOW_TANGLED : 0, &mesh)))
    try_accepted(mesh, size);
  weft_release(mesh);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *const text = terminated_copy(data, size);
  if (strncmp(text, "lists", 5) == 0) try_lists(text + 5, size);
  else if (memmem(data, size, "<VTKFile", 8) || memmem(data, size, "# vtk", 5)) try_mesh(data, size);
  free(text);
  return 0;
}
