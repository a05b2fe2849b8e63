// Tensor bases by sum factorisation. A source is swept along z, y and x in turn, and a sink along x, y and z. The
// outermost sweep also gathers or scatters, and the x sweep stays in registers for the pointwise stage.
//
// That takes 8 sweeps for a gradient, and one more for the value. A field that `interpolates_first` takes 6 for both:
// it goes to the points along y and x beforehand, and is then differentiated there.
#ifndef WEFT_KERNELS_FUSED_TENSOR_H
#define WEFT_KERNELS_FUSED_TENSOR_H

#include "kernels/fused/lines.h"
#include "kernels/fused/prefetch.h"

// Reads a line of a source's nodes from the vector, or from the box.
WEFT_INLINE void weft_read_nodes(const weft_plan *plan, int f, weft_work work, weft_line line, bool through_vector,
                                 int c, int count, weft_real *nodal) {
  const weft_field_plan *const field = &plan->fields[f];
  if (!through_vector) weft_load_line(plan, work.scratch, line, weft_box_channel(field, 0, c), count, nodal);
  else
    WEFT_FOR (n, count) nodal[n] = weft_read_node(plan, f, work, weft_node_on_line(plan, field, line, n), c);
}

WEFT_INLINE void weft_write_nodes(const weft_plan *plan, int f, weft_work work, weft_line line, bool through_vector,
                                  int c, int count, const weft_real *nodal) {
  const weft_field_plan *const field = &plan->fields[f];
  if (!through_vector) weft_store_line(plan, work.scratch, line, weft_box_channel(field, 0, c), count, nodal);
  else
    WEFT_FOR (n, count) weft_write_node(plan, f, work, weft_node_on_line(plan, field, line, n), c, nodal[n]);
}

// Each line that meets the vector prefetches as many of the next batch's nodes as it has.
WEFT_INLINE void weft_prefetch_line(const weft_plan *plan, int f, weft_work work, weft_line line, int lines,
                                    int count) {
  weft_prefetch_nodes(plan, f, work, count * (line.u + lines * line.v), count);
}

// For a field that interpolates first: takes a z plane of nodes to the points along an axis, or back.
WEFT_INLINE void weft_interpolation_sweep(const weft_plan *plan, int f, weft_work work, int axis) {
  const weft_field_plan *const field = &plan->fields[f];
  const weft_axis_plan *const table = &field->first_axis[axis];
  const bool through_vector = axis == 1;
  const int points = weft_points_along(plan, axis),
            lines = axis == 1 ? field->first_axis[0].nodes : field->axis[1].nodes;
  weft_real nodal[WEFT_EXTENT(plan, line)], at_points[WEFT_EXTENT(plan, line)];
  WEFT_FOREACH_2D (u, v, lines, 1) {
    const weft_line line = {axis, u, work.plane + v};
    if (through_vector) weft_prefetch_line(plan, f, work, line, lines, table->nodes);
    WEFT_LOOP (c, field->components) {
      weft_prefetch_step(plan, work);
      if (f < plan->sources) {
        weft_read_nodes(plan, f, work, line, through_vector, c, table->nodes, nodal);
        weft_apply_table(plan, f, work, table, points, false, nodal, at_points);
        weft_store_line(plan, work.scratch, line, weft_box_channel(field, 0, c), points, at_points);
      } else {
        weft_load_line(plan, work.scratch, line, weft_box_channel(field, 0, c), points, at_points);
        weft_apply_table(plan, f, work, table, points, false, at_points, nodal);
        weft_write_nodes(plan, f, work, line, through_vector, c, table->nodes, nodal);
      }
    }
  }
}

WEFT_INLINE void weft_interpolate_planes(const weft_plan *plan, int f, weft_work work) {
  WEFT_UNROLL_NONE for (work.plane = 0; work.plane < plan->fields[f].axis[2].nodes; work.plane++) {
    weft_interpolation_sweep(plan, f, work, f < plan->sources);
    WEFT_SYNC();
    weft_interpolation_sweep(plan, f, work, f >= plan->sources);
  }
}

WEFT_INLINE bool weft_meets_vector(const weft_plan *plan, int f, int axis) {
  return axis == plan->dimension - 1 && !plan->fields[f].interpolates_first;
}

// Whether the value matters on the points' side of a sweep along y or z.
WEFT_INLINE bool weft_carries_value(const weft_field_plan *field, int axis) {
  return field->value || field->derived[0] || (axis == 2 && field->derived[1]);
}

// The sweep along y also takes the derivative along z to the points.
WEFT_INLINE bool weft_carries_derivative(const weft_field_plan *field, int axis) {
  return axis == 1 && field->derived[2] && !field->axis[1].identity;
}

// Takes one component of a source along a line in y or z.
WEFT_INLINE void weft_sweep_line(const weft_plan *plan, int f, weft_work work, weft_line line, int c) {
  const bool through_vector = weft_meets_vector(plan, f, line.axis);
  const weft_field_plan *const field = &plan->fields[f];
  const weft_axis_plan *const table = &field->axis[line.axis];
  const int points = weft_points_along(plan, line.axis);
  const bool value = weft_carries_value(field, line.axis);
  weft_real nodal[WEFT_EXTENT(plan, line)], at_points[WEFT_EXTENT(plan, line)];
  weft_prefetch_step(plan, work);
  if (value || field->derived[line.axis]) weft_read_nodes(plan, f, work, line, through_vector, c, table->nodes, nodal);
  if (value && (through_vector || !table->identity)) {
    weft_apply_table(plan, f, work, table, points, false, nodal, at_points);
    weft_store_line(plan, work.scratch, line, weft_box_channel(field, 0, c), points, at_points);
  }
  if (field->derived[line.axis]) {
    weft_apply_table(plan, f, work, table, points, true, nodal, at_points);
    weft_store_line(plan, work.scratch, line, weft_axis_channel(field, line.axis, c), points, at_points);
  }
  if (!weft_carries_derivative(field, line.axis)) return;
  weft_load_line(plan, work.scratch, line, weft_axis_channel(field, 2, c), table->nodes, nodal);
  weft_apply_table(plan, f, work, table, points, false, nodal, at_points);
  weft_store_line(plan, work.scratch, line, weft_axis_channel(field, 2, c), points, at_points);
}

// The transpose, for a sink.
WEFT_INLINE void weft_sweep_line_back(const weft_plan *plan, int f, weft_work work, weft_line line, int c) {
  const bool through_vector = weft_meets_vector(plan, f, line.axis);
  const weft_field_plan *const field = &plan->fields[f];
  const weft_axis_plan *const table = &field->axis[line.axis];
  const int points = weft_points_along(plan, line.axis);
  const bool value = weft_carries_value(field, line.axis);
  weft_real at_points[WEFT_EXTENT(plan, line)], nodal[WEFT_EXTENT(plan, line)], more[WEFT_EXTENT(plan, line)];
  weft_prefetch_step(plan, work);
  if (value) {
    weft_load_line(plan, work.scratch, line, weft_box_channel(field, 0, c), points, at_points);
    weft_apply_table(plan, f, work, table, points, false, at_points, nodal);
  }
  if (field->derived[line.axis]) {
    weft_load_line(plan, work.scratch, line, weft_axis_channel(field, line.axis, c), points, at_points);
    weft_apply_table(plan, f, work, table, points, true, at_points, more);
    WEFT_FOR (n, table->nodes) nodal[n] = value ? nodal[n] + more[n] : more[n];
  }
  if (value || field->derived[line.axis]) weft_write_nodes(plan, f, work, line, through_vector, c, table->nodes, nodal);
  if (!weft_carries_derivative(field, line.axis)) return;
  weft_load_line(plan, work.scratch, line, weft_axis_channel(field, 2, c), points, at_points);
  weft_apply_table(plan, f, work, table, points, false, at_points, nodal);
  weft_store_line(plan, work.scratch, line, weft_axis_channel(field, 2, c), table->nodes, nodal);
}

// The lines of a sweep along y or z lie at the nodes in x. Those along z lie at nodes in y, and the others at points in
// z.
WEFT_INLINE int weft_lines_across(const weft_plan *plan, int f, int axis) {
  return axis == 2 ? plan->fields[f].axis[1].nodes : plan->planes;
}

WEFT_INLINE weft_line weft_begin_line(const weft_plan *plan, int f, weft_work work, int axis, int u, int v) {
  const weft_axis_plan *const axes = plan->fields[f].axis;
  const weft_line line = {axis, u, axis == plan->dimension - 1 ? v : work.plane + v};
  if (weft_meets_vector(plan, f, axis)) weft_prefetch_line(plan, f, work, line, axes[0].nodes, axes[axis].nodes);
  return line;
}

// A sweep of every line, forwards or back. One thread takes all of a line's components, unless the team has several
// groups. Neighbouring threads then take neighbouring nodes of the vector, or within the box different components,
// which lie on different banks.
#define WEFT_SWEEP_LINES(plan, f, work, axis, sweep)                                                                   \
  const int across = weft_lines_across(plan, f, axis), components = (plan)->fields[f].components;                      \
  const bool shared = WEFT_USES(plan, boxed), outermost = (axis) == (plan)->dimension - 1;                             \
  WEFT_FOREACH_2D (u, task, (plan)->fields[f].axis[0].nodes, shared ? across * components : across) {                  \
    const int v = !shared ? task : outermost ? task % across : task / components;                                      \
    const weft_line line = weft_begin_line(plan, f, work, axis, u, v);                                                 \
    WEFT_LOOP (c, shared ? 1 : components)                                                                             \
      sweep(plan, f, work, line, !shared ? c : outermost ? task / across : task % components);                         \
  }

WEFT_INLINE void weft_tensor_sweep(const weft_plan *plan, int f, weft_work work,
                                   int axis){WEFT_SWEEP_LINES(plan, f, work, axis, weft_sweep_line)}

WEFT_INLINE void weft_tensor_sweep_back(const weft_plan *plan, int f, weft_work work,
                                        int axis){WEFT_SWEEP_LINES(plan, f, work, axis, weft_sweep_line_back)}

// The x sweep that gives derivative d of a source's component c along a pencil.
WEFT_INLINE void weft_sweep_pencil(const weft_plan *plan, int f, weft_work work, weft_line line, int d, int c,
                                   weft_real *at_points) {
  const weft_field_plan *const field = &plan->fields[f];
  const int along = field->along[d], slot = along == WEFT_NO_AXIS ? 0 : field->slot[along];
  weft_real nodal[WEFT_EXTENT(plan, line)];
  weft_load_line(plan, work.scratch, line, weft_box_channel(field, slot, c), field->axis[0].nodes, nodal);
  weft_apply_table(plan, f, work, &field->axis[0], plan->length, along == 0, nodal, at_points);
}

// A sink's x sweeps. That of a value joins that of the derivative along x.
WEFT_INLINE int weft_sweeps_back(const weft_field_plan *field) {
  return field->derivatives - (field->value && field->derived[0]);
}

WEFT_INLINE bool weft_takes_value(const weft_field_plan *field, int d) { return field->value && field->along[d] == 0; }

WEFT_INLINE void weft_sweep_pencil_back(const weft_plan *plan, int f, weft_work work, weft_line line, int d, int c,
                                        const weft_real *at_points, const weft_real *value) {
  const weft_field_plan *const field = &plan->fields[f];
  weft_real nodal[WEFT_EXTENT(plan, line)], more[WEFT_EXTENT(plan, line)];
  weft_apply_table(plan, f, work, &field->axis[0], plan->length, field->along[d] == 0, at_points, nodal);
  if (weft_takes_value(field, d)) {
    weft_apply_table(plan, f, work, &field->axis[0], plan->length, false, value, more);
    WEFT_FOR (n, field->axis[0].nodes) nodal[n] += more[n];
  }
  weft_store_line(plan, work.scratch, line, weft_axis_channel(field, field->along[d], c), field->axis[0].nodes, nodal);
}

#endif
