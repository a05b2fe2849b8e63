// Bases without a tensor structure. A thread sums a block of rows at once, so that each value that it loads serves
// several multiplications. The host lays the tables out in the order in which they are read.
#ifndef WEFT_KERNELS_DENSE_H
#define WEFT_KERNELS_DENSE_H

#include "kernels/contract.h"
#include "kernels/restriction.h"

// Every pencil reads all of a source's nodes, so they lie outside the slab.
WEFT_INLINE weft_real *weft_dense_node(const weft_field_plan *field, weft_real *scratch, int node, int c) {
  WEFT_RESHAPE(weft_real, nodal, scratch + (int64_t)field->scratch * WEFT_SCRATCH_STRIDE, WEFT_SCRATCH_STRIDE,
               field->nodes, field->components);
  return &WEFT_AT(nodal, 0, node, c);
}

WEFT_INLINE void weft_dense_gather(const weft_plan *plan, int f, weft_work work) {
  const weft_field_plan *const field = &plan->fields[f];
  WEFT_FOREACH (node, field->nodes) {
    WEFT_LOOP (c, field->components) {
      *weft_dense_node(field, work.scratch, node, c) = weft_read_node(plan, f, work, weft_node_sum(node, 0), c);
    }
  }
}

// Evaluates a source on one pencil, into values[slot][point].
WEFT_INLINE void weft_dense_pencil(const weft_plan *plan, int f, weft_work work, int pencil, weft_real *values) {
  const weft_field_plan *const field = &plan->fields[f];
  const int rows = field->derivatives * plan->length;
  WEFT_RESHAPE(const double, table, work.arguments->fields[f].tables, rows, field->nodes, weft_pencil_count(plan));
  weft_real sums[WEFT_EXTENT(plan, line)];
  WEFT_LOOP (c, field->components) {
    WEFT_FOR (r, rows) sums[r] = weft_broadcast(0);
    WEFT_UNROLL_SOME for (int node = 0; node < field->nodes; node++) {
      weft_accumulate(&WEFT_AT(table, 0, node, pencil), rows, *weft_dense_node(field, work.scratch, node, c), sums);
    }
    WEFT_FOR (d, field->derivatives) {
      WEFT_FOR (i, plan->length) values[weft_slot(field, d, c) * plan->length + i] = sums[d * plan->length + i];
    }
  }
}

// Sums a sink's point values, which are in the slab, against each basis function, and scatters the sums.
WEFT_INLINE void weft_dense_scatter(const weft_plan *plan, int f, weft_work work) {
  const weft_field_plan *const field = &plan->fields[f];
  const int groups = (field->nodes + field->group - 1) / field->group, pencils = weft_pencil_count(plan);
  WEFT_RESHAPE(const double, table, work.arguments->fields[f].tables, field->group, plan->length, field->derivatives,
               pencils, groups);
  weft_real sums[WEFT_EXTENT(plan, line)];
  WEFT_FOREACH (g, groups) {
    for (int c = 0; c < field->components; c++) {
      WEFT_FOR (r, field->group) sums[r] = weft_broadcast(0);
      for (int number = 0; number < pencils; number++) {
        const weft_pencil pencil = weft_pencil_at(plan, number);
        WEFT_FOR (d, field->derivatives) {
          WEFT_FOR (i, plan->length) {
            const weft_real value = *weft_slab(plan, work.scratch, i, pencil.j, pencil.k, weft_slot(field, d, c));
            weft_accumulate(&WEFT_AT(table, 0, i, d, number, g), field->group, value, sums);
          }
        }
      }
      WEFT_FOR (r, field->group) {
        if (g * field->group + r < field->nodes)
          weft_write_node(plan, f, work, weft_node_sum(g * field->group, r), c, sums[r]);
      }
    }
  }
}

#endif
