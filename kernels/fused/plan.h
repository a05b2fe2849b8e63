// What the host tells the fused kernel. A weft_plan holds sizes, and is a constant in a specialised kernel. A
// weft_arguments holds addresses, and comes with each launch.
//
// docs/architecture.md has a figure of a batch, and a glossary of the words used here.
#ifndef WEFT_KERNELS_FUSED_PLAN_H
#define WEFT_KERNELS_FUSED_PLAN_H

#include "kernels/maps.h"

#include <stdint.h>

// A user's function has at most 64 arguments. The other fields serve the steps that compute some of those.
enum {
  WEFT_MAX_USER_FIELDS = 64,
  WEFT_MAX_FIELDS = 68,
  WEFT_MAX_STEPS = 18,
  WEFT_MAX_WIRES = 2 * WEFT_MAX_FIELDS + 4 * WEFT_MAX_STEPS
};

// The planes of a hexahedron's offsets that are stored if they are compressed: the first three and the last.
enum { WEFT_KEPT_PLANES = 4 };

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
  WEFT_RUN_TRANSPOSED, // the steps that read active rows are replaced by their transpose
  WEFT_RUN_MATRIX,     // they are run on each unit vector in turn, and all results are kept
  WEFT_RUN_PROBE,      // the active input rows hold a unit vector
};

enum { WEFT_NO_AXIS = 3, WEFT_MAX_DERIVATIVES = 6 };

// Plans hold only ints, so that the host can print one as a list.
typedef struct {
  int nodes;
  int identity; // the table of values is
  int folded;   // the tables are symmetric, and are stored as even and odd parts
  int table;    // where that of values starts among the field's tables; that of derivatives follows it
} weft_axis_plan;

// One block of a field's nodes. The kernel knows no family of elements: a field of several blocks is several of these.
typedef struct {
  int kind;
  int components;
  // What the functions get of it, or give: its derivatives, and then its values.
  int derivatives;                   // how many, with the values
  int value;                         // how many of those are values; a tensor block has one at most
  int rows[WEFT_MAX_DERIVATIVES];    // the first row at a point of each
  int along[WEFT_MAX_DERIVATIVES];   // the axis of each in a tensor block, or WEFT_NO_AXIS
  int negated[WEFT_MAX_DERIVATIVES]; // the rows hold its negative, as in a curl
  int joins[WEFT_MAX_DERIVATIVES];   // an earlier block has the same rows, and the two add up
  int derived[3];                    // whether there is one along each axis
  int slot[WEFT_NO_AXIS + 1];        // where the box keeps each of those, and the value
  int nodes;
  int first_node, element_nodes; // its place among the nodes of the restriction, and their number
  weft_axis_plan axis[3];        // of a tensor basis
  int interpolates_first;        // along x and y of a hexahedron; `axis` then differentiates at the points there
  weft_axis_plan first_axis[2];
  int table;         // where its tables start among the kernel's constants, or -1 if they come with the launch
  int group;         // the nodes that a thread sums at once for a dense sink; 1 for a dense source
  int single;        // its vector or point data holds floats
  int has_signs;     // each offset has a small integer factor
  int terms;         // the offsets that add up to a node, each in its own part of the restriction's nodes
  int strided;       // entries come from strides, not offsets
  int compressed;    // only some planes of offsets are stored
  int holes;         // some offsets are negative
  int shared;        // a sink's entries may be written more than once
  int buffered;      // a sink's repeated entries go to a buffer
  int lanes;         // of its batched data
  int componentwise; // it moves on to further components with each repeat
  int channel;       // its first among a pencil's values
  int box_channel;   // and in the box
  int scratch;       // where a dense field keeps its nodal values
  int choices;       // a probing sink takes one of this many components of its rows; else 1
} weft_field_plan;

// The sizes that the built-in functions get as their parameters.
typedef struct {
  int mark; // tells them from a user's parameters
  int dimension, space_dimension;
  int widths[4]; // of the inputs
  weft_maps maps;
} weft_sizes;

typedef struct {
  int inputs, outputs;
  int wire;       // wires[wire] on holds the first row of each input, then of each output
  int sized;      // its parameters are `sizes`
  int per_pencil; // it runs once a pencil; only the first step can
  weft_sizes sizes;
} weft_step_plan;

// The sizes of the kernel's local arrays, and the features that its fields use. A specialised kernel has these as
// enums, so that the compiler drops unused code before it has inlined and unrolled it.
// clang-format off
#define WEFT_PLAN_EXTENTS(X) \
  X(line) X(channels) X(length) X(rows) X(scratch) X(ports) X(block) X(ranged) X(streamed) X(boxed) \
  X(has_tensor) X(has_dense) X(has_nodal) X(has_signs) X(has_single) X(has_strided) X(interpolates_first) \
  X(has_terms) X(has_joins)
// clang-format on

typedef struct {
  int run;
  int single;                   // its arithmetic is in float
  int ranged;                   // only some of the elements count
  int dimension;                // of the tensor bases, or 1
  int flat_face;                // they have one axis more, along which a single layer of nodes is only copied
  int points;                   // in an element
  int length, across[2];        // the points of a pencil, and the pencils along y and z
  int box[3], box_channels;     // the extents of the scratch that holds values between sweeps
  int box_plane;                // the step between its z planes, which may be padded
  int line, channels, rows;     // the longest contraction, the values at a point between stages, and all rows
  int scratch, ports;           // values of scratch for an element, and the most arguments of a step
  int planes;                   // z planes that go through the y and x sweeps together
  int boxed;                    // a pencil is too wide for registers, and its values stay in the box
  int groups;                   // of threads, among which a boxed plan shares out components and points; else 1
  int prefetch_steps;           // calls of weft_prefetch_step in a batch
  int tasks_per_batch;          // among which its repeats are shared
  int look_ahead;               // how many batches ahead a GPU fetches offsets and cells, or 0
  int prefetches_data;          // a GPU starts a batch's point data on its way ahead of the loads
  int data_read_once;           // a GPU keeps point data out of its first cache
  int streamed;                 // all bases are dense, and kernels/fused/streamed.h runs the batch
  int tile, block;              // for dense bases: the threads that share an element, and the points each takes at once
  int repeats;                  // of all the work, each for further components
  int active_in, active_out;    // rows in x and in y: the first rows, and those from `output_row`
  int output_row;               // the first of y's
  int dual_row, transposed_row; // where a transposed run's sources put y's rows, and its sinks find x's or the matrix
  int has_tensor, has_dense, has_nodal, has_signs, has_single, has_strided, interpolates_first; // for some field
  int has_terms, has_joins; // likewise: several terms, and rows that are joined or negated
  int sources, sinks, steps;
  int early_steps; // those that read no active row
  weft_step_plan step[WEFT_MAX_STEPS];
  int wires[WEFT_MAX_WIRES];
  weft_field_plan fields[WEFT_MAX_FIELDS]; // sources, then sinks
} weft_plan;

typedef struct {
  void *data;
  const void *tables;
  int64_t component_stride;
  union {
    struct {
      const int32_t *offsets; // [batch][node][lane]
      const int8_t *signs;    // likewise
      double *buffer;         // [component][entry]
      int64_t buffer_stride;
    } indexed;
    struct {
      int64_t node, element;
    } strides;
  } by;
} weft_field_arguments;

// A GPU's launch that zeroes a vector. Each block takes a share of the entries.
enum { WEFT_ZEROING_THREADS = 256, WEFT_ZEROING_SHARE = 2048 };
typedef struct {
  void *data;
  int64_t length, blocks;
  int single;
} weft_zeroing;

// A specialised kernel takes only as many as it has.
#ifndef WEFT_FIELD_COUNT
#define WEFT_FIELD_COUNT WEFT_MAX_FIELDS
#endif

typedef int (*weft_step_function)(void *parameters, int n, const double *const *in, double *const *out);

typedef struct {
  int64_t elements, batches;
  int add;                                      // to sinks, in place of overwriting
  int probe_row, probe_choice;                  // the input row that is 1, and the output component to keep
  void *parameters;                             // of the user's function
  int *status;                                  // receives a function's non-zero result
  void *spill;                                  // scratch, where it does not fit on the chip
  int64_t first, end;                           // the elements of a ranged plan
  const weft_plan *plan;                        // for the fallback
  weft_step_function functions[WEFT_MAX_STEPS]; // likewise
  weft_field_arguments fields[WEFT_FIELD_COUNT];
} weft_arguments;

#endif
