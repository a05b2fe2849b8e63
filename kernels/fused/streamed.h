// Elements whose bases are all dense. A thread keeps its share of the nodal values and of the sums, and takes a block
// of points at a time from the first to the second, so that point values never pass through scratch and threads never
// wait for each other. Each pencil is one point.
#ifndef WEFT_KERNELS_FUSED_STREAMED_H
#define WEFT_KERNELS_FUSED_STREAMED_H

#include "kernels/fused/dense.h"
#include "kernels/fused/point.h"
#include "kernels/fused/prefetch.h"

// The elements and points that a thread has at hand.
typedef struct {
  weft_work work;
  int first_lane;    // counts the thread's own lanes
  int round;         // of blocks of points
  weft_real *values; // [point][lane][channel]
} weft_stream;

WEFT_INLINE weft_work weft_stream_work(weft_stream stream, int n) {
  stream.work.batch.lane = weft_tile_lane(stream.first_lane + n);
  return stream.work;
}

WEFT_INLINE weft_real *weft_stream_values(const weft_plan *plan, weft_stream stream, int i, int n) {
  return stream.values + (int64_t)(i * WEFT_TILE_LANES + n) * plan->channels;
}

WEFT_INLINE weft_real *weft_stream_node(const weft_field_plan *field, weft_stream stream, int k, int c, int n) {
  const int held = weft_round_up(weft_dense_steps(field), field->group);
  return stream.work.scratch + (int64_t)(field->scratch + (c * held + k) * WEFT_TILE_LANES + n) * WEFT_SCRATCH_STRIDE;
}

// This thread's kth of `count` nodes or points. Padding stands for the last one.
WEFT_INLINE bool weft_is_padding(int k, int count) {
  return k * WEFT_TILE + WEFT_TILE > count && k * WEFT_TILE + weft_tile_member() >= count;
}

WEFT_INLINE weft_node weft_own_node(int k, int count) {
  if (k * WEFT_TILE + WEFT_TILE <= count) return weft_node_sum(weft_tile_member(), k * WEFT_TILE);
  return weft_node_sum(weft_is_padding(k, count) ? count - 1 : k * WEFT_TILE + weft_tile_member(), 0);
}

WEFT_INLINE void weft_stream_begin(const weft_plan *plan, int f, weft_stream stream) {
  const weft_field_plan *const field = &plan->fields[f];
  if (field->kind != WEFT_FIELD_DENSE) return;
  WEFT_LOOP (node, field->nodes) weft_prefetch_nodes(plan, f, stream.work, node, 1);
  WEFT_LOOP (c, field->components) {
    WEFT_LOOP (k, weft_round_up(weft_dense_steps(field), field->group)) {
      WEFT_FOR (n, WEFT_TILE_LANES) {
        *weft_stream_node(field, stream, k, c, n) =
            f < plan->sources ? weft_read_node(plan, f, weft_stream_work(stream, n), weft_own_node(k, field->nodes), c)
                              : weft_broadcast(0);
      }
    }
  }
}

WEFT_INLINE void weft_stream_end(const weft_plan *plan, int f, weft_stream stream) {
  const weft_field_plan *const field = &plan->fields[f];
  if (field->kind != WEFT_FIELD_DENSE) return;
  WEFT_LOOP (c, field->components) {
    WEFT_LOOP (k, weft_dense_steps(field)) {
      if (weft_is_padding(k, field->nodes)) continue;
      WEFT_FOR (n, WEFT_TILE_LANES) {
        weft_write_node(plan, f, weft_stream_work(stream, n), weft_node_sum(weft_tile_member(), k * WEFT_TILE), c,
                        *weft_stream_node(field, stream, k, c, n));
      }
    }
  }
}

WEFT_INLINE void weft_stream_interpolate(const weft_plan *plan, int f, weft_stream stream) {
  const weft_field_plan *const field = &plan->fields[f];
  if (field->kind != WEFT_FIELD_DENSE) return;
  weft_real sums[WEFT_EXTENT(plan, line) * WEFT_TILE_LANES];
  WEFT_LOOP (d, field->derivatives) {
    WEFT_LOOP (c, field->components) {
      weft_prefetch_step(plan, stream.work);
      WEFT_FOR (r, plan->block * WEFT_TILE_LANES) sums[r] = weft_broadcast(0);
      WEFT_LOOP (k, weft_dense_steps(field)) {
        weft_tile_accumulate(weft_source_column(plan, f, stream.work, stream.round, d, k), plan->block,
                             weft_stream_node(field, stream, k, c, 0), sums);
      }
      WEFT_FOR (i, plan->block) {
        WEFT_FOR (n, WEFT_TILE_LANES)
          weft_stream_values(plan, stream, i, n)[weft_channel(field, d, c)] = sums[i * WEFT_TILE_LANES + n];
      }
    }
  }
}

WEFT_INLINE void weft_stream_integrate_group(const weft_plan *plan, int f, weft_stream stream, int g, int c) {
  const weft_field_plan *const field = &plan->fields[f];
  weft_real *const nodes = weft_stream_node(field, stream, g * field->group, c, 0);
  weft_real sums[WEFT_EXTENT(plan, line) * WEFT_TILE_LANES], value[WEFT_TILE_LANES];
  weft_prefetch_step(plan, stream.work);
  WEFT_FOR (r, field->group * WEFT_TILE_LANES) sums[r] = nodes[(int64_t)r * WEFT_SCRATCH_STRIDE];
  WEFT_LOOP (d, field->derivatives) {
    WEFT_LOOP (i, plan->block) {
      WEFT_FOR (n, WEFT_TILE_LANES) value[n] = weft_stream_values(plan, stream, i, n)[weft_channel(field, d, c)];
      weft_tile_accumulate(weft_sink_column(plan, f, stream.work, stream.round, g, d, i), field->group, value, sums);
    }
  }
  WEFT_FOR (r, field->group * WEFT_TILE_LANES) nodes[(int64_t)r * WEFT_SCRATCH_STRIDE] = sums[r];
}

WEFT_INLINE void weft_stream_integrate(const weft_plan *plan, int f, weft_stream stream) {
  const weft_field_plan *const field = &plan->fields[f];
  if (field->kind != WEFT_FIELD_DENSE) return;
  WEFT_LOOP (g, weft_dense_groups(field)) {
    WEFT_LOOP (c, field->components) weft_stream_integrate_group(plan, f, stream, g, c);
  }
}

WEFT_INLINE void weft_stream_read(const weft_plan *plan, int f, weft_work work, weft_pencil point, weft_real *values,
                                  weft_real *rows) {
  const weft_field_plan *const field = &plan->fields[f];
  if (field->kind == WEFT_FIELD_NODAL) {
    WEFT_FOR (c, field->components)
      values[field->channel + c] = weft_read_node(plan, f, work, weft_node_sum(point.j, 0), c);
  }
  weft_read_constant_rows(plan, f, work, rows);
  weft_read_point(plan, f, work, point, 0, values, rows);
}

WEFT_INLINE void weft_stream_write(const weft_plan *plan, int f, weft_work work, weft_pencil point, bool padding,
                                   const weft_real *rows, weft_real *values) {
  const weft_field_plan *const field = &plan->fields[f];
  if (padding && field->kind != WEFT_FIELD_DENSE) return;
  weft_write_point(plan, f, work, point, 0, rows, values);
  if (field->kind == WEFT_FIELD_NODAL) {
    WEFT_FOR (c, field->components)
      weft_write_node(plan, f, work, weft_node_sum(point.j, 0), c, values[field->channel + c]);
  }
}

WEFT_INLINE void weft_stream_point(const weft_plan *plan, weft_stream stream, int i, int n) {
  const weft_work work = weft_stream_work(stream, n);
  const int number = (stream.round * plan->block + i) * WEFT_TILE + weft_tile_member();
  const bool padding = plan->points % (plan->block * WEFT_TILE) != 0 && number >= plan->points;
  const weft_pencil point = {padding ? plan->points - 1 : number, 0};
  weft_real *const values = weft_stream_values(plan, stream, i, n);
  weft_real rows[WEFT_EXTENT(plan, rows)];
  WEFT_EACH_SOURCE(plan, f, weft_stream_read(plan, f, work, point, values, rows));
  weft_evaluate_point(plan, work, rows);
  WEFT_EACH_SINK(plan, f, weft_stream_write(plan, f, work, point, padding, rows, values));
}

WEFT_INLINE void weft_stream_batch(const weft_plan *plan, weft_work work) {
  weft_real values[WEFT_EXTENT(plan, block) * WEFT_TILE_LANES * WEFT_EXTENT(plan, channels)];
  weft_stream stream = {work, 0, 0, values};
  WEFT_AWAIT_ZEROS();
  WEFT_UNROLL_NONE for (; stream.first_lane < WEFT_TILE; stream.first_lane += WEFT_TILE_LANES) {
    WEFT_EACH_SOURCE(plan, f, weft_stream_begin(plan, f, stream));
    WEFT_EACH_SINK(plan, f, weft_stream_begin(plan, f, stream));
    WEFT_UNROLL_NONE for (stream.round = 0; stream.round < weft_dense_rounds(plan); stream.round++) {
      WEFT_EACH_SOURCE(plan, f, weft_stream_interpolate(plan, f, stream));
      WEFT_LOOP (i, plan->block) {
        WEFT_FOR (n, WEFT_TILE_LANES) weft_stream_point(plan, stream, i, n);
      }
      WEFT_EACH_SINK(plan, f, weft_stream_integrate(plan, f, stream));
    }
    WEFT_EACH_SINK(plan, f, weft_stream_end(plan, f, stream));
  }
}

#endif
