#include "core/form/fit.h"

#include "base/error.h"
#include "core/form/geometry.h"
#include "kernels/geometry/cells.h"

enum { COUNTS = 2 };

static weft_cells cells_of_basis(const weft_geometry *geometry) {
  const weft_basis *const basis = geometry->basis;
  if (!geometry->fit.tables) return WEFT_CELLS_CURVED;
  if (basis->nodes == basis->dimension + 1) return WEFT_CELLS_AFFINE;
  if (basis->pencils.tensor && basis->table_nodes == 2) return WEFT_CELLS_MULTILINEAR;
  return geometry->fit.quadratic ? WEFT_CELLS_QUADRATIC : WEFT_CELLS_CURVED;
}

static weft_status unless_only_compiled(const weft_geometry *geometry, weft_status status) {
  return status == WEFT_ERROR_DEVICE && weft_device_get_properties(geometry->context->device)->only_compiles ? WEFT_OK
                                                                                                             : status;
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

static weft_status count_cells(weft_geometry *geometry, bool on_host) {
  const weft_restriction *const r = geometry->restriction;
  const int32_t *offsets = NULL;
  WEFT_TRY(begin_launch(geometry, &offsets));
  double *const fit = geometry->device_fit.data;
  return unless_only_compiled(geometry,
                              WEFT_LAUNCH(on_host ? NULL : geometry->context, weft_fit_cells, r->elements, r->nodes,
                                          r->components, (const double *)geometry->values.data, offsets,
                                          1 << r->lane_bits, r->node_stride, r->element_stride, r->component_stride,
                                          fit, fit + (int64_t)r->nodes * WEFT_CELL_TERMS, fit + geometry->fit.size));
}

static weft_status prepare(weft_geometry *geometry) {
  if (geometry->fit_prepared || geometry->from_jacobians || geometry->basis->side) return WEFT_OK;
  if (!geometry->fit.tables) WEFT_TRY(weft_fit_tables_create(geometry->basis, &geometry->fit));
  if (geometry->fit.tables) {
    const int64_t size = geometry->fit.size;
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
  WEFT_TRY(count_cells(geometry, false));
  geometry->cells = cells_of_basis(geometry);
  // The cells decide which kernels are compiled. Where the device runs none, the host looks at the coordinates it can.
  if (properties->only_compiles) {
    if (!weft_device_is_on_host(geometry->context->device, WEFT_MEMORY_DEVICE)) return WEFT_OK;
    WEFT_TRY(count_cells(geometry, true));
  }
  double counts[COUNTS] = {0};
  const double *const result = (const double *)geometry->device_fit.data + geometry->device_fit.length - COUNTS;
  WEFT_TRY(weft_copy(geometry->context, weft_device_span(result, COUNTS), weft_host_span(counts, COUNTS)));
  if (counts[0] == 0) geometry->cells = WEFT_CELLS_AFFINE;
  else if (counts[1] == 0) geometry->cells = WEFT_CELLS_MULTILINEAR;
  geometry->cells_known = true;
  return WEFT_OK;
}

weft_status weft_geometry_possible_cells(weft_geometry *geometry, weft_cells *cells) {
  WEFT_TRY(prepare(geometry));
  *cells = cells_of_basis(geometry);
  return WEFT_OK;
}

weft_status weft_geometry_has_cells(weft_geometry *geometry, weft_cells wanted, bool *has) {
  *has = false;
  if (geometry->from_jacobians || (wanted != WEFT_CELLS_AFFINE && !geometry->basis->pencils.tensor)) return WEFT_OK;
  WEFT_TRY(prepare(geometry));
  if (!geometry->fit.tables || (wanted == WEFT_CELLS_QUADRATIC && !geometry->fit.quadratic)) return WEFT_OK;
  *has = cells_of_basis(geometry) <= wanted;
  // Cells that may move get only what their basis guarantees, so that an update never has to allocate.
  if (*has || !geometry->fixed) return WEFT_OK;
  if (!geometry->cells_known) WEFT_TRY(find_cells(geometry));
  *has = geometry->cells <= wanted;
  return WEFT_OK;
}

weft_status weft_geometry_find_terms(weft_geometry *geometry, weft_point_data *terms) {
  const weft_restriction *const r = geometry->restriction;
  const int count = terms->pencils.points;
  const bool quadratic = count >= 1 << geometry->basis->dimension;
  const int32_t *offsets = NULL;
  WEFT_TRY(begin_launch(geometry, &offsets));
  const double *const fit =
      (const double *)geometry->device_fit.data + (quadratic ? 2 * r->nodes * WEFT_CELL_TERMS : 0);
  return unless_only_compiled(geometry,
                              WEFT_LAUNCH(geometry->context, weft_find_terms, r->elements, r->nodes, r->components,
                                          (const double *)geometry->values.data, offsets, 1 << r->lane_bits,
                                          r->node_stride, r->element_stride, r->component_stride, fit,
                                          quadratic ? WEFT_QUADRATIC_TERMS : WEFT_CELL_TERMS, count, terms->lanes,
                                          (int)terms->single, terms->values));
}

weft_status weft_geometry_level_positions(const weft_geometry *geometry, double *positions) {
  const weft_restriction *const r = geometry->restriction;
  const int32_t *offsets = NULL;
  WEFT_TRY(begin_launch(geometry, &offsets));
  return WEFT_LAUNCH(geometry->context, weft_level_positions, r->elements, r->nodes, r->components,
                     (const double *)geometry->values.data, offsets, 1 << r->lane_bits, r->node_stride,
                     r->element_stride, r->component_stride, geometry->basis->pencils.points, positions);
}
