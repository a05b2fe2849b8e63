// Tensor bases by sum factorisation. A source is swept along z, y and x in turn, and a sink along x, y and z. A thread
// owns a whole line, so each sweep works in place in the slab. The outermost sweep also gathers or scatters, and the x
// sweep stays in registers for the pointwise stage.
#ifndef WEFT_KERNELS_FUSED_TENSOR_H
#define WEFT_KERNELS_FUSED_TENSOR_H

#include "kernels/fused/contract.h"
#include "kernels/fused/prefetch.h"
#include "kernels/fused/restriction.h"

// Applies a direction's table of values or of derivatives: nodes to points for a source, and back for a sink.
WEFT_INLINE void weft_apply_table(const weft_plan *plan, int f, weft_work work, int axis, bool derivative,
                                  const weft_real *in, weft_real *out) {
  const weft_field_plan *const field = &plan->fields[f];
  const int rows = f < plan->sources ? plan->length : field->nodes;
  const int columns = f < plan->sources ? field->nodes : plan->length;
  if (field->collocated && !derivative) {
    WEFT_FOR (r, rows) out[r] = in[r];
    return;
  }
  const int start = axis * field->axis_table + (derivative ? rows * columns : 0);
  const int symmetry = derivative ? -field->folded : field->folded;
  weft_contract(WEFT_TABLES(field, &work.arguments->fields[f]) + start, symmetry, rows, columns, in, out);
}

// A line of the slab along an axis, at `u` and `v` in the other two directions.
typedef struct {
  int axis, u, v;
} weft_line;

WEFT_INLINE weft_real *weft_on_line(const weft_plan *plan, weft_real *scratch, weft_line line, int along, int slot) {
  const int axis = line.axis;
  weft_real *const start = weft_slab(plan, scratch, axis == 0 ? 0 : line.u,
                                     axis == 0   ? line.u
                                     : axis == 1 ? 0
                                                 : line.v,
                                     axis == 2 ? 0 : line.v, 0);
  return weft_slab(plan, start, axis == 0 ? along : 0, axis == 1 ? along : 0, axis == 2 ? along : 0, slot);
}

WEFT_INLINE void weft_load_line(const weft_plan *plan, weft_real *scratch, weft_line line, int slot, int count,
                                weft_real *values) {
  WEFT_FOR (along, count) values[along] = *weft_on_line(plan, scratch, line, along, slot);
}

WEFT_INLINE void weft_store_line(const weft_plan *plan, weft_real *scratch, weft_line line, int slot, int count,
                                 const weft_real *values) {
  WEFT_FOR (along, count) *weft_on_line(plan, scratch, line, along, slot) = values[along];
}

// The lines of a y or z sweep lie at the nodes in x, and in the remaining direction at nodes (y) or points (z).
WEFT_INLINE int weft_lines_across(const weft_plan *plan, const weft_field_plan *field, int axis) {
  return axis == 2 ? field->nodes : plan->planes;
}

// The node of an element at `along` on a line of the outermost sweep.
WEFT_INLINE weft_node weft_node_on_line(const weft_field_plan *field, weft_line line, int along) {
  const int n = field->nodes;
  return line.axis == 2 ? weft_node_sum(line.u + n * line.v, n * n * along) : weft_node_sum(line.u, n * along);
}

// Takes a source from nodes to points along y or z.
WEFT_INLINE void weft_tensor_sweep(const weft_plan *plan, int f, weft_work work, int axis) {
  const weft_field_plan *const field = &plan->fields[f];
  const bool outermost = axis == plan->dimension - 1;
  weft_real nodal[WEFT_EXTENT(plan, line)], at_points[WEFT_EXTENT(plan, line)];
  WEFT_FOREACH_2D (u, v, field->nodes, weft_lines_across(plan, field, axis)) {
    const weft_line line = {axis, u, outermost ? v : work.plane + v};
    if (outermost) weft_prefetch_nodes(plan, f, work, field->nodes * (u + field->nodes * v), field->nodes);
    WEFT_LOOP (c, field->components) {
      weft_tick(plan, work);
      if (outermost) {
        WEFT_FOR (n, field->nodes) nodal[n] = weft_read_node(plan, f, work, weft_node_on_line(field, line, n), c);
      } else {
        weft_load_line(plan, work.scratch, line, weft_slot(field, 0, c), field->nodes, nodal);
      }
      if (outermost || !field->collocated) {
        weft_apply_table(plan, f, work, axis, false, nodal, at_points);
        weft_store_line(plan, work.scratch, line, weft_slot(field, 0, c), plan->length, at_points);
      }
      if (!field->gradient) continue;
      weft_apply_table(plan, f, work, axis, true, nodal, at_points);
      weft_store_line(plan, work.scratch, line, weft_slot(field, axis, c), plan->length, at_points);
      if (outermost || field->collocated) continue;
      weft_load_line(plan, work.scratch, line, weft_slot(field, 2, c), field->nodes, nodal);
      weft_apply_table(plan, f, work, axis, false, nodal, at_points);
      weft_store_line(plan, work.scratch, line, weft_slot(field, 2, c), plan->length, at_points);
    }
  }
}

// Takes a sink from points to nodes along y or z.
WEFT_INLINE void weft_tensor_sweep_back(const weft_plan *plan, int f, weft_work work, int axis) {
  const weft_field_plan *const field = &plan->fields[f];
  const bool outermost = axis == plan->dimension - 1;
  weft_real at_points[WEFT_EXTENT(plan, line)], nodal[WEFT_EXTENT(plan, line)], more[WEFT_EXTENT(plan, line)];
  WEFT_FOREACH_2D (u, v, field->nodes, weft_lines_across(plan, field, axis)) {
    const weft_line line = {axis, u, outermost ? v : work.plane + v};
    if (outermost) weft_prefetch_nodes(plan, f, work, field->nodes * (u + field->nodes * v), field->nodes);
    WEFT_LOOP (c, field->components) {
      weft_tick(plan, work);
      weft_load_line(plan, work.scratch, line, weft_slot(field, 0, c), plan->length, at_points);
      weft_apply_table(plan, f, work, axis, false, at_points, nodal);
      if (field->gradient) {
        weft_load_line(plan, work.scratch, line, weft_slot(field, axis, c), plan->length, at_points);
        weft_apply_table(plan, f, work, axis, true, at_points, more);
        WEFT_FOR (n, field->nodes) nodal[n] += more[n];
      }
      if (outermost) {
        WEFT_FOR (n, field->nodes) weft_write_node(plan, f, work, weft_node_on_line(field, line, n), c, nodal[n]);
        continue;
      }
      weft_store_line(plan, work.scratch, line, weft_slot(field, 0, c), field->nodes, nodal);
      if (!field->gradient || field->collocated) continue;
      weft_load_line(plan, work.scratch, line, weft_slot(field, 2, c), plan->length, at_points);
      weft_apply_table(plan, f, work, axis, false, at_points, nodal);
      weft_store_line(plan, work.scratch, line, weft_slot(field, 2, c), field->nodes, nodal);
    }
  }
}

// The x sweep of one pencil, into values[slot][point].
WEFT_INLINE void weft_tensor_pencil(const weft_plan *plan, int f, weft_work work, weft_line line, weft_real *values) {
  const weft_field_plan *const field = &plan->fields[f];
  weft_real nodal[WEFT_EXTENT(plan, line)];
  WEFT_FOR (d, field->derivatives) {
    WEFT_LOOP (c, field->components) {
      const int slot = weft_slot(field, d, c);
      weft_load_line(plan, work.scratch, line, slot, field->nodes, nodal);
      weft_apply_table(plan, f, work, 0, field->gradient && d == 0, nodal, values + (int64_t)slot * plan->length);
    }
  }
}

WEFT_INLINE void weft_tensor_pencil_back(const weft_plan *plan, int f, weft_work work, weft_line line,
                                         const weft_real *values) {
  const weft_field_plan *const field = &plan->fields[f];
  weft_real nodal[WEFT_EXTENT(plan, line)];
  WEFT_FOR (d, field->derivatives) {
    WEFT_LOOP (c, field->components) {
      const int slot = weft_slot(field, d, c);
      weft_apply_table(plan, f, work, 0, field->gradient && d == 0, values + (int64_t)slot * plan->length, nodal);
      weft_store_line(plan, work.scratch, line, slot, field->nodes, nodal);
    }
  }
}

#endif
