// What the host tells the fused kernel. A weft_plan holds sizes, and is a constant in a specialised kernel. A
// weft_arguments holds addresses, and comes with each launch.
//
// An element's points are cut into pencils, which run along x where there is a tensor basis. A thread takes one pencil
// at a time. Sources are the fields that the kernel reads, and sinks those that it writes. At a point each value has a
// row, and the steps are functions from rows to rows.
#ifndef WEFT_KERNELS_FUSED_PLAN_H
#define WEFT_KERNELS_FUSED_PLAN_H

#include <stdint.h>

enum { WEFT_MAX_FIELDS = 64, WEFT_MAX_STEPS = 4, WEFT_MAX_WIRES = WEFT_MAX_FIELDS + 8 };

// The terms of a hexahedron's multilinear map, without the constant.
enum { WEFT_CELL_TERMS = 7 };

// The planes of a hexahedron's offsets that are stored if they are compressed: the first three and the last.
enum { WEFT_KEPT_PLANES = 4 };

// The entries that a GPU block zeroes.
enum { WEFT_ZEROED_SHARE = 2048 };

enum {
  WEFT_FIELD_TENSOR,   // a vector, through a restriction and a tensor basis
  WEFT_FIELD_DENSE,    // a vector, through a restriction and a dense basis
  WEFT_FIELD_NODAL,    // a vector, through a restriction whose nodes are the points
  WEFT_FIELD_DATA,     // point data
  WEFT_FIELD_CELL,     // data that all points of an element share
  WEFT_FIELD_UNIFORM,  // values that all elements share
  WEFT_FIELD_WEIGHT,   // the quadrature weight, as a product of one-dimensional ones
  WEFT_FIELD_WEIGHTS,  // the quadrature weight, from a list
  WEFT_FIELD_POSITION, // the point's reference coordinates
};

enum {
  WEFT_RUN_FORWARD,
  WEFT_RUN_TRANSPOSED, // the last step is replaced by its transpose in the active rows
  WEFT_RUN_PROBE,      // the active input rows hold a unit vector
};

// Plans hold only ints, so that the host can print one as a list.
typedef struct {
  int kind;
  int components;
  int derivatives; // the dimension for a gradient, else 1
  int gradient;
  int nodes;      // a direction for a tensor basis, else in all
  int collocated; // the value table is the identity
  int folded;     // the tables are symmetric, and are stored as even and odd parts
  int table;      // where its tables start among the kernel's constants, or -1 if they come with the launch
  int axis_table; // the step from one direction's tables to the next one's
  int group;      // the nodes that a thread sums at once for a dense sink; 1 for a dense source
  int strided;    // entries come from strides, not offsets
  int compressed; // only some planes of offsets are stored
  int holes;      // some offsets are negative
  int shared;     // a sink's entries may be written more than once
  int buffered;   // a sink's repeated entries go to a buffer
  int lanes;      // of its batched data
  int per_pass;   // it moves on to further components with each pass
  int slot;       // its first slot in a pencil's values and in the slab
  int scratch;    // where a dense field keeps its nodal values
  int row;        // its first row at a point
  int choices;    // a probing sink takes one of this many components of its rows; else 1
} weft_field_plan;

// The sizes that the built-in functions get as their parameters.
typedef struct {
  int dimension, space_dimension;
  int widths[4]; // of the inputs
} weft_sizes;

typedef struct {
  int inputs, outputs;
  int wire;       // wires[wire] on holds the first row of each input, then of each output
  int builtin;    // its parameters are `sizes`
  int per_pencil; // it runs once a pencil; only the first step can
  weft_sizes sizes;
} weft_step_plan;

// The sizes of the kernel's local arrays.
#define WEFT_PLAN_EXTENTS(X) X(line) X(slots) X(length) X(rows) X(scratch) X(ports) X(block)

typedef struct {
  int run;
  int dimension;                // of the tensor bases, or 1
  int points;                   // in an element
  int length, across[2];        // the points of a pencil, and the pencils along y and z
  int slab[3], slab_slots;      // the extents of the scratch that fields share
  int slab_plane;               // the step between its z planes, which may be padded
  int line, slots, rows;        // the longest contraction, the values at a point between stages, and all rows
  int scratch, ports;           // values of scratch for an element, and the most arguments of a step
  int planes;                   // z planes that go through the y and x sweeps together
  int ticks;                    // calls of weft_tick in a batch
  int split;                    // the tasks that share out a batch's passes
  int look_ahead;               // how many batches ahead a GPU fetches offsets and cells, or 0
  int data_read_once;           // a GPU keeps point data out of its first cache
  int streamed;                 // all bases are dense, and kernels/fused/streamed.h runs the batch
  int tile, block;              // for dense bases: the threads that share an element, and the points each takes at once
  int passes;                   // over components
  int active_in, active_out;    // rows in x and in y: the first rows, and those from `output_row`
  int output_row;               // the last step's first output
  int dual_row, transposed_row; // in a transposed run, where sources put y's rows and sinks find x's
  int sources, sinks, steps;
  weft_step_plan step[WEFT_MAX_STEPS];
  int wires[WEFT_MAX_WIRES];
  weft_field_plan fields[WEFT_MAX_FIELDS]; // sources, then sinks
} weft_plan;

typedef struct {
  double *data;
  const double *tables;
  int64_t component_stride;
  union {
    struct {
      const int32_t *offsets; // [batch][node][lane]
      double *buffer;         // [component][entry]
      int64_t buffer_stride;
    } indexed;
    struct {
      int64_t node, element;
    } strides;
  } by;
} weft_field_arguments;

// A specialised kernel takes only as many as it has.
#ifndef WEFT_FIELD_COUNT
#define WEFT_FIELD_COUNT WEFT_MAX_FIELDS
#endif

typedef int (*weft_step_function)(void *parameters, int n, const double *const *in, double *const *out);

typedef struct {
  int64_t elements, batches;
  int add;                     // to sinks, in place of overwriting
  int probe_row, probe_choice; // the input row that is 1, and the output component to keep
  void *parameters;            // of the user's function
  int *status;                 // receives a function's non-zero result
  double *spill;               // scratch, where it does not fit on the chip
  double *zeroed;              // unless NULL, this launch only zeroes that vector
  int64_t zeroed_length;
  const weft_plan *plan;                        // for the fallback
  weft_step_function functions[WEFT_MAX_STEPS]; // likewise
  weft_field_arguments fields[WEFT_FIELD_COUNT];
} weft_arguments;

#endif
