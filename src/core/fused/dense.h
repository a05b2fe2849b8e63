// What is particular to bases without a tensor structure: their pencils, scratch, tables and threads.
#ifndef WEFT_CORE_FUSED_DENSE_H
#define WEFT_CORE_FUSED_DENSE_H

#include "core/fused/fused.h"
#include "core/fused/mapping.h"

// These depend on no basis's nodes, so that point data from one basis suits every other with the same points.
weft_pencils weft_dense_pencils(const weft_device *device, int points);
int weft_dense_lanes(const weft_device *device, const weft_pencils *pencils);

// Whether a field passes through the slab.
bool weft_dense_uses_slab(const weft_plan *plan, bool source);
// Before and after the slab is laid out. The second takes and gives an element's scratch.
void weft_dense_plan(const weft_request *request, weft_plan *plan);
int64_t weft_dense_place(weft_plan *plan, int64_t scratch);

// Field f's table, for one probed derivative.
int64_t weft_dense_table_size(const weft_plan *plan, int f);
bool weft_dense_table_is_constant(const weft_plan *plan, int f);
void weft_dense_fill_table(const weft_plan *plan, int f, const weft_port *port, int probed_derivative, double *table);

// Gives a GPU's mapping if the plan has a dense field and no tensor pencils. `lanes` is that of its data, or 0.
bool weft_dense_mapping(const weft_device *device, const weft_pencils *pencils, const weft_plan *plan, int lanes,
                        weft_mapping *mapping);

#endif
