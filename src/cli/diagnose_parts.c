// A mesh in several parts: those that touch but are not joined, and those that nothing holds.
#include "diagnose.h"

#include "report.h"
#include <math.h>
#include <stdlib.h>

weft_status warn_of_contact(const weft_mesh *mesh) {
  int64_t parts[2];
  double at[3];
  TRY(weft_mesh_find_contact(mesh, parts, at));
  if (parts[0] < 0) return WEFT_OK;
  warn("%s touch or overlap near (%g, %g, %g), but share no nodes, so they are not connected there; if they should be, "
       "join them in the mesher (in Gmsh, with Coherence or BooleanFragments)",
       parts[0] == parts[1] ? "cells of one part of the mesh" : "two parts of the mesh", at[0], at[1], at[2]);
  return WEFT_OK;
}

typedef struct {
  bool held;
  double load[3], magnitude; // sums over its nodes
} part_state;

typedef struct {
  const problem *equation;
  const discretisation *on;
  int64_t count, nodes;
  int64_t *first_cells, *part_of_node;
  part_state *parts;
  weft_span vector;
  double *values;
} survey;

static weft_status find_fixed(const survey *s) {
  const conditions *list = &s->equation->dirichlet;
  for (int i = 0; i < list->count; i++) {
    int64_t count = 0, *nodes = NULL;
    const weft_status status = list_boundary_nodes(s->on->space, list->items[i].tag, &count, &nodes);
    for (int64_t k = 0; k < count && !status; k++) s->parts[s->part_of_node[nodes[k]]].held = true;
    free(nodes);
    TRY(status);
  }
  return WEFT_OK;
}

static weft_status fetch(const survey *s, weft_status (*add)(const problem *, const discretisation *, weft_span)) {
  TRY(weft_fill(s->on->context, s->vector, 0));
  TRY(add(s->equation, s->on, s->vector));
  return weft_copy(s->on->context, s->vector, weft_host_span(s->values, s->on->length));
}

static weft_status survey_parts(survey *s) {
  const discretisation *on = s->on;
  TRY(NEW(s->first_cells, s->count));
  TRY(NEW(s->parts, s->count));
  TRY(NEW(s->part_of_node, s->nodes));
  TRY(NEW(s->values, on->length));
  TRY(weft_space_allocate(on->space, &s->vector));
  TRY(weft_mesh_get_bodies(on->mesh, &s->count, s->first_cells));
  TRY(weft_space_get_bodies(on->space, s->part_of_node));
  TRY(find_fixed(s));
  TRY(fetch(s, problem_add_absorption));
  for (int64_t i = 0; i < s->nodes; i++) s->parts[s->part_of_node[i]].held |= s->values[i] != 0;
  TRY(fetch(s, problem_add_load));
  for (int64_t i = 0; i < on->length; i++) {
    part_state *part = &s->parts[s->part_of_node[i % s->nodes]];
    part->load[i / s->nodes] += s->values[i];
    part->magnitude += fabs(s->values[i]);
  }
  return WEFT_OK;
}

static weft_status judge_parts(const survey *s) {
  const double allowed_imbalance = 0.01; // as for a whole mesh
  int64_t loose = 0, example = 0;
  for (int64_t i = 0; i < s->count; i++) {
    const part_state *part = &s->parts[i];
    const double net = hypot(hypot(part->load[0], part->load[1]), part->load[2]);
    if (part->held) continue;
    if (net > allowed_imbalance * part->magnitude)
      return FAIL(WEFT_ERROR_ARGUMENT,
                  "the problem is singular and has no solution: the mesh is in %lld parts, and nothing holds the one "
                  "with cell %lld against its net load of %g; join the parts, or give each a condition",
                  (long long)s->count, (long long)s->first_cells[i], net);
    if (net > 1e-8 * part->magnitude)
      warn("the load on the part with cell %lld, which nothing holds, adds up to %g and not quite to 0; the solve may "
           "not converge",
           (long long)s->first_cells[i], net);
    if (!loose++) example = s->first_cells[i];
  }
  if (loose)
    warn(
        "the mesh is in %lld parts, and nothing holds %lld of them, such as the one with cell %lld; there the solution "
        "is known only up to a %s",
        (long long)s->count, (long long)loose, (long long)example,
        s->equation->elasticity ? "rigid motion" : "constant");
  return WEFT_OK;
}

weft_status check_parts(const problem *equation, const discretisation *on) {
  survey s = {equation, on, .nodes = on->length / on->components};
  TRY(weft_mesh_get_bodies(on->mesh, &s.count, NULL));
  if (s.count < 2) return WEFT_OK;
  weft_status status = survey_parts(&s);
  if (!status) status = judge_parts(&s);
  weft_free(on->context, &s.vector);
  free(s.values);
  free(s.part_of_node);
  free(s.parts);
  free(s.first_cells);
  return status;
}
