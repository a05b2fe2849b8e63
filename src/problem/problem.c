// Makes and changes a problem, and builds its space, operator and load.
#include "problem.h"

#include "checks.h"
#include "mesh/check.h"

void weft_problem_drop_solver(weft_problem *problem) {
  weft_nonlinear_clear(&problem->solving.nonlinear);
  weft_work_end(&problem->solving.work, WEFT_OK);
  problem->solving.solver = NULL;
  problem->solving.cycle = (weft_cycle_choice){0};
  problem->solving.has_solved = false;
}

void weft_problem_outdate(weft_problem *problem, weft_effect effect) {
  if (effect <= WEFT_FOR_SOLVER) weft_problem_drop_solver(problem);
  if (effect <= WEFT_FOR_OPERATOR) {
    weft_work_end(&problem->terms.work, WEFT_OK);
    problem->terms.ops = (weft_terms){0};
  }
  if (effect <= WEFT_FOR_LOAD) {
    weft_work_end(&problem->loads.work, WEFT_OK);
    problem->loads.b = problem->loads.weights = NULL;
    problem->loads.fixed = NULL;
    problem->supports_checked = false;
  }
  problem->clauses_checked = false;
}

static void clear_problem(void *handle) {
  weft_problem *problem = handle;
  weft_problem_outdate(problem, WEFT_FOR_SPACE);
  weft_discretisation_clear(&problem->fine);
  weft_statement_clear(&problem->statement);
  weft_release(problem->mesh);
  weft_release(problem->given);
  weft_release(problem->context);
}

// With a `whole`, it makes a piece.
static weft_status create_problem(weft_context *context, weft_mesh *mesh, const weft_problem *whole,
                                  weft_problem **problem) {
  weft_problem *made = weft_object_create(sizeof *made, clear_problem);
  if (!made) return WEFT_ERROR_MEMORY;
  made->context = made->terms.work.context = made->solving.work.context = made->loads.work.context =
      weft_retain(context);
  made->given = weft_retain(mesh);
  made->moves = mesh ? mesh->moves : 0;
  made->sound_moves = -1;
  made->is_piece = whole != NULL;
  weft_statement_init(&made->statement);
  weft_status status = WEFT_OK;
  if (whole) {
    made->mesh = weft_retain(mesh);
    status = weft_statement_copy(&whole->statement, &made->statement);
    made->statement.options[WEFT_KEY_REFINE] = 0;
  } else if (mesh && mesh->parent) made->mesh = weft_retain(mesh);
  else if (mesh) status = weft_mesh_flatten(mesh, &made->mesh);
  if (status) weft_release(made);
  else *problem = made;
  return status;
}

weft_status weft_problem_create(weft_context *context, weft_mesh *mesh, weft_problem **problem) {
  WEFT_REQUIRE_GIVEN(problem);
  *problem = NULL;
  WEFT_REQUIRE_GIVEN(context);
  return create_problem(context, mesh, NULL, problem);
}

weft_status weft_problem_create_copy(weft_context *context, const weft_problem *problem, weft_mesh *mesh,
                                     weft_problem **copy) {
  return create_problem(context, mesh, problem, copy);
}

weft_status weft_problem_create_piece(const weft_problem *problem, weft_mesh *mesh, int level, weft_problem **piece) {
  WEFT_REQUIRE_GIVEN(piece);
  *piece = NULL;
  WEFT_REQUIRE_GIVEN(problem);
  WEFT_REQUIRE_GIVEN(mesh);
  int order = weft_option(&problem->statement, WEFT_KEY_ORDER), reached = 0;
  for (; reached < level && order > 1; reached++) order = weft_coarser_order(order);
  WEFT_REQUIRE(reached == level, "there is no level %d: the order falls to 1 at level %d", level, reached);
  WEFT_TRY(create_problem(problem->context, mesh, problem, piece));
  (*piece)->statement.options[WEFT_KEY_ORDER] = order;
  (*piece)->level = problem->level + level;
  return WEFT_OK;
}

weft_status weft_problem_set(weft_problem *problem, const char *key, const char *group, const char *value) {
  WEFT_REQUIRE_GIVEN(problem);
  WEFT_REQUIRE_GIVEN(key);
  weft_key found = WEFT_KEYS;
  WEFT_TRY(weft_statement_find_key(&problem->statement, key, &found));
  WEFT_REQUIRE(weft_keys[found].effect != WEFT_FOR_SPACE || !problem->fine.space,
               "%s cannot change, since the problem's space has been built", key);
  WEFT_TRY(weft_statement_set(&problem->statement, problem->mesh, found, group, value, *key == '-'));
  problem->mesh_checked &= weft_keys[found].effect != WEFT_FOR_SPACE;
  weft_problem_outdate(problem, weft_keys[found].effect);
  return WEFT_OK;
}

weft_status weft_problem_add_term(weft_problem *problem, weft_region_kind kind, const char *group,
                                  weft_function *function, const char *fields, int flags) {
  WEFT_REQUIRE_GIVEN(problem);
  WEFT_TRY(weft_statement_add_term(&problem->statement, kind, group, function, fields, flags));
  weft_problem_outdate(problem, WEFT_FOR_OPERATOR);
  return WEFT_OK;
}

// Makes the meshes from the given one up to `mesh` anew, for their coordinates. `*fresh` is the last of them.
static weft_status carry_move(const weft_problem *problem, weft_mesh *mesh,
                              weft_mesh **fresh) { // NOLINT(misc-no-recursion)
  weft_mesh *coarse = NULL;
  if (mesh == problem->given) return *fresh = weft_retain(mesh), WEFT_OK;
  weft_status status =
      mesh->parent ? carry_move(problem, mesh->parent, &coarse) : weft_mesh_flatten(problem->given, fresh);
  if (!status && mesh->parent) status = weft_mesh_refine(coarse, fresh);
  weft_release(coarse);
  WEFT_TRY(status);
  WEFT_REQUIRE((*fresh)->space_dimension == mesh->space_dimension, "the mesh has moved out of its plane");
  mesh->height = (*fresh)->height;
  WEFT_EACH_SHAPE(shape, mesh) {
    WEFT_TRY(weft_mesh_set_coordinates(mesh, (weft_shape)shape, (*fresh)->blocks[shape].coordinates));
  }
  return WEFT_OK;
}

// The caller may have moved the given mesh, or else the refined one of the space.
static weft_status check_moves(weft_problem *problem) {
  const weft_domain *const cells = problem->fine.cells;
  const bool fine_has_moved = cells && cells->moves != cells->mesh->moves && problem->moves == problem->given->moves;
  if (fine_has_moved) WEFT_TRY(weft_check_moved_cells(cells->mesh));
  if (problem->sound_moves != problem->given->moves) WEFT_TRY(weft_check_moved_cells(problem->given));
  problem->sound_moves = problem->given->moves;
  return WEFT_OK;
}

static weft_status follow_mesh(weft_problem *problem) {
  WEFT_REQUIRE(problem->mesh != NULL, "the problem has no mesh");
  weft_domain *const cells = problem->fine.cells;
  if (!problem->is_piece) WEFT_TRY(check_moves(problem));
  if (problem->moves != problem->given->moves) {
    weft_mesh *fresh = NULL;
    const weft_status status = carry_move(problem, cells ? cells->mesh : problem->mesh, &fresh);
    weft_release(fresh);
    WEFT_TRY(status);
    problem->moves = problem->given->moves;
  }
  if (!cells || cells->moves == cells->mesh->moves) return WEFT_OK;
  weft_problem_outdate(problem, WEFT_FOR_OPERATOR);
  return weft_domain_update(cells);
}

static weft_status check_unrefined(weft_problem *problem, bool clauses) {
  WEFT_TRY(follow_mesh(problem));
  if (!problem->mesh_checked) WEFT_TRY(weft_check_mesh(&problem->statement, problem->context, problem->mesh));
  problem->mesh_checked = true;
  if (clauses && !problem->clauses_checked)
    WEFT_TRY(weft_check_clauses(&problem->statement, problem->context, problem->mesh));
  problem->clauses_checked |= clauses;
  return WEFT_OK;
}

weft_status weft_problem_need_space(weft_problem *problem) {
  const weft_statement *const statement = &problem->statement;
  WEFT_TRY(follow_mesh(problem));
  if (problem->fine.space) return WEFT_OK;
  WEFT_TRY(weft_mesh_check_limits(problem->mesh, weft_option(statement, WEFT_KEY_REFINE),
                                  weft_option(statement, WEFT_KEY_ORDER)));
  if (!problem->is_piece) WEFT_TRY(check_unrefined(problem, false));
  weft_mesh *mesh = weft_retain(problem->mesh);
  weft_status status = WEFT_OK;
  for (int i = 0; i < weft_option(statement, WEFT_KEY_REFINE) && !status; i++) {
    weft_mesh *const coarse = mesh;
    status = weft_mesh_refine_on(coarse, weft_context_threads(problem->context), &mesh);
    weft_release(coarse);
  }
  if (!status)
    status = weft_discretise(statement, problem->context, mesh, weft_option(statement, WEFT_KEY_ORDER),
                             problem->level > 0, &problem->fine);
  if (status) weft_discretisation_clear(&problem->fine);
  weft_release(mesh);
  return status;
}

weft_status weft_problem_need_vector(weft_problem *problem, weft_span u) {
  WEFT_TRY(weft_problem_need_space(problem));
  return weft_check_vector(u, weft_problem_length(problem), "u");
}

// The whole of a distributed mesh is checked on one rank, which should not build a space that the check does not need.
weft_status weft_problem_check(weft_problem *problem) {
  WEFT_REQUIRE_GIVEN(problem);
  int64_t bodies = 0;
  WEFT_TRY(check_unrefined(problem, true));
  if (problem->supports_checked) return WEFT_OK;
  WEFT_TRY(weft_mesh_get_bodies(problem->mesh, &bodies, NULL));
  if (weft_is_elastic(&problem->statement) ||
      (bodies > 1 && weft_count_values(&problem->statement, problem->mesh, WEFT_KEY_RHS) == 1)) {
    WEFT_TRY(weft_problem_need_space(problem));
    WEFT_TRY(weft_check_supports(&problem->fine));
  }
  problem->supports_checked = true;
  return WEFT_OK;
}

weft_status weft_problem_need_operator(weft_problem *problem) {
  if (!problem->is_piece) WEFT_TRY(weft_problem_check(problem));
  WEFT_TRY(weft_problem_need_space(problem));
  if (problem->terms.ops.sum) return WEFT_OK;
  weft_work_end(&problem->terms.work, WEFT_OK);
  return weft_create_terms(&problem->terms.work, &problem->fine, &problem->terms.ops);
}

weft_status weft_problem_need_fixed(weft_problem *problem) {
  weft_fixed_set *fixed = NULL;
  WEFT_TRY(weft_problem_need_space(problem));
  if (problem->loads.fixed) return WEFT_OK;
  WEFT_TRY(weft_find_fixed(&problem->loads.work, &problem->fine, &fixed));
  problem->loads.fixed = fixed;
  return WEFT_OK;
}

static weft_status need_integral(weft_problem *problem, weft_status (*add)(const weft_discretisation *, weft_span),
                                 double **kept) {
  double *values = NULL;
  WEFT_TRY(weft_problem_need_space(problem));
  if (*kept) return WEFT_OK;
  if (!problem->is_piece) WEFT_TRY(check_unrefined(problem, true));
  WEFT_TRY(weft_work_vector(&problem->loads.work, weft_problem_length(problem), &values));
  const weft_span sums = weft_device_span(values, weft_problem_length(problem));
  WEFT_TRY(weft_fill(problem->context, sums, 0));
  WEFT_TRY(add(&problem->fine, sums));
  *kept = values;
  return WEFT_OK;
}

weft_status weft_problem_need_load(weft_problem *problem) {
  return need_integral(problem, weft_add_loads, &problem->loads.b);
}

weft_status weft_problem_get_space(weft_problem *problem, weft_space **space) {
  WEFT_REQUIRE_GIVEN(problem);
  WEFT_REQUIRE_GIVEN(space);
  WEFT_TRY(weft_problem_need_space(problem));
  *space = problem->fine.space;
  return WEFT_OK;
}

weft_status weft_problem_get_domain(weft_problem *problem, weft_domain **domain) {
  WEFT_REQUIRE_GIVEN(problem);
  WEFT_REQUIRE_GIVEN(domain);
  WEFT_TRY(weft_problem_need_space(problem));
  *domain = problem->fine.cells;
  return WEFT_OK;
}

weft_status weft_problem_get_operator(weft_problem *problem, weft_operator **op) {
  WEFT_REQUIRE_GIVEN(problem);
  WEFT_REQUIRE_GIVEN(op);
  WEFT_TRY(weft_problem_need_operator(problem));
  *op = problem->terms.ops.sum;
  return WEFT_OK;
}

weft_status weft_problem_get_load(weft_problem *problem, weft_span *b) {
  WEFT_REQUIRE_GIVEN(problem);
  WEFT_REQUIRE_GIVEN(b);
  WEFT_TRY(weft_problem_need_load(problem));
  *b = weft_device_span(problem->loads.b, weft_problem_length(problem));
  return WEFT_OK;
}

weft_status weft_problem_get_weights(weft_problem *problem, weft_span *weights) {
  WEFT_REQUIRE_GIVEN(problem);
  WEFT_REQUIRE_GIVEN(weights);
  WEFT_TRY(need_integral(problem, weft_add_weights, &problem->loads.weights));
  *weights = weft_device_span(problem->loads.weights, weft_problem_length(problem));
  return WEFT_OK;
}

weft_status weft_problem_impose(weft_problem *problem, weft_span u) {
  WEFT_REQUIRE_GIVEN(problem);
  WEFT_TRY(weft_problem_need_vector(problem, u));
  return weft_impose_values(&problem->fine, u);
}

weft_status weft_problem_get_fixed(weft_problem *problem, int *conditions) {
  WEFT_REQUIRE_GIVEN(problem);
  WEFT_REQUIRE_GIVEN(conditions);
  WEFT_TRY(weft_problem_need_fixed(problem));
  for (int64_t i = 0; i < weft_problem_length(problem); i++) conditions[i] = 0;
  for (int set = weft_count_fixed_sets(problem); set-- > 0;)
    for (int64_t i = 0; i < problem->loads.fixed[set].count; i++)
      conditions[problem->loads.fixed[set].unknowns[i]] = 1 + set / problem->fine.components;
  return WEFT_OK;
}

weft_status weft_problem_get_condition(const weft_problem *problem, int condition, const weft_formula **formula) {
  WEFT_REQUIRE_GIVEN(problem);
  WEFT_REQUIRE_GIVEN(formula);
  int count = 0;
  WEFT_EACH_CLAUSE(clause, &problem->statement, WEFT_KEY_DIRICHLET) {
    *formula = clause->formula;
    if (++count == condition) return WEFT_OK;
  }
  return WEFT_FAIL(WEFT_ERROR_ARGUMENT, "there is no Dirichlet condition %d: the problem has %d", condition, count);
}
