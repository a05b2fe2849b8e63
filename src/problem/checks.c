// Keys that do not go together, or reach nothing: an empty group, a missing boundary, a condition that others replace.
#include "checks.h"

#include "mesh/mesh.h"

weft_status weft_check_mesh(const weft_statement *statement, weft_context *context, const weft_mesh *mesh) {
  const char *const dashes = statement->dashes;
  const int points = weft_option(statement, WEFT_KEY_POINTS);
  int64_t bodies[2], turned = 0;
  double at[3];
  if (weft_has_vector_elements(statement)) WEFT_TRY(weft_check_vector_mesh(statement, mesh));
  if (weft_is_elastic(statement)) {
    WEFT_REQUIRE(mesh->dimension > 1 && mesh->dimension == mesh->space_dimension,
                 "%sphysics elasticity needs a solid or plane mesh, not a curve or a surface", dashes);
    WEFT_TRY(weft_mesh_get_seams(mesh, NULL, &turned));
    WEFT_REQUIRE(!turned,
                 "%sphysics elasticity needs periodic faces that differ by a translation, and these are turned: cyclic "
                 "symmetry is not supported",
                 dashes);
    WEFT_REQUIRE(weft_count_components(statement, mesh) == mesh->dimension, "elasticity has %d components on this mesh",
                 mesh->dimension);
  }
  const bool needs_mass = weft_has_vector_elements(statement);
  if (points && points < weft_option(statement, WEFT_KEY_ORDER) + needs_mass &&
      weft_next_shape(mesh, 0) <= WEFT_HEXAHEDRON)
    WEFT_WARN(context, "with %s %spoints than %sorder, expect a singular matrix", needs_mass ? "no more" : "fewer",
              dashes, dashes);
  WEFT_TRY(weft_mesh_find_contact(mesh, bodies, at));
  if (bodies[0] >= 0)
    WEFT_WARN(context,
              "%s touch or overlap near (%g, %g, %g), but share no nodes, so they are not connected there; if they "
              "should be, join them in the mesher (in Gmsh, with Coherence or BooleanFragments)",
              bodies[0] == bodies[1] ? "cells of one part of the mesh" : "two parts of the mesh", at[0], at[1], at[2]);
  return WEFT_OK;
}

static weft_status check_physics(weft_work *work, const weft_statement *statement, const weft_mesh *mesh) {
  const char *const dashes = statement->dashes;
  const bool elastic = weft_is_elastic(statement);
  weft_material material;
  for (weft_key key = WEFT_KEY_DIFFUSION; key <= WEFT_KEY_CONVECTION; key++)
    WEFT_REQUIRE(!elastic || !weft_count_clauses(statement, key), "%s%s does not go with %sphysics elasticity", dashes,
                 weft_keys[key].name, dashes);
  for (weft_key key = WEFT_KEY_LAMBDA; key <= WEFT_KEY_POISSON; key++)
    WEFT_REQUIRE(elastic || !weft_count_clauses(statement, key),
                 "%slambda, %smu, %syoung and %spoisson need %sphysics elasticity", dashes, dashes, dashes, dashes,
                 dashes);
  WEFT_REQUIRE(weft_option(statement, WEFT_KEY_PLANE) == WEFT_PLANE_UNSET || (elastic && mesh->dimension == 2),
               "%splane needs %sphysics elasticity and a plane mesh", dashes, dashes);
  const bool may_be_pressed = weft_option(statement, WEFT_KEY_PHYSICS) != WEFT_PHYSICS_POISSON &&
                              weft_count_components(statement, mesh) == mesh->dimension;
  WEFT_REQUIRE(may_be_pressed || !weft_count_clauses(statement, WEFT_KEY_PRESSURE),
               "%spressure needs a displacement, as in %sphysics elasticity", dashes, dashes);
  return elastic ? weft_statement_material(work, statement, &material) : WEFT_OK;
}

// "0 -1" is one value, too.
static void warn_of_scalar(const weft_statement *statement, weft_context *context, const weft_mesh *mesh,
                           const weft_clause *clause) {
  const weft_key key = clause->key;
  const bool like_u =
      key == WEFT_KEY_RHS || key == WEFT_KEY_EXACT || key == WEFT_KEY_DIRICHLET || key == WEFT_KEY_NEUMANN;
  const int wanted = key == WEFT_KEY_CONVECTION ? mesh->space_dimension
                     : like_u                   ? weft_count_values(statement, mesh, key)
                                                : 1;
  if (wanted == 1 || !weft_formula_is_scalar(clause->formula) || weft_formula_is_zero(clause->formula)) return;
  WEFT_WARN(context,
            "%s%s: '%s' is one value where a vector is wanted, so all components get it; put commas between components",
            statement->dashes, weft_keys[key].name, clause->formula->pieces->expression.text);
}

static weft_status open_group(weft_work *work, const weft_statement *statement, weft_mesh *mesh,
                              const weft_clause *clause, weft_region **region) {
  const char *const dashes = statement->dashes, *const name = weft_keys[clause->key].name;
  WEFT_TRY(
      weft_blame(statement, clause->key, weft_region_create(mesh, weft_kind_of(clause->key), clause->group, region)));
  WEFT_TRY(weft_work_hold(work, *region));
  if ((*region)->blocks) return WEFT_OK;
  WEFT_REQUIRE(!clause->group, "%s%s reaches nothing: the group '%s' is empty", dashes, name, clause->group);
  return WEFT_FAIL(WEFT_ERROR_ARGUMENT, "%s%s reaches nothing: the mesh is closed, and so has no boundary", dashes,
                   name);
}

// These keys have no default for the cells that no group names. A lambda or a Poisson's ratio of 0 is a material still.
static weft_status check_covers(weft_work *work, const weft_statement *statement, weft_mesh *mesh, weft_key key) {
  const char *const remedy = "add their groups, or a formula without a tag";
  const char *const dashes = statement->dashes, *const name = weft_keys[key].name;
  weft_formula *formula = NULL;
  int32_t *pieces = NULL, left = 0;
  WEFT_EACH_CLAUSE(clause, statement, key) {
    if (!clause->group) return WEFT_OK;
  }
  WEFT_TRY(weft_statement_formula(work, statement, key, &formula));
  if (!formula) return WEFT_OK;
  WEFT_TRY(weft_assign_pieces(work, mesh, formula, &pieces));
  for (int32_t cell = 0; cell < mesh->cells; cell++) left += !pieces[cell];
  if (!left) return WEFT_OK;
  WEFT_REQUIRE(key == WEFT_KEY_LAMBDA || key == WEFT_KEY_POISSON, "%s%s leaves out %d of the %d cells; %s", dashes,
               name, left, mesh->cells, remedy);
  WEFT_WARN(work->context, "%s%s leaves out %d of the %d cells, which get 0; %s", dashes, name, left, mesh->cells,
            remedy);
  return WEFT_OK;
}

static weft_status warn_if_replaced(weft_work *work, const weft_statement *statement, const weft_space *space,
                                    const weft_clause *clause, bool *fixed) {
  const bool fixes = clause->key == WEFT_KEY_DIRICHLET;
  const char *const group = clause->group, *const quote = group ? "'" : "", *const dashes = statement->dashes;
  weft_mesh *mesh = NULL;
  weft_region *region = NULL;
  int64_t count = 0, left = 0, *nodes = NULL;
  WEFT_TRY(weft_space_get_mesh(space, NULL, &mesh, NULL));
  const int components = weft_count_components(statement, mesh);
  WEFT_TRY(weft_blame(statement, clause->key,
                      weft_formula_check_components(clause->formula, weft_count_values(statement, mesh, clause->key))));
  WEFT_TRY(open_group(work, statement, mesh, clause, &region));
  WEFT_TRY(weft_list_region_nodes(work, space, region, &count, &nodes));
  bool acts = false;
  for (int c = 0; c < components; c++)
    for (int64_t i = 0; i < count && !weft_formula_is_free(clause->formula, c); i++) {
      acts = true;
      left += !fixed[nodes[i] * components + c];
      fixed[nodes[i] * components + c] |= fixes;
    }
  if (acts && !left)
    WEFT_WARN(work->context, "%s%s on %s%s%s has no effect, since %s%sdirichlet fixes all of that", dashes,
              weft_keys[clause->key].name, quote, group ? group : "the whole boundary", quote, fixes ? "a later " : "",
              dashes);
  return WEFT_OK;
}

// A user may take `free` to undo an earlier condition, as a later value would. `clamped` marks the nodes that those
// without it have fixed.
static weft_status warn_if_not_freed(weft_work *work, const weft_statement *statement, const weft_space *space,
                                     const weft_clause *clause, bool *clamped) {
  const char *const group = clause->group, *const quote = group ? "'" : "", *const dashes = statement->dashes;
  weft_mesh *mesh = NULL;
  weft_region *region = NULL;
  int64_t count = 0, left = 0, *nodes = NULL;
  bool frees = false;
  WEFT_TRY(weft_space_get_mesh(space, NULL, &mesh, NULL));
  for (int c = 0; c < weft_count_components(statement, mesh); c++) frees |= weft_formula_is_free(clause->formula, c);
  WEFT_TRY(open_group(work, statement, mesh, clause, &region));
  WEFT_TRY(weft_list_region_nodes(work, space, region, &count, &nodes));
  for (int64_t i = 0; i < count; i++) {
    left += !clamped[nodes[i]];
    clamped[nodes[i]] |= !frees;
  }
  if (frees && !left)
    WEFT_WARN(work->context, "'free' on %s%s%s frees nothing, since an earlier %sdirichlet fixes all of that", quote,
              group ? group : "the whole boundary", quote, dashes);
  return WEFT_OK;
}

// Later Dirichlet conditions win over earlier ones, and all of them over the other kinds. At order 2 a face that lies
// between fixed ones still has a node of its own, or shares one with a face of its group.
static weft_status warn_of_replaced(weft_work *work, const weft_statement *statement, weft_mesh *mesh) {
  weft_space *space = NULL;
  int64_t nodes = 0;
  bool *fixed = NULL, *clamped = NULL;
  WEFT_TRY(weft_space_create(work->context, mesh, WEFT_H1, 2, 1, &space));
  WEFT_TRY(weft_work_hold(work, space));
  WEFT_TRY(weft_space_get_sizes(space, NULL, NULL, &nodes));
  WEFT_TRY(WEFT_WORK_NEW(work, fixed, nodes * weft_count_components(statement, mesh)));
  for (weft_key key = WEFT_KEY_DIRICHLET; key <= WEFT_KEY_ROBIN; key++)
    for (int64_t i = statement->clauses.count; i-- > 0;)
      if (statement->clauses.at[i]->key == key)
        WEFT_TRY(warn_if_replaced(work, statement, space, statement->clauses.at[i], fixed));
  WEFT_TRY(WEFT_WORK_NEW(work, clamped, nodes));
  WEFT_EACH_CLAUSE(clause, statement, WEFT_KEY_DIRICHLET) {
    WEFT_TRY(warn_if_not_freed(work, statement, space, clause, clamped));
  }
  return WEFT_OK;
}

static weft_status check_term_reaches(weft_work *work, weft_mesh *mesh, const weft_own_term *term) {
  weft_region *region = NULL;
  WEFT_TRY(weft_region_create(mesh, term->kind, term->group, &region));
  WEFT_TRY(weft_work_hold(work, region));
  WEFT_REQUIRE(region->blocks, "it reaches nothing: %s",
               term->group ? "its group is empty" : "the mesh has no boundary");
  return WEFT_OK;
}

static void warn_of_unused_cycle(const weft_statement *statement, weft_context *context) {
  if (weft_option(statement, WEFT_KEY_PRECONDITIONER) == WEFT_CHOICE_MULTIGRID) return;
  for (weft_key key = WEFT_KEY_COARSE; key <= WEFT_KEY_CYCLE_PRECISION; key++)
    if (weft_option(statement, key) != WEFT_CHOICE_AUTO)
      WEFT_WARN(context, "%s%s has no effect without %spreconditioner multigrid", statement->dashes,
                weft_keys[key].name, statement->dashes);
}

static weft_status check_clauses(weft_work *work, const weft_statement *statement, weft_mesh *mesh) {
  int on_faces = 0;
  if (weft_has_vector_elements(statement)) WEFT_TRY(weft_check_vector_clauses(work, statement, mesh));
  WEFT_TRY(check_physics(work, statement, mesh));
  warn_of_unused_cycle(statement, work->context);
  for (int64_t i = 0; i < statement->clauses.count; i++) {
    const weft_clause *const clause = statement->clauses.at[i];
    const bool on_face = weft_kind_of(clause->key) == WEFT_BOUNDARY;
    weft_region *region = NULL;
    if (on_face || clause->group) WEFT_TRY(open_group(work, statement, mesh, clause, &region));
    warn_of_scalar(statement, work->context, mesh, clause);
    on_faces += on_face;
  }
  for (int64_t i = 0; i < statement->terms.count; i++)
    WEFT_TRY(weft_blame_term(i, check_term_reaches(work, mesh, statement->terms.at[i])));
  for (weft_key key = WEFT_KEY_LAMBDA; key <= WEFT_KEY_POISSON; key++)
    WEFT_TRY(check_covers(work, statement, mesh, key));
  WEFT_TRY(check_covers(work, statement, mesh, WEFT_KEY_EXACT));
  return on_faces > 1 && weft_count_clauses(statement, WEFT_KEY_DIRICHLET) ? warn_of_replaced(work, statement, mesh)
                                                                           : WEFT_OK;
}

weft_status weft_check_clauses(const weft_statement *statement, weft_context *context, weft_mesh *mesh) {
  weft_work work = {.context = context};
  return weft_work_end(&work, check_clauses(&work, statement, mesh));
}
