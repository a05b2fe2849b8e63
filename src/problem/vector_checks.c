// What does not go with H(curl) and H(div).
#include "checks.h"

#include "mesh/mesh.h"

static weft_status refuse(const weft_statement *statement, const char *dashes, const char *what, const char *reason) {
  return WEFT_FAIL(WEFT_ERROR_ARGUMENT, "%s%s does not go with %sphysics %s%s", dashes, what, statement->dashes,
                   weft_name_choice(statement, WEFT_KEY_PHYSICS), reason);
}

weft_status weft_check_vector_mesh(const weft_statement *statement, const weft_mesh *mesh) {
  if (mesh->dimension == 1 || mesh->dimension < mesh->space_dimension)
    return refuse(statement, "", "a curve or a surface", ", which needs a solid or plane mesh");
  if (weft_option(statement, WEFT_KEY_COMPONENTS) > 1) return refuse(statement, statement->dashes, "components", "");
  return WEFT_OK;
}

static weft_status check_face_clause(weft_work *work, const weft_statement *statement, weft_mesh *mesh,
                                     const weft_clause *clause) {
  weft_region *region = NULL;
  for (int c = 0; c < clause->formula->pieces->expression.components; c++)
    if (weft_formula_is_free(clause->formula, c))
      return refuse(statement, "", "'free'",
                    weft_continuity_of(statement) == WEFT_HCURL ? ", whose condition fixes the tangential part alone"
                                                                : ", whose condition fixes the normal part alone");
  WEFT_TRY(weft_region_create(mesh, WEFT_BOUNDARY, clause->group, &region));
  WEFT_TRY(weft_work_hold(work, region));
  if (region->blocks && region->dimension < mesh->dimension - 1)
    return refuse(statement, "", mesh->dimension == 3 ? "a group of edges or points" : "a group of points", "");
  return WEFT_OK;
}

// Only a curl in 3D is a vector.
static weft_status check_diffusion(const weft_statement *statement, const weft_mesh *mesh, const weft_formula *k) {
  if (weft_formula_is_scalar(k)) return WEFT_OK;
  if (weft_continuity_of(statement) == WEFT_HDIV) return refuse(statement, "", "a matrix", "");
  if (mesh->dimension == 2) return refuse(statement, "", "a matrix", " on a plane mesh, where the curl is a scalar");
  WEFT_TRY(weft_formula_check_matrix(k, 3));
  return weft_formula_is_symmetric(k, 3) ? WEFT_OK : refuse(statement, "", "a matrix that is not symmetric", "");
}

static weft_status check_clause(weft_work *work, const weft_statement *statement, weft_mesh *mesh,
                                const weft_clause *clause) {
  const weft_key key = clause->key;
  if (key == WEFT_KEY_DIFFUSION) return check_diffusion(statement, mesh, clause->formula);
  if (key == WEFT_KEY_REACTION || key == WEFT_KEY_ROBIN) WEFT_TRY(weft_formula_check_components(clause->formula, 1));
  return weft_kind_of(key) == WEFT_BOUNDARY ? check_face_clause(work, statement, mesh, clause) : WEFT_OK;
}

weft_status weft_check_vector_clauses(weft_work *work, const weft_statement *statement, weft_mesh *mesh) {
  const char *const dashes = statement->dashes;
  for (int64_t i = 0; i < statement->clauses.count; i++) {
    const weft_clause *const clause = statement->clauses.at[i];
    if (clause->key == WEFT_KEY_CONVECTION || clause->key == WEFT_KEY_PRESSURE)
      return refuse(statement, dashes, weft_keys[clause->key].name, "");
    WEFT_TRY(weft_blame(statement, clause->key, check_clause(work, statement, mesh, clause)));
  }
  if (weft_option(statement, WEFT_KEY_SMOOTHER) != WEFT_CHOICE_AUTO)
    return refuse(statement, dashes, "smoother", ", which always takes Hiptmair's");
  if (weft_option(statement, WEFT_KEY_CYCLE_PRECISION) == WEFT_CHOICE_SINGLE)
    return refuse(statement, dashes, "cycle-precision single", "");
  return WEFT_OK;
}
