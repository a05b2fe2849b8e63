// The work at one point: fill the rows from the sources, run the functions, and hand the rows to the sinks.
#ifndef WEFT_KERNELS_FUSED_POINT_H
#define WEFT_KERNELS_FUSED_POINT_H

#include "kernels/fused/restriction.h"

// A range may begin or end within a batch. The function must not see the lanes outside it, whose inputs may be
// anything.
#define WEFT_IS_CUT(plan, work)                                                                                        \
  (WEFT_USES(plan, ranged) && !weft_lanes_are_within((work).batch, (work).arguments->first, (work).arguments->end))

// The pencil's part of the address is kept apart from the rest, which is a constant that instructions can hold.
WEFT_INLINE double *weft_data_at(const weft_plan *plan, int f, weft_work work, weft_pencil pencil, int i, int c) {
  const weft_field_plan *const field = &plan->fields[f];
  const int number = weft_pencil_number(plan, pencil), pencils = weft_pencil_count(plan);
  double *const element =
      weft_batched((double *)work.arguments->fields[f].data, field->lanes, weft_data_size(plan, field), work.batch);
  double *const first =
      element + field->lanes * weft_point_index(number, pencils, 0, field->components, 0, plan->length);
  return first + field->lanes * weft_point_index(0, pencils, c, field->components, i, plan->length);
}

WEFT_INLINE void weft_read_constant_rows(const weft_plan *plan, int f, weft_work work, weft_real *rows) {
  const weft_field_plan *const field = &plan->fields[f];
  const weft_field_arguments *const vector = &work.arguments->fields[f];
  if (field->kind == WEFT_FIELD_CELL) {
    WEFT_RESHAPE(const double, cell, weft_batched((double *)vector->data, field->lanes, field->components, work.batch),
                 field->lanes, field->components);
    WEFT_FOR (c, field->components) rows[field->rows[0] + c] = weft_load_lanes(&WEFT_AT(cell, 0, c));
  } else if (field->kind == WEFT_FIELD_UNIFORM) {
    WEFT_FOR (c, field->components)
      rows[field->rows[0] + c] = weft_broadcast(weft_get_entry(weft_component_entries(plan, f, work, c), 0));
  }
}

WEFT_INLINE double weft_weight(const weft_plan *plan, const double *weights, weft_pencil pencil, int i) {
  const double in_y = plan->dimension > 1 ? weights[pencil.j] : 1, in_z = plan->dimension > 2 ? weights[pencil.k] : 1;
  return in_y * in_z * weights[i];
}

// Value r of a source at point i of a pencil.
WEFT_INLINE weft_real weft_source_value(const weft_plan *plan, int f, weft_work work, weft_pencil pencil, int i, int r,
                                        const weft_real *first) {
  const weft_field_plan *const field = &plan->fields[f];
  WEFT_RESHAPE(const weft_real, values, first, plan->length, plan->channels);
  const weft_field_arguments *const vector = &work.arguments->fields[f];
  switch (field->kind) {
  case WEFT_FIELD_DATA: {
    const double *const place = weft_data_at(plan, f, work, pencil, i, r);
    return plan->data_read_once ? weft_load_lanes_once(place) : weft_load_lanes(place);
  }
  case WEFT_FIELD_WEIGHT: return weft_broadcast(weft_weight(plan, WEFT_TABLES(field, vector), pencil, i));
  case WEFT_FIELD_WEIGHTS: return weft_broadcast(vector->tables[weft_pencil_number(plan, pencil) * plan->length + i]);
  case WEFT_FIELD_POSITION:
    return weft_broadcast(WEFT_TABLES(field, vector)[r == 0 ? i : r == 1 ? pencil.j : pencil.k]);
  default: return WEFT_AT(values, i, field->channel + r);
  }
}

// A function sees each of this thread's lanes as a point.
WEFT_INLINE void weft_run_step(const weft_plan *plan, int s, const weft_arguments *arguments, weft_real *rows) {
  const weft_step_plan *const step = &plan->step[s];
  const double *in[WEFT_EXTENT(plan, ports)];
  double *out[WEFT_EXTENT(plan, ports)];
  WEFT_FOR (a, step->inputs) in[a] = (const double *)&rows[plan->wires[step->wire + a]];
  WEFT_FOR (a, step->outputs) out[a] = (double *)&rows[plan->wires[step->wire + step->inputs + a]];
  void *const parameters = step->sized ? (void *)&step->sizes : arguments->parameters;
  const int status = WEFT_STEP_FUNCTION(arguments, s, parameters, WEFT_THREAD_LANES, in, out);
  if (status != 0) *arguments->status = status;
}

WEFT_INLINE void weft_read_point(const weft_plan *plan, int f, weft_work work, weft_pencil pencil, int i,
                                 const weft_real *values, weft_real *rows) {
  const weft_field_plan *const field = &plan->fields[f];
  if (field->kind == WEFT_FIELD_CELL || field->kind == WEFT_FIELD_UNIFORM) return;
  WEFT_FOR (d, field->derivatives) {
    WEFT_FOR (c, field->components) {
      const weft_real value = weft_source_value(plan, f, work, pencil, i, d * field->components + c, values);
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
  return WEFT_IS_CUT(plan, work) ? weft_keep_within(value, work.batch, work.arguments->first, work.arguments->end)
                                 : value;
}

WEFT_INLINE void weft_write_point(const weft_plan *plan, int f, weft_work work, weft_pencil pencil, int i,
                                  const weft_real *rows, weft_real *first) {
  const weft_field_plan *const field = &plan->fields[f];
  WEFT_RESHAPE(weft_real, values, first, plan->length, plan->channels);
  WEFT_FOR (d, field->derivatives) {
    WEFT_FOR (c, field->components) {
      const weft_real value = weft_sink_value(plan, f, work, d, c, rows);
      if (field->kind != WEFT_FIELD_DATA) WEFT_AT(values, i, weft_channel(field, d, c)) = value;
      else weft_store_lanes(weft_data_at(plan, f, work, pencil, i, c), work.batch, work.arguments->add, value);
    }
  }
}

// Runs the last step on a unit vector, which gives a column of the matrix that a linear function stands for.
WEFT_INLINE void weft_probe(const weft_plan *plan, const weft_arguments *arguments, int column, weft_real *rows) {
  WEFT_FOR (r, plan->active_in) rows[r] = weft_broadcast(r == column ? 1 : 0);
  weft_run_step(plan, plan->steps - 1, arguments, rows);
}

WEFT_INLINE void weft_evaluate_point(const weft_plan *plan, weft_work work, weft_real *rows) {
  const weft_arguments *const arguments = work.arguments;
  if (WEFT_THREAD_LANES == 1 && WEFT_IS_CUT(plan, work)) return;
  WEFT_EACH_EARLY_STEP(plan, s, if (!plan->step[s].per_pencil) weft_run_step(plan, s, arguments, rows));
  if (plan->run == WEFT_RUN_FORWARD) {
    weft_run_step(plan, plan->steps - 1, arguments, rows);
  } else if (plan->run == WEFT_RUN_PROBE) {
    weft_probe(plan, arguments, arguments->probe_row, rows);
  } else {
    WEFT_LOOP (column, plan->active_in) {
      weft_probe(plan, arguments, column, rows);
      weft_real sum = rows[plan->output_row] * rows[plan->dual_row];
      WEFT_FOR (r, plan->active_out - 1) sum += rows[plan->output_row + r + 1] * rows[plan->dual_row + r + 1];
      rows[plan->transposed_row + column] = sum;
    }
  }
}

#endif
