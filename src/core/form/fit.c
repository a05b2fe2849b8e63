#include "core/form/fit.h"

#include "base/error.h"
#include "core/form/geometry.h"
#include "kernels/geometry/cells.h"

enum { COUNTS = 2 };

// The most general cells that the basis can describe.
static weft_cells cells_of_basis(const weft_basis *basis) {
  if (basis->nodes == basis->dimension + 1) return WEFT_CELLS_AFFINE;
  return basis->pencils.tensor && basis->table_nodes == 2 ? WEFT_CELLS_MULTILINEAR : WEFT_CELLS_CURVED;
}

// Readies the device for the kernels of cells.h, and gives the offsets that they read.
static weft_status begin_launch(const weft_geometry *geometry, const int32_t **offsets) {
  weft_restriction *const r = geometry->restriction;
  *offsets = r->offsets;
  if (!weft_device_get_properties(geometry->context->device)->is_gpu) return WEFT_OK;
  WEFT_TRY(weft_context_add_kernels(geometry->context, "cells", "#include \"kernels/geometry/cells.h\"\n"));
  const weft_batched_offsets *batched = NULL;
  if (r->offsets) WEFT_TRY(weft_restriction_get_batched(r, 1, 0, &batched));
  if (batched) *offsets = batched->offsets;
  return WEFT_OK;
}

static weft_status launch(weft_geometry *geometry, bool on_host, weft_point_data *terms) {
  weft_context *const context = geometry->context;
  weft_restriction *const r = geometry->restriction;
  const weft_device_properties *const properties = weft_device_get_properties(context->device);
  const int64_t size = (int64_t)r->nodes * WEFT_CELL_TERMS;
  const int32_t *offsets = NULL;
  WEFT_TRY(begin_launch(geometry, &offsets));
  const double *const fit = geometry->device_fit.data;
  const weft_status status =
      WEFT_LAUNCH(on_host ? NULL : context, weft_fit_cells, r->elements, r->nodes, r->components,
                  (const double *)geometry->values.data, offsets, 1 << r->lane_bits, r->node_stride, r->element_stride,
                  r->component_stride, fit, fit + size, terms ? terms->pencils.points : 0, terms ? terms->lanes : 1,
                  terms ? terms->values : (double *)NULL, (double *)geometry->device_fit.data + 2 * size);
  return status == WEFT_ERROR_DEVICE && properties->only_compiles ? WEFT_OK : status;
}

static weft_status prepare(weft_geometry *geometry) {
  if (geometry->fit_prepared) return WEFT_OK;
  if (!geometry->fit.tables) WEFT_TRY(weft_fit_tables_create(geometry->basis, &geometry->fit));
  if (geometry->fit.tables) {
    const int64_t size = 2 * (int64_t)geometry->basis->nodes * WEFT_CELL_TERMS;
    if (!geometry->device_fit.data)
      WEFT_TRY(weft_allocate(geometry->context, WEFT_FLOAT64, size + COUNTS, &geometry->device_fit));
    WEFT_TRY(weft_copy(geometry->context, weft_host_span(geometry->fit.tables, size),
                       weft_device_span(geometry->device_fit.data, size)));
  }
  geometry->fit_prepared = true;
  return WEFT_OK;
}

static weft_status find_cells(weft_geometry *geometry) {
  const weft_device_properties *const properties = weft_device_get_properties(geometry->context->device);
  WEFT_TRY(launch(geometry, false, NULL));
  geometry->cells = cells_of_basis(geometry->basis);
  // The cells decide which kernels are compiled. Where the device runs none, the host looks at the coordinates it can.
  if (properties->only_compiles) {
    if (!weft_device_is_on_host(geometry->context->device, WEFT_MEMORY_DEVICE)) return WEFT_OK;
    WEFT_TRY(launch(geometry, true, NULL));
  }
  double counts[COUNTS] = {0};
  const double *const result = (const double *)geometry->device_fit.data + geometry->device_fit.length - COUNTS;
  WEFT_TRY(weft_copy(geometry->context, weft_device_span(result, COUNTS), weft_host_span(counts, COUNTS)));
  if (counts[0] == 0) geometry->cells = WEFT_CELLS_AFFINE;
  else if (counts[1] == 0) geometry->cells = WEFT_CELLS_MULTILINEAR;
  geometry->cells_known = true;
  return WEFT_OK;
}

weft_status weft_geometry_has_cells(weft_geometry *geometry, weft_cells wanted, bool *has) {
  *has = false;
  if (geometry->from_jacobians || (wanted == WEFT_CELLS_MULTILINEAR && !geometry->basis->pencils.tensor))
    return WEFT_OK;
  WEFT_TRY(prepare(geometry));
  if (!geometry->fit.tables) return WEFT_OK;
  *has = cells_of_basis(geometry->basis) <= wanted;
  // Cells that may move get only what their basis guarantees, so that an update never has to allocate.
  if (*has || !geometry->fixed) return WEFT_OK;
  if (!geometry->cells_known) WEFT_TRY(find_cells(geometry));
  *has = geometry->cells <= wanted;
  return WEFT_OK;
}

weft_status weft_geometry_fit_terms(weft_geometry *geometry, weft_point_data *terms) {
  return launch(geometry, false, terms);
}

weft_status weft_geometry_level_positions(const weft_geometry *geometry, double *positions) {
  const weft_restriction *const r = geometry->restriction;
  const int32_t *offsets = NULL;
  WEFT_TRY(begin_launch(geometry, &offsets));
  return WEFT_LAUNCH(geometry->context, weft_level_positions, r->elements, r->nodes, r->components,
                     (const double *)geometry->values.data, offsets, 1 << r->lane_bits, r->node_stride,
                     r->element_stride, r->component_stride, geometry->basis->pencils.points, positions);
}
