// From a mesh file to each rank's share of its refinement.
#include "share.h"

#include "cli/diagnose.h"

// Refuses at once what would only overflow later.
static weft_status check_size(const weft_mesh *whole, int refinements) {
  const double cone_entries = 32; // for a cell with its faces and edges, which one rank must be able to count
  int dimension = 0;
  int64_t cells = 0;
  TRY(weft_mesh_get_sizes(whole, &dimension, NULL, NULL, &cells, NULL, NULL));
  const double refined = ldexp((double)cells, dimension * refinements);
  if (refined <= (double)PETSC_MAX_INT && refined * cone_entries / rank_count() <= INT32_MAX) return WEFT_OK;
  return FAIL(WEFT_ERROR_ARGUMENT, "--refine %d gives %.3g cells, too many for %d ranks and PETSc's %d-bit indices",
              refinements, refined, rank_count(), (int)(8 * sizeof(PetscInt)));
}

// No rank will see all of a part again.
static weft_status check_whole_parts(const solve_options *o, const problem *equation, weft_context *context,
                                     weft_mesh *whole) {
  discretisation on;
  int64_t parts = 0;
  TRY(weft_mesh_get_bodies(whole, &parts, NULL));
  if (parts < 2) return WEFT_OK;
  weft_status status = discretise(context, whole, WEFT_H1, 1, choose_rules(0, o->order), 1, &on);
  if (!status) status = check_parts(equation, &on);
  discretisation_clear(&on);
  return status;
}

static weft_status read_whole(const solve_options *o, const problem *equation, weft_context *context,
                              weft_mesh **whole) {
  TRY(weft_mesh_read(o->mesh, whole));
  TRY(check_size(*whole, o->refine));
  TRY(check_against_mesh(o, equation, context, *whole));
  return check_whole_parts(o, equation, context, *whole);
}

static weft_status spread(plex_mesh *mesh, int refinements, mesh_share *share) {
  TRY(plex_balance(mesh));
  for (int i = 0; i < refinements; i++) {
    TRY(plex_refine(mesh));
    TRY(plex_balance(mesh));
  }
  TRY_PETSC(DMViewFromOptions(mesh->dm, NULL, "-dm_view"));
  return share_create(mesh, share);
}

weft_status share_read(const solve_options *o, const problem *equation, weft_context *context, mesh_share *share) {
  weft_mesh *whole = NULL;
  plex_mesh mesh = {.dm = NULL};
  weft_status status = this_rank() == 0 ? read_whole(o, equation, context, &whole) : WEFT_OK;
  if (!status) status = plex_create(whole, &mesh);
  weft_release(whole);
  if (!status) status = spread(&mesh, o->refine, share);
  plex_clear(&mesh);
  return status;
}
