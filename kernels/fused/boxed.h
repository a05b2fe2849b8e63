// The x sweeps and the points, for fields so wide that a pencil's values would not fit in a thread's registers. They
// stay in the box, so the team can grow: it shares out components in the sweeps, and then a pencil's points.
#ifndef WEFT_KERNELS_FUSED_BOXED_H
#define WEFT_KERNELS_FUSED_BOXED_H

#include "kernels/fused/point.h"
#include "kernels/fused/tensor.h"

WEFT_INLINE void weft_sweep_in_box(const weft_plan *plan, int f, weft_work work) {
  const weft_field_plan *const field = &plan->fields[f];
  weft_real at_points[WEFT_EXTENT(plan, line)];
  WEFT_FOREACH_3D (j, k, c, plan->across[0], plan->planes, field->components) {
    const weft_line line = {0, j, work.plane + k};
    // Backwards, since the derivative along x overwrites what the value needs.
    WEFT_FOR (later, field->derivatives) {
      const int d = field->derivatives - 1 - later;
      weft_sweep_pencil(plan, f, work, line, d, c, at_points);
      weft_store_line(plan, work.scratch, line, weft_axis_channel(field, field->along[d], c), plan->length, at_points);
    }
  }
}

WEFT_INLINE void weft_sweep_back_in_box(const weft_plan *plan, int f, weft_work work) {
  const weft_field_plan *const field = &plan->fields[f];
  weft_real at_points[WEFT_EXTENT(plan, line)], value[WEFT_EXTENT(plan, line)];
  WEFT_FOREACH_3D (j, k, c, plan->across[0], plan->planes, field->components) {
    const weft_line line = {0, j, work.plane + k};
    WEFT_FOR (d, weft_sweeps_back(field)) {
      weft_load_line(plan, work.scratch, line, weft_axis_channel(field, field->along[d], c), plan->length, at_points);
      if (weft_takes_value(field, d))
        weft_load_line(plan, work.scratch, line, weft_axis_channel(field, WEFT_NO_AXIS, c), plan->length, value);
      weft_sweep_pencil_back(plan, f, work, line, d, c, at_points, value);
    }
  }
}

WEFT_INLINE void weft_run_boxed_pencils(const weft_plan *plan, weft_work work) {
  WEFT_EACH_SOURCE(plan, f, if (WEFT_IS_TENSOR(plan, &plan->fields[f])) weft_sweep_in_box(plan, f, work));
  WEFT_SYNC();
  WEFT_FOREACH_3D (j, k, group, plan->across[0], plan->planes, plan->groups) {
    const weft_pencil pencil = {j, work.plane + k};
    weft_real rows[WEFT_EXTENT(plan, rows)];
    weft_begin_pencil(plan, work, pencil, rows);
    WEFT_UNROLL_NONE for (int i = group; i < plan->length; i += plan->groups)
        weft_run_point(plan, work, pencil, i, work.scratch, rows);
  }
  WEFT_SYNC();
  WEFT_EACH_SINK(plan, f, if (WEFT_IS_TENSOR(plan, &plan->fields[f])) weft_sweep_back_in_box(plan, f, work));
}

#endif
