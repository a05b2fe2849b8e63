// What holds each body of a mesh: fixed unknowns, and the springs that reaction and Robin terms are.
#include "checks.h"

#include "mesh/bodies.h"
#include "rigid.h"
#include "space/locate.h"
#include "space/space.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  weft_work *work;
  const weft_discretisation *on;
  int64_t count, *first_cells;
  int64_t *body_of_node; // NULL if there is one body
  weft_grip *grips;
  double *springs;  // at each node, or NULL
  bool is_of_links; // whose bodies are those of weft_find_links
} survey;

static int64_t body_of(const survey *s, int64_t node) { return s->body_of_node ? s->body_of_node[node] : 0; }

static weft_status fetch(const survey *s, weft_status (*add)(const weft_discretisation *, weft_span), double **values) {
  const int64_t length = s->on->components * s->on->nodes;
  WEFT_TRY(WEFT_WORK_NEW(s->work, *values, length));
  return add(s->on, weft_host_span(*values, length));
}

// Takes a Dirichlet condition, or else the springs at all nodes.
static weft_status hold(const survey *s, const weft_clause *clause) {
  const weft_discretisation *const on = s->on;
  const int width = on->mesh->space_dimension;
  weft_region *region = NULL;
  int64_t count = 0, *nodes = NULL;
  double *positions = NULL;
  if (clause)
    WEFT_TRY(weft_blame(on->statement, clause->key, weft_formula_check_components(clause->formula, on->components)));
  if (clause) WEFT_TRY(weft_clause_region(s->work, on, clause, &region));
  if (clause && !region) return WEFT_OK;
  WEFT_TRY(weft_list_region_nodes(s->work, on->space, region, &count, &nodes));
  WEFT_TRY(WEFT_WORK_NEW(s->work, positions, width * count));
  WEFT_TRY(weft_space_get_nodes(on->space, region, NULL, NULL, positions));
  for (int64_t i = 0; i < count; i++) {
    double x[3] = {0};
    for (int d = 0; d < width; d++) x[d] = positions[d * count + i];
    for (int c = 0; c < on->components; c++)
      if (clause ? !weft_formula_is_free(clause->formula, c) : s->springs[i] != 0)
        weft_grip_hold(&s->grips[body_of(s, nodes[i])], c, x);
  }
  return WEFT_OK;
}

static weft_status hold_all(const survey *s) {
  WEFT_EACH_CLAUSE(clause, s->on->statement, WEFT_KEY_DIRICHLET) { WEFT_TRY(hold(s, clause)); }
  return s->springs ? hold(s, NULL) : WEFT_OK;
}

// The faces of a seam move alike.
static void join_seams(const survey *s, const weft_pieces *bodies) {
  const weft_mesh *const mesh = s->on->mesh;
  for (int64_t i = 0; i < mesh->seams.count; i++) {
    const weft_seam *const seam = &mesh->seams.at[i];
    double apart[3] = {0};
    for (int side = 0; side < 2; side++) {
      const weft_element face = seam->face[side];
      const double *const x = weft_corner_position(mesh, face, weft_seam_part(seam, side).corner[0]);
      for (int d = 0; d < mesh->space_dimension; d++) apart[d] = x[d] - apart[d];
    }
    weft_grip_join(&s->grips[weft_piece_of(mesh, bodies, seam->face[0])], apart);
  }
}

static weft_status refuse_motions(const survey *s, int64_t body, const weft_text *motions) {
  const char *const dashes = s->on->statement->dashes;
  WEFT_TRY(weft_text_status(motions));
  if (!motions->length) return WEFT_OK;
  const long long cell = s->first_cells[body];
  if (s->is_of_links) weft_set_error("the part with cell %lld, which only vertices or edges join to the rest,", cell);
  else if (s->count == 1) weft_set_error("the body");
  else weft_set_error("the part with cell %lld, one of %lld in the mesh,", cell, (long long)s->count);
  return WEFT_FAIL(
      WEFT_ERROR_ARGUMENT,
      "the problem is singular: the supports leave %s free to move rigidly, by %s; hold it with %sdirichlet or %srobin",
      weft_last_error(), motions->data, dashes, dashes);
}

static weft_status judge_motions(const survey *s) {
  double lower[3], upper[3], size = 0;
  weft_pieces bodies = {0};
  const weft_status found = s->on->mesh->seams.count ? weft_find_pieces(s->on->mesh, NULL, &bodies) : WEFT_OK;
  if (!found) join_seams(s, &bodies);
  free(bodies.of_vertex);
  WEFT_TRY(found);
  WEFT_TRY(weft_mesh_get_bounds(s->on->mesh, lower, upper));
  for (int d = 0; d < 3; d++) size = fmax(size, upper[d] - lower[d]);
  for (int64_t body = 0; body < s->count; body++) {
    weft_text motions = {0};
    weft_grip_name_motions(&s->grips[body], s->on->components, size, &motions);
    const weft_status status = refuse_motions(s, body, &motions);
    weft_text_clear(&motions);
    WEFT_TRY(status);
  }
  return WEFT_OK;
}

// Holds each link at the nodes that it shares with another. Their `body_of_node` is that of the first to have them.
static weft_status hold_joints(const survey *s, const int32_t *link_of_cell) {
  const weft_mesh *const mesh = s->on->mesh;
  const weft_numbering *const numbering = &s->on->space->numbering;
  int64_t count = s->on->nodes;
  double *positions = NULL;
  WEFT_TRY(WEFT_WORK_NEW(s->work, positions, mesh->space_dimension * count));
  WEFT_TRY(weft_space_get_nodes(s->on->space, NULL, &count, NULL, positions));
  for (int32_t cell = 0; cell < mesh->cells; cell++) {
    const int shape = weft_whole_cell(mesh, cell).shape;
    const int32_t *const nodes = weft_numbering_nodes(numbering, shape, cell);
    for (int i = 0; i < numbering->lattice[shape].count; i++) {
      const int64_t links[2] = {link_of_cell[cell], s->body_of_node[nodes[i]]};
      double x[3] = {0};
      if (links[0] == links[1]) continue;
      for (int d = 0; d < mesh->space_dimension; d++) x[d] = positions[d * count + nodes[i]];
      for (int side = 0; side < 2; side++)
        for (int c = 0; c < s->on->components; c++) weft_grip_hold(&s->grips[links[side]], c, x);
    }
  }
  return WEFT_OK;
}

// A body may be made of links that meet at hinges. One that can turn even if all others stand still is surely loose.
static weft_status judge_hinges(const survey *bodies) {
  const weft_discretisation *const on = bodies->on;
  const int32_t *const first_nodes = on->space->numbering.cell_first;
  survey s = {bodies->work, on, .springs = bodies->springs, .is_of_links = true};
  int32_t *link_of_cell = NULL, count = 0;
  if (on->mesh->seams.count) return WEFT_OK; // a node on a seam has no one position
  WEFT_TRY(WEFT_WORK_NEW(s.work, link_of_cell, on->mesh->cells));
  WEFT_TRY(weft_find_links(weft_mesh_origin(on->mesh), link_of_cell, &count));
  if (count == bodies->count) return WEFT_OK;
  WEFT_TRY(weft_find_links(on->mesh, link_of_cell, &count));
  s.count = count;
  WEFT_TRY(WEFT_WORK_NEW(s.work, s.first_cells, count));
  WEFT_TRY(WEFT_WORK_NEW(s.work, s.grips, count));
  WEFT_TRY(WEFT_WORK_NEW(s.work, s.body_of_node, on->nodes));
  for (int32_t cell = on->mesh->cells; cell-- > 0;) {
    s.first_cells[link_of_cell[cell]] = weft_mesh_tag(on->mesh, cell);
    for (int32_t node = first_nodes[cell]; node < first_nodes[cell + 1]; node++)
      s.body_of_node[node] = link_of_cell[cell];
  }
  WEFT_TRY(hold_all(&s));
  WEFT_TRY(hold_joints(&s, link_of_cell));
  return judge_motions(&s);
}

static weft_status judge_loads(const survey *s) {
  const double allowed_imbalance = 0.01; // as for a whole mesh
  double *load = NULL, (*sums)[2] = NULL;
  int64_t loose = 0, example = 0;
  for (int64_t body = s->count; body-- > 0;)
    if (s->grips[body].count[0] == 0) loose++, example = s->first_cells[body];
  if (!loose) return WEFT_OK;
  WEFT_TRY(fetch(s, weft_add_loads, &load));
  WEFT_TRY(WEFT_WORK_NEW(s->work, sums, s->count));
  for (int64_t i = 0; i < s->on->nodes; i++) sums[body_of(s, i)][0] += load[i], sums[body_of(s, i)][1] += fabs(load[i]);
  for (int64_t body = 0; body < s->count; body++) {
    const double net = fabs(sums[body][0]);
    if (s->grips[body].count[0] > 0) continue;
    WEFT_REQUIRE(
        net <= allowed_imbalance * sums[body][1],
        "the problem is singular and has no solution: the mesh is in %lld parts, and nothing holds the one with "
        "cell %lld against its net load of %g; join the parts, or give each a condition",
        (long long)s->count, (long long)s->first_cells[body], net);
    if (net > 1e-8 * sums[body][1])
      WEFT_WARN(s->on->context,
                "the load on the part with cell %lld, which nothing holds, adds up to %g and not quite to 0; the solve "
                "may not converge",
                (long long)s->first_cells[body], net);
  }
  WEFT_WARN(s->on->context,
            "the mesh is in %lld parts, and nothing holds %lld of them, such as the one with cell %lld; there the "
            "solution is "
            "known only up to a constant",
            (long long)s->count, (long long)loose, (long long)example);
  return WEFT_OK;
}

static bool has_springs(const weft_statement *statement) {
  return weft_count_clauses(statement, WEFT_KEY_REACTION) || weft_count_clauses(statement, WEFT_KEY_ROBIN);
}

static weft_status check_supports(weft_work *work, const weft_discretisation *on) {
  const bool elastic = weft_is_elastic(on->statement);
  const char *dry_run = NULL;
  survey s = {.work = work, .on = on};
  WEFT_TRY(weft_mesh_get_bodies(on->mesh, &s.count, NULL));
  WEFT_TRY(WEFT_WORK_NEW(work, s.first_cells, s.count));
  WEFT_TRY(WEFT_WORK_NEW(work, s.grips, s.count));
  WEFT_TRY(weft_mesh_get_bodies(on->mesh, &s.count, s.first_cells));
  if (s.count > 1) {
    WEFT_TRY(WEFT_WORK_NEW(work, s.body_of_node, on->nodes));
    WEFT_TRY(weft_space_get_bodies(on->space, s.body_of_node));
  }
  if (has_springs(on->statement)) {
    WEFT_TRY(fetch(&s, weft_add_absorption, &s.springs));
    WEFT_TRY(weft_context_get_info(on->context, "dry_run", &dry_run));
    if (!strcmp(dry_run, "1")) return WEFT_OK; // no kernel has run, so no spring shows
  }
  WEFT_TRY(hold_all(&s));
  if (!elastic) return judge_loads(&s);
  WEFT_TRY(judge_motions(&s));
  return judge_hinges(&s);
}

weft_status weft_check_supports(const weft_discretisation *on) {
  weft_work work = {.context = on->context};
  if (weft_own_terms_may_hold(on->statement)) return WEFT_OK;
  return weft_work_end(&work, check_supports(&work, on));
}

// Constants cost no energy if the reaction and Robin terms take them to 0, as their load vectors show.
static weft_status find_free_mean(weft_work *work, const weft_discretisation *on, bool *is_free) {
  double *absorbed = NULL, sums[2] = {0, 0};
  *is_free = false;
  if (weft_space_width(on->space) > 1 || weft_own_terms_may_hold(on->statement)) return WEFT_OK;
  WEFT_EACH_CLAUSE(clause, on->statement, WEFT_KEY_DIRICHLET) {
    weft_region *region = NULL;
    WEFT_TRY(weft_clause_region(work, on, clause, &region));
    if (region && !weft_formula_is_free(clause->formula, 0)) return WEFT_OK;
  }
  if (has_springs(on->statement)) {
    WEFT_TRY(weft_work_begin(work));
    WEFT_TRY(weft_work_vector(work, on->nodes, &absorbed));
    WEFT_TRY(weft_fill(on->context, weft_device_span(absorbed, on->nodes), 0));
    WEFT_TRY(weft_add_absorption(on, weft_device_span(absorbed, on->nodes)));
    WEFT_TRY(weft_work_sum(work, on->nodes, absorbed, sums));
  }
  *is_free = sums[1] == 0;
  return WEFT_OK;
}

weft_status weft_find_free_mean(const weft_discretisation *on, bool *is_free) {
  weft_work work = {.context = on->context};
  return weft_work_end(&work, find_free_mean(&work, on, is_free));
}
