// Asking for the fused kernel: a request says what it reads, computes and writes, and gives a prepared kernel.
#ifndef WEFT_CORE_FUSED_FUSED_H
#define WEFT_CORE_FUSED_FUSED_H

#include "core/builtin.h"
#include "core/point_data.h"
#include "core/restriction.h"
#include "kernels/fused/plan.h"

// Modes beyond weft_mode.
enum {
  WEFT_MODE_CELL = WEFT_DIVERGENCE + 1, // all of an element's point data, at every point
  WEFT_MODE_POSITION,                   // reference coordinates, from a tensor basis of two nodes a direction
  WEFT_MODE_COMPUTED,                   // an operator's field that a step computes; never a port
  WEFT_MODE_ALIAS                       // one that passes on another; never a port
};

// A source or a sink.
typedef struct {
  weft_restriction *restriction;
  const weft_basis *basis;
  const weft_point_data *data;
  int mode;
  int components; // in one repeat
  int row;        // the first of its rows at a point
  int vector;     // which of a call's vectors it uses; sinks with the same one add up
  // A sink of a probing run multiplies its tables by those of the probed input, and keeps one of `choices` components.
  const weft_basis *probed_basis;
  int probed_mode, choices;
  int probed_shift; // from each of its nodes to the probed one
  bool unoriented;  // it ignores its restriction's signs or matrices
  bool componentwise;
  bool single; // its vector holds floats; point data has its own type
  // These are for weft_arrange_ports to set.
  bool with_value; // a derivative's port also carries the value, from `value_row` on
  int value_row, block;
} weft_port;

typedef struct {
  weft_code code;
  int inputs, outputs;
  int rows[WEFT_MAX_FIELDS], widths[WEFT_MAX_FIELDS]; // of the inputs, then of the outputs
  int directions[WEFT_MAX_FIELDS];                    // of a derivative: the first row of each input's direction, or -1
} weft_step;

// weft_plan explains the rows.
typedef struct {
  weft_context *context;
  int declarations; // its function's, if it has one
  int run;
  bool single; // its arithmetic may be in float
  bool ranged; // its calls give a range of elements
  int64_t elements;
  weft_pencils pencils;
  int repeats;
  int rows, active_in, active_out, output_row, dual_row, transposed_row;
  int sources, sinks, steps, early_steps;
  int own_step;                     // names the kernel, and is the only one that may be a user's
  weft_port ports[WEFT_MAX_FIELDS]; // sources, then sinks
  weft_step step[WEFT_MAX_STEPS];
} weft_request;

typedef struct weft_fused weft_fused;

// The values that a port has at a point.
int weft_port_width(const weft_port *port);

// Prepares a kernel, and lends it from the memo. It borrows the context, and the offsets of its restrictions.
weft_status weft_fused_add(weft_memo *memo, weft_memo_key key, const weft_request *request, weft_fused **fused);

typedef enum { WEFT_PATH_FUSED, WEFT_PATH_SPILLED, WEFT_PATH_FALLBACK } weft_kernel_path;
weft_kernel_path weft_fused_path(const weft_fused *fused);

typedef struct {
  void *const *vectors; // on the device
  bool add;             // a ranged kernel must
  int64_t first, end;   // the elements of a ranged kernel
  void *parameters;
  int probe_row, probe_direction, probe_choice;
} weft_call;

weft_status weft_fused_run(weft_fused *fused, const weft_call *call);

#endif
