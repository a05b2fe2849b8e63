// A caller's arrays in VTK's conventions, which take the path of a file's.
#include "base/error.h"
#include "mesh/formats/vtk.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static weft_status copy_list(const weft_vtk_list *list, weft_vtk_values arrays[WEFT_VTK_ARRAYS]) {
  WEFT_REQUIRE(list->points > 0 && list->count >= 0 && list->count <= WEFT_MAX_CELLS,
               "a list cannot have %" PRId64 " elements of %d points", list->count, list->points);
  WEFT_REQUIRE(list->indices || !list->count, "a list lacks its indices");
  WEFT_REQUIRE(list->group >= -1 && list->group < INT64_C(1) << 53, "a group cannot have the number %" PRId64,
               list->group);
  WEFT_REQUIRE(list->group >= 0 || !list->name, "a group with a name needs a number too");
  for (int64_t e = 0; e < list->count; e++) {
    for (int n = 0; n < list->points; n++)
      WEFT_TRY(WEFT_APPEND(arrays[WEFT_VTK_CONNECTIVITY], (double)list->indices[e * list->points + n]));
    WEFT_TRY(WEFT_APPEND(arrays[WEFT_VTK_ENDS], (double)arrays[WEFT_VTK_CONNECTIVITY].count));
    WEFT_TRY(WEFT_APPEND(arrays[WEFT_VTK_TYPES], list->type));
    WEFT_TRY(WEFT_APPEND(arrays[WEFT_VTK_GROUPS], (double)list->group));
  }
  return WEFT_OK;
}

static weft_status name_groups(int count, const weft_vtk_list *lists, weft_draft *draft) {
  for (int64_t i = 0, first = 0; i < count; first += lists[i++].count)
    if (lists[i].name && lists[i].count)
      WEFT_TRY(WEFT_APPEND(draft->groups,
                           (weft_draft_group){weft_cells[draft->elements.at[first].shape].dimension, lists[i].group,
                                              .name = lists[i].name, .name_length = strlen(lists[i].name)}));
  return WEFT_OK;
}

static weft_status fill_draft(int64_t points, const double *coordinates, int count, const weft_vtk_list *lists,
                              weft_vtk_values arrays[WEFT_VTK_ARRAYS], weft_draft *draft) {
  WEFT_REQUIRE(points > 0 && points <= WEFT_MAX_VERTICES && coordinates, "a mesh needs from 1 to %d points",
               WEFT_MAX_VERTICES);
  WEFT_REQUIRE(count > 0 && lists, "a mesh needs a list of cells");
  for (int64_t i = 0; i < 3 * points; i++) WEFT_TRY(WEFT_APPEND(arrays[WEFT_VTK_POINTS], coordinates[i]));
  for (int i = 0; i < count; i++) WEFT_TRY(copy_list(&lists[i], arrays));
  WEFT_TRY(weft_vtk_convert(arrays, draft));
  return name_groups(count, lists, draft);
}

weft_status weft_mesh_create_from_vtk(int64_t points, const double *coordinates, int count, const weft_vtk_list *lists,
                                      int flags, weft_mesh **mesh) {
  weft_vtk_values arrays[WEFT_VTK_ARRAYS] = {{0}};
  weft_draft draft = {.family = WEFT_UNIFORM};
  weft_mesh *made = NULL;
  WEFT_REQUIRE_GIVEN(mesh);
  *mesh = NULL;
  WEFT_REQUIRE((flags & ~WEFT_ALLOW_TANGLED) == 0, "%d has unknown flags for a mesh", flags);
  weft_status status = fill_draft(points, coordinates, count, lists, arrays, &draft);
  for (int role = 0; role < WEFT_VTK_ARRAYS; role++) free(arrays[role].at);
  if (!status) status = weft_mesh_build(&draft, flags, &made);
  weft_draft_clear(&draft);
  if (status) weft_release(made);
  else *mesh = made;
  return status == WEFT_ERROR_FILE ? WEFT_ERROR_ARGUMENT : status;
}
