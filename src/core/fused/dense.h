// What is particular to bases without a tensor structure: their blocks, scratch, tables and threads.
#ifndef WEFT_CORE_FUSED_DENSE_H
#define WEFT_CORE_FUSED_DENSE_H

#include "core/fused/fused.h"
#include "core/fused/mapping.h"

// Whether a field passes through the box.
bool weft_dense_uses_box(const weft_plan *plan, bool source);
// Before and after the box is laid out. The second takes and gives an element's scratch.
void weft_dense_plan(const weft_request *request, weft_plan *plan);
int64_t weft_dense_place(weft_plan *plan, int64_t scratch);

// The calls of weft_prefetch_step in one repeat of a streamed plan.
int64_t weft_dense_prefetch_steps(const weft_plan *plan);

// Field f's table, for one probed row.
int64_t weft_dense_table_size(const weft_plan *plan, int f);
bool weft_dense_tables_are_constant(const weft_plan *plan);
void weft_dense_fill_table(const weft_plan *plan, int f, const weft_port *port, int probed_row, double *table);

// For a streamed plan on a GPU.
weft_mapping weft_dense_mapping(const weft_plan *plan);

#endif
