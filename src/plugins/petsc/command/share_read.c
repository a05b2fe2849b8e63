// From a mesh file to each rank's share of its refinement.
#include "share.h"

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

static weft_status check_kind(const weft_mesh *whole) {
  int64_t pyramids = 0, seams = 0;
  TRY(weft_mesh_get_cells(whole, WEFT_PYRAMID, NULL, &pyramids, NULL, NULL));
  TRY(weft_mesh_get_seams(whole, &seams, NULL));
  if (!pyramids && !seams) return WEFT_OK;
  return FAIL(WEFT_ERROR_UNSUPPORTED, "%s cannot be distributed; use weft solve",
              seams ? "periodic meshes" : "meshes with pyramids");
}

// Pieces cannot be flattened, and only a scalar that diffuses is the same on a surface.
static weft_status check_plane(const solve_options *o, weft_mesh *whole) {
  weft_mesh *flat = NULL;
  double height = 0;
  if (o->physics == SCALAR_PHYSICS && !o->formulas[CONVECTION].count && !o->probes.count) return WEFT_OK;
  TRY(weft_mesh_flatten(whole, &flat));
  const bool is_level = flat != whole && !weft_mesh_get_height(flat, &height);
  weft_release(flat);
  if (!is_level) return WEFT_OK;
  return FAIL(WEFT_ERROR_UNSUPPORTED,
              "a mesh in the plane z = %g cannot be distributed with --physics, --convection or --probe; move it to "
              "z = 0 exactly, or use weft solve",
              height);
}

// No rank will see all of the mesh again.
static weft_status read_whole(const solve_options *o, const weft_problem *problem, weft_mesh **whole) {
  weft_problem *on_whole = NULL;
  TRY(read_mesh_file(o->mesh, &o->common, whole));
  TRY(check_kind(*whole));
  TRY(check_plane(o, *whole));
  TRY(check_size(*whole, o->refine));
  TRY(weft_problem_create_piece(problem, *whole, 0, &on_whole));
  const weft_status status = weft_problem_check(on_whole);
  weft_release(on_whole);
  return status;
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

weft_status share_read(const solve_options *o, weft_context *context, weft_problem **problem, mesh_share *share) {
  weft_mesh *whole = NULL;
  plex_mesh mesh = {.dm = NULL};
  TRY(weft_problem_create(context, NULL, problem));
  TRY(state_problem(o, *problem));
  weft_status status = this_rank() == 0 ? read_whole(o, *problem, &whole) : WEFT_OK;
  if (!status && whole && o->probes.count) status = blame("probe", place_probes(o, context, whole, share));
  if (!status) status = plex_create(whole, &mesh);
  weft_release(whole);
  if (!status) status = spread(&mesh, o->refine, share);
  if (!status) MPI_Bcast(share->probes, 3 * o->probes.count, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  plex_clear(&mesh);
  return status;
}
