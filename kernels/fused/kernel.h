// The one kernel behind every operator: gather, basis, pointwise function, transposed basis, scatter. A stand-alone
// restriction or basis is the same kernel around the identity function. The includer names it, as WEFT_FUSED_KERNEL.
#ifndef WEFT_KERNELS_FUSED_KERNEL_H
#define WEFT_KERNELS_FUSED_KERNEL_H

#include "kernels/fused/boxed.h"
#include "kernels/fused/pencil.h"
#include "kernels/fused/streamed.h"

WEFT_INLINE void weft_gather_field(const weft_plan *plan, int f, weft_work work) {
  const weft_field_plan *const field = &plan->fields[f];
  if (WEFT_USES(plan, interpolates_first) && field->interpolates_first) {
    weft_interpolate_planes(plan, f, work);
    WEFT_SYNC();
  }
  if (WEFT_IS_TENSOR(plan, field) && plan->dimension > 1) weft_tensor_sweep(plan, f, work, plan->dimension - 1);
  else if (WEFT_IS_TENSOR(plan, field)) weft_gather_to_box(plan, f, work, field->nodes);
  else if (WEFT_IS_NODAL(plan, field)) weft_gather_to_box(plan, f, work, plan->length);
  else if (WEFT_IS_DENSE(plan, field)) weft_dense_gather(plan, f, work);
}

WEFT_INLINE void weft_scatter_field(const weft_plan *plan, int f, weft_work work) {
  const weft_field_plan *const field = &plan->fields[f];
  if (WEFT_IS_TENSOR(plan, field) && plan->dimension > 1) weft_tensor_sweep_back(plan, f, work, plan->dimension - 1);
  else if (WEFT_IS_TENSOR(plan, field)) weft_scatter_from_box(plan, f, work, field->nodes);
  else if (WEFT_IS_NODAL(plan, field)) weft_scatter_from_box(plan, f, work, plan->length);
  else if (WEFT_IS_DENSE(plan, field)) weft_dense_scatter(plan, f, work);
  if (WEFT_USES(plan, interpolates_first) && field->interpolates_first) {
    WEFT_SYNC();
    weft_interpolate_planes(plan, f, work);
  }
}

// A hexahedron's field is swept along y, unless it is a value that is at the points already.
WEFT_INLINE bool weft_has_middle_sweep(const weft_plan *plan, int f) {
  const weft_field_plan *const field = &plan->fields[f];
  return WEFT_IS_TENSOR(plan, field) && (!field->axis[1].identity || field->derived[1]);
}

// The stages between the outermost sweeps, which each z plane of points goes through by itself.
WEFT_INLINE void weft_run_planes(const weft_plan *plan, weft_work work) {
  if (plan->dimension == 3) {
    WEFT_EACH_SOURCE(plan, f, if (weft_has_middle_sweep(plan, f)) weft_tensor_sweep(plan, f, work, 1));
    WEFT_SYNC();
  }
  if (WEFT_USES(plan, boxed)) weft_run_boxed_pencils(plan, work);
  else weft_run_pencils(plan, work);
  WEFT_SYNC();
  if (plan->dimension == 3) {
    WEFT_EACH_SINK(plan, f, if (weft_has_middle_sweep(plan, f)) weft_tensor_sweep_back(plan, f, work, 1));
    WEFT_SYNC();
  }
}

WEFT_INLINE void weft_run_batch(const weft_plan *plan, weft_work work) {
  WEFT_EACH_SOURCE(plan, f, weft_prefetch_field(plan, f, work));
  WEFT_EACH_SOURCE(plan, f, weft_gather_field(plan, f, work));
  WEFT_SYNC();
  WEFT_UNROLL_NONE for (work.plane = 0; work.plane < plan->across[1]; work.plane += plan->planes)
      weft_run_planes(plan, work);
  WEFT_AWAIT_ZEROS();
  WEFT_EACH_SINK(plan, f, weft_scatter_field(plan, f, work));
  WEFT_EACH_SOURCE(plan, f, weft_prefetch_later(plan, f, work));
}

WEFT_BATCH_KERNEL(WEFT_FUSED_KERNEL, weft_arguments, given) {
  const weft_arguments *const arguments = WEFT_BATCH_ARGUMENTS(given);
  const weft_plan *const plan = WEFT_PLAN(arguments);
  WEFT_BATCH_SCRATCH(scratch, WEFT_EXTENT(plan, scratch), arguments->spill);
  const int64_t skipped = WEFT_USES(plan, ranged) ? arguments->first / WEFT_LANES : 0;
  const int64_t batches =
      WEFT_USES(plan, ranged) ? (arguments->end + WEFT_LANES - 1) / WEFT_LANES - skipped : arguments->batches;
  (void)batches; // a CPU's caller hands out the batches
  WEFT_FORALL (task, batches * plan->tasks_per_batch) {
    const int64_t index =
        plan->tasks_per_batch == 1 ? task : (int64_t)((uint32_t)task / (uint32_t)plan->tasks_per_batch);
    const weft_batch batch = {skipped + index, arguments->elements, WEFT_OWN_LANE, skipped + WEFT_NEXT_BATCH(index)};
    int prefetched = 0;
    WEFT_UNROLL_NONE for (int round = 0; round < plan->repeats; round += plan->tasks_per_batch) {
      const weft_work work = {arguments, scratch,    batch, round + (int)(task - index * plan->tasks_per_batch),
                              0,         &prefetched};
      if (WEFT_USES(plan, streamed)) weft_stream_batch(plan, work);
      else weft_run_batch(plan, work);
      if (WEFT_SCRATCH_REUSED || round + plan->tasks_per_batch < plan->repeats) WEFT_SYNC();
    }
  }
}

#endif
