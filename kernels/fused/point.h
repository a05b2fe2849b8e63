// The work at one point: fill the rows from the sources, run the functions, and hand the rows to the sinks.
#ifndef WEFT_KERNELS_FUSED_POINT_H
#define WEFT_KERNELS_FUSED_POINT_H

#include "kernels/fused/restriction.h"

// A range may begin or end within a batch. The function must not see the lanes outside it, whose inputs may be
// anything.
#define WEFT_IS_CUT(plan, work)                                                                                        \
  (WEFT_USES(plan, ranged) && !weft_lanes_are_within((work).batch, (work).arguments->first, (work).arguments->end))

// The pencil's part of the address is kept apart from the rest, which is a constant that instructions can hold.
WEFT_INLINE weft_entries weft_data_at(const weft_plan *plan, int f, weft_work work, weft_pencil pencil, int i, int c) {
  const weft_field_plan *const field = &plan->fields[f];
  const int number = weft_pencil_number(plan, pencil), pencils = weft_pencil_count(plan);
  const weft_entries element =
      weft_batched(weft_field_entries(plan, f, work), field->lanes, weft_data_size(plan, field), work.batch);
  const weft_entries first = weft_entries_from(
      element, field->lanes * weft_point_index(number, pencils, 0, field->components, 0, plan->length));
  return weft_entries_from(first, field->lanes * weft_point_index(0, pencils, c, field->components, i, plan->length));
}

// Derivative d of a field's component c at point i of a pencil, between the x sweep and the functions.
WEFT_INLINE weft_real *weft_value_at(const weft_plan *plan, int f, weft_work work, weft_pencil pencil, int i, int d,
                                     int c, weft_real *first) {
  const weft_field_plan *const field = &plan->fields[f];
  if (WEFT_USES(plan, boxed))
    return weft_box(plan, work.scratch, i, pencil.j, pencil.k, weft_axis_channel(field, field->along[d], c));
  WEFT_RESHAPE(weft_real, values, first, plan->length, plan->channels);
  return &WEFT_AT(values, i, weft_channel(field, d, c));
}

WEFT_INLINE void weft_read_constant_rows(const weft_plan *plan, int f, weft_work work, weft_real *rows) {
  const weft_field_plan *const field = &plan->fields[f];
  if (field->kind == WEFT_FIELD_CELL) {
    const weft_entries cell =
        weft_batched(weft_field_entries(plan, f, work), field->lanes, field->components, work.batch);
    WEFT_FOR (c, field->components)
      rows[field->rows[0] + c] = weft_load_lanes(weft_entries_from(cell, (int64_t)field->lanes * c));
  } else if (field->kind == WEFT_FIELD_UNIFORM) {
    WEFT_FOR (c, field->components)
      rows[field->rows[0] + c] = weft_broadcast(weft_get_entry(weft_component_entries(plan, f, work, c), 0));
  }
}

WEFT_INLINE weft_scalar weft_weight(const weft_plan *plan, const weft_scalar *weights, weft_pencil pencil, int i) {
  const weft_scalar in_y = plan->dimension > 1 ? weights[pencil.j] : 1,
                    in_z = plan->dimension > 2 ? weights[pencil.k] : 1;
  return in_y * in_z * weights[i];
}

WEFT_INLINE weft_real weft_source_value(const weft_plan *plan, int f, weft_work work, weft_pencil pencil, int i, int d,
                                        int c, weft_real *values) {
  const weft_field_plan *const field = &plan->fields[f];
  const weft_field_arguments *const vector = &work.arguments->fields[f];
  switch (field->kind) {
  case WEFT_FIELD_DATA: {
    const weft_entries place = weft_data_at(plan, f, work, pencil, i, c);
    return plan->data_read_once ? weft_load_lanes_once(place) : weft_load_lanes(place);
  }
  case WEFT_FIELD_WEIGHT: return weft_broadcast(weft_weight(plan, WEFT_TABLES(field, vector), pencil, i));
  case WEFT_FIELD_WEIGHTS:
    return weft_broadcast(WEFT_TABLES(field, vector)[weft_pencil_number(plan, pencil) * plan->length + i]);
  case WEFT_FIELD_POSITION:
    return weft_broadcast(WEFT_TABLES(field, vector)[c == 0 ? i : c == 1 ? pencil.j : pencil.k]);
  default: return *weft_value_at(plan, f, work, pencil, i, d, c, values);
  }
}

// A function sees each of this thread's lanes as a point.
WEFT_INLINE void weft_run_step(const weft_plan *plan, int s, const weft_arguments *arguments, weft_real *rows) {
  const weft_step_plan *const step = &plan->step[s];
  const weft_scalar *in[WEFT_EXTENT(plan, ports)];
  weft_scalar *out[WEFT_EXTENT(plan, ports)];
  WEFT_FOR (a, step->inputs) in[a] = (const weft_scalar *)&rows[plan->wires[step->wire + a]];
  WEFT_FOR (a, step->outputs) out[a] = (weft_scalar *)&rows[plan->wires[step->wire + step->inputs + a]];
  void *const parameters = step->sized ? (void *)&step->sizes : arguments->parameters;
  const int status = WEFT_STEP_FUNCTION(arguments, s, parameters, WEFT_THREAD_LANES, in, out);
  if (status != 0) *arguments->status = status;
}

WEFT_INLINE void weft_read_point(const weft_plan *plan, int f, weft_work work, weft_pencil pencil, int i,
                                 weft_real *values, weft_real *rows) {
  const weft_field_plan *const field = &plan->fields[f];
  if (field->kind == WEFT_FIELD_CELL || field->kind == WEFT_FIELD_UNIFORM) return;
  WEFT_FOR (d, field->derivatives) {
    WEFT_FOR (c, field->components) {
      weft_real value = weft_source_value(plan, f, work, pencil, i, d, c, values);
      if (WEFT_USES(plan, has_joins) && field->negated[d]) value = -value;
      if (WEFT_USES(plan, has_joins) && field->joins[d]) value += rows[field->rows[d] + c];
      rows[field->rows[d] + c] =
          WEFT_IS_CUT(plan, work) ? weft_copy_from_within(value, work.batch, work.arguments->first, work.arguments->end)
                                  : value;
    }
  }
}

WEFT_INLINE void weft_read_first_position(const weft_plan *plan, int f, weft_work work, weft_pencil pencil,
                                          weft_real *rows) {
  if (plan->fields[f].kind == WEFT_FIELD_POSITION) weft_read_point(plan, f, work, pencil, 0, rows, rows);
}

// Fills the rows that stay the same along a pencil.
WEFT_INLINE void weft_begin_pencil(const weft_plan *plan, weft_work work, weft_pencil pencil, weft_real *rows) {
  WEFT_EACH_SOURCE(plan, f, weft_read_constant_rows(plan, f, work, rows));
  if (!plan->step[0].per_pencil) return;
  WEFT_EACH_SOURCE(plan, f, weft_read_first_position(plan, f, work, pencil, rows));
  weft_run_step(plan, 0, work.arguments, rows);
}

WEFT_INLINE weft_real weft_sink_value(const weft_plan *plan, int f, weft_work work, int d, int c,
                                      const weft_real *rows) {
  const weft_field_plan *const field = &plan->fields[f];
  const int row = field->rows[d] + c * field->choices;
  weft_real value = rows[row];
  // Selecting keeps the rows in registers, where an index known only at run time would not.
  WEFT_FOR (choice, field->choices - 1) {
    if (choice + 1 == work.arguments->probe_choice) value = rows[row + choice + 1];
  }
  if (WEFT_USES(plan, has_joins) && field->negated[d]) value = -value;
  return WEFT_IS_CUT(plan, work) ? weft_keep_within(value, work.batch, work.arguments->first, work.arguments->end)
                                 : value;
}

WEFT_INLINE void weft_write_point(const weft_plan *plan, int f, weft_work work, weft_pencil pencil, int i,
                                  const weft_real *rows, weft_real *values) {
  const weft_field_plan *const field = &plan->fields[f];
  WEFT_FOR (d, field->derivatives) {
    WEFT_FOR (c, field->components) {
      const weft_real value = weft_sink_value(plan, f, work, d, c, rows);
      if (field->kind != WEFT_FIELD_DATA) *weft_value_at(plan, f, work, pencil, i, d, c, values) = value;
      else weft_store_lanes(weft_data_at(plan, f, work, pencil, i, c), work.batch, work.arguments->add, value);
    }
  }
}

// Runs the active steps on a unit vector, which gives a column of the matrix that a linear function stands for.
WEFT_INLINE void weft_probe(const weft_plan *plan, const weft_arguments *arguments, int column, weft_real *rows) {
  WEFT_FOR (r, plan->active_in) rows[r] = weft_broadcast(r == column ? 1 : 0);
  WEFT_EACH_ACTIVE_STEP(plan, s, weft_run_step(plan, s, arguments, rows));
}

WEFT_INLINE void weft_evaluate_point(const weft_plan *plan, weft_work work, weft_real *rows) {
  const weft_arguments *const arguments = work.arguments;
  if (WEFT_THREAD_LANES == 1 && WEFT_IS_CUT(plan, work)) return;
  WEFT_EACH_EARLY_STEP(plan, s, if (!plan->step[s].per_pencil) weft_run_step(plan, s, arguments, rows));
  if (plan->run == WEFT_RUN_FORWARD) {
    WEFT_EACH_ACTIVE_STEP(plan, s, weft_run_step(plan, s, arguments, rows));
  } else if (plan->run == WEFT_RUN_PROBE) {
    weft_probe(plan, arguments, arguments->probe_row, rows);
  } else if (plan->run == WEFT_RUN_MATRIX) {
    WEFT_RESHAPE(weft_real, matrix, rows + plan->transposed_row, plan->active_out, plan->active_in);
    WEFT_LOOP (column, plan->active_in) {
      weft_probe(plan, arguments, column, rows);
      WEFT_FOR (r, plan->active_out) WEFT_AT(matrix, r, column) = rows[plan->output_row + r];
    }
  } else {
    WEFT_LOOP (column, plan->active_in) {
      weft_probe(plan, arguments, column, rows);
      weft_real sum = rows[plan->output_row] * rows[plan->dual_row];
      WEFT_FOR (r, plan->active_out - 1) sum += rows[plan->output_row + r + 1] * rows[plan->dual_row + r + 1];
      rows[plan->transposed_row + column] = sum;
    }
  }
}

WEFT_INLINE void weft_run_point(const weft_plan *plan, weft_work work, weft_pencil pencil, int i, weft_real *values,
                                weft_real *rows) {
  WEFT_EACH_SOURCE(plan, f, weft_read_point(plan, f, work, pencil, i, values, rows));
  weft_evaluate_point(plan, work, rows);
  WEFT_EACH_SINK(plan, f, weft_write_point(plan, f, work, pencil, i, rows, values));
}

#endif
