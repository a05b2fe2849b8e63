// What is particular to bases without a tensor structure: their blocks, scratch, tables and threads.
#ifndef WEFT_CORE_FUSED_DENSE_H
#define WEFT_CORE_FUSED_DENSE_H

#include "core/fused/fused.h"
#include "core/fused/mapping.h"

// The batch of point data on a GPU.
int weft_dense_lanes(const weft_pencils *pencils);

// Whether a field passes through the slab.
bool weft_dense_uses_slab(const weft_plan *plan, bool source);
// Before and after the slab is laid out. The second takes and gives an element's scratch.
void weft_dense_plan(const weft_request *request, weft_plan *plan);
int64_t weft_dense_place(weft_plan *plan, int64_t scratch);

// The calls of weft_tick in one pass of a streamed plan.
int64_t weft_dense_ticks(const weft_plan *plan);

// Field f's table, for one probed derivative.
int64_t weft_dense_table_size(const weft_plan *plan, int f);
bool weft_dense_tables_are_constant(const weft_plan *plan);
void weft_dense_fill_table(const weft_plan *plan, int f, const weft_port *port, int probed_derivative, double *table);

// For a streamed plan on a GPU.
weft_mapping weft_dense_mapping(const weft_plan *plan);

#endif
