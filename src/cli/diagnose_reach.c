// Options that reach nothing: an empty group, a boundary that is not there, a condition that others replace.
#include "diagnose.h"

#include "report.h"
#include <stdlib.h>

static weft_status check_group(const char *option, weft_mesh *mesh, weft_region_kind kind, const char *tag) {
  weft_region *region = NULL;
  int64_t elements = 0;
  TRY(blame(option, weft_region_create(mesh, kind, tag, &region)));
  const weft_status status = weft_region_get_sizes(region, NULL, &elements);
  weft_release(region);
  if (status || elements) return status;
  if (tag) return FAIL(WEFT_ERROR_ARGUMENT, "--%s reaches nothing: the group '%s' is empty", option, tag);
  return FAIL(WEFT_ERROR_ARGUMENT, "--%s reaches nothing: the mesh is closed, and so has no boundary", option);
}

static weft_status check_cell_groups(const char *option, const text_list *words, weft_mesh *mesh) {
  for (int i = 0; i < words->count; i++) {
    char *tag = NULL;
    weft_status status = split_word(words->items[i], &tag, NULL);
    if (!status && tag) status = check_group(option, mesh, WEFT_CELLS, tag);
    free(tag);
    TRY(status);
  }
  return WEFT_OK;
}

// `marks` has a bit for each shape, since cells are counted by shape.
static weft_status mark_cells(const weft_region *region, int64_t *cells, unsigned char *marks, int64_t *marked) {
  int blocks = 0;
  TRY(weft_region_get_sizes(region, &blocks, NULL));
  for (int block = 0; block < blocks; block++) {
    weft_shape shape = WEFT_SEGMENT;
    int64_t count = 0;
    TRY(weft_region_get_block(region, block, &shape, &count));
    TRY(weft_region_get_cells(region, block, cells));
    for (int64_t i = 0; i < count; i++) {
      *marked += !(marks[cells[i]] >> shape & 1U);
      marks[cells[i]] |= 1U << shape;
    }
  }
  return WEFT_OK;
}

// Other options have a default for the cells that no tag names.
static weft_status check_exact_covers(const text_list *words, weft_mesh *mesh) {
  int64_t total = 0, marked = 0, *cells = NULL;
  unsigned char *marks = NULL;
  TRY(weft_mesh_get_sizes(mesh, NULL, NULL, NULL, &total, NULL, NULL));
  weft_status status = NEW(cells, total);
  if (!status) status = NEW(marks, total);
  for (int i = 0; i < words->count && !status; i++) {
    char *tag = NULL;
    weft_region *region = NULL;
    status = split_word(words->items[i], &tag, NULL);
    if (!status) status = weft_region_create(mesh, WEFT_CELLS, tag, &region);
    if (!status) status = mark_cells(region, cells, marks, &marked);
    weft_release(region);
    free(tag);
  }
  free(marks);
  free(cells);
  if (status || marked == total) return status;
  return FAIL(WEFT_ERROR_ARGUMENT,
              "--exact leaves out %lld of the %lld cells; add their groups, or a formula without a tag",
              (long long)(total - marked), (long long)total);
}

weft_status list_boundary_nodes(const weft_space *space, const char *tag, int64_t *count, int64_t **nodes) {
  weft_mesh *mesh = NULL;
  weft_region *region = NULL;
  TRY(weft_space_get_mesh(space, NULL, &mesh, NULL));
  TRY(weft_region_create(mesh, WEFT_BOUNDARY, tag, &region));
  weft_status status = weft_space_get_nodes(space, region, count, NULL, NULL);
  if (!status) status = NEW(*nodes, *count);
  if (!status) status = weft_space_get_nodes(space, region, count, *nodes, NULL);
  weft_release(region);
  return status;
}

// Later Dirichlet conditions win over earlier ones, and all of them over the other kinds.
static weft_status warn_if_replaced(const conditions *list, bool fixes, const weft_space *space, bool *fixed) {
  for (int i = list->count - 1; i >= 0; i--) {
    const char *tag = list->items[i].tag;
    int64_t count = 0, left = 0, *nodes = NULL;
    const weft_status status = list_boundary_nodes(space, tag, &count, &nodes);
    for (int64_t k = 0; k < count && !status; k++) {
      left += !fixed[nodes[k]];
      fixed[nodes[k]] |= fixes;
    }
    free(nodes);
    TRY(status);
    if (!left)
      warn("--%s on %s%s%s has no effect, since %s--dirichlet fixes all of that", list->option,
           tag ? "'" : "the whole boundary", tag ? tag : "", tag ? "'" : "", fixes ? "a later " : "");
  }
  return WEFT_OK;
}

// At order 2 a face that lies between fixed ones still has a node of its own, or shares one with a face of its group.
static weft_status warn_of_replaced(const problem *equation, weft_context *context, weft_mesh *mesh) {
  weft_space *space = NULL;
  int64_t nodes = 0;
  bool *fixed = NULL;
  TRY(weft_space_create(context, mesh, WEFT_H1, 2, 1, &space));
  weft_status status = weft_space_get_sizes(space, NULL, NULL, &nodes);
  if (!status) status = NEW(fixed, nodes);
  if (!status) status = warn_if_replaced(&equation->dirichlet, true, space, fixed);
  if (!status) status = warn_if_replaced(&equation->neumann, false, space, fixed);
  if (!status) status = warn_if_replaced(&equation->robin, false, space, fixed);
  free(fixed);
  weft_release(space);
  return status;
}

weft_status check_reach(const problem_options *options, const problem *equation, weft_context *context,
                        weft_mesh *mesh) {
  const struct {
    const char *option;
    const text_list *words;
  } on_cells[] = {{"diffusion", &options->diffusion},
                  {"reaction", &options->reaction},
                  {"rhs", &options->rhs},
                  {"lambda", &options->lambda},
                  {"mu", &options->mu},
                  {"young", &options->young},
                  {"poisson", &options->poisson},
                  {"exact", &options->exact}};
  const conditions *const on_faces[] = {&equation->dirichlet, &equation->neumann, &equation->robin};
  int total = 0;
  for (int i = 0; i < COUNT(on_cells); i++) TRY(check_cell_groups(on_cells[i].option, on_cells[i].words, mesh));
  if (options->exact.count) TRY(check_exact_covers(&options->exact, mesh));
  for (int i = 0; i < COUNT(on_faces); i++)
    for (int k = 0; k < on_faces[i]->count; k++, total++)
      TRY(check_group(on_faces[i]->option, mesh, WEFT_BOUNDARY, on_faces[i]->items[k].tag));
  return equation->dirichlet.count && total > 1 ? warn_of_replaced(equation, context, mesh) : WEFT_OK;
}
