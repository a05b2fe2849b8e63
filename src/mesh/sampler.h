// Evaluates a polynomial on one cell, given at one set of nodes, at another. Tensor shapes go direction by direction.
#ifndef WEFT_MESH_SAMPLER_H
#define WEFT_MESH_SAMPLER_H

#include "mesh/cell.h"

typedef struct {
  int order;
  weft_family family;
} weft_node_set;

typedef struct {
  int shape;
  weft_node_set from, to;
  int width;               // values a node
  const weft_child *child; // where given, the nodes of `to` are those of this child
  int derivative;          // 0 for values, or 1 + the reference direction
} weft_sampling;

typedef struct {
  int directions, columns, rows, width;
  int count;         // nodes of the result
  double *matrix[3]; // [row][column]
  int *anchor[3];    // [row]: the column of greatest weight
  double sum[3];     // of a row: 1 for values, and 0 for derivatives
  ptrdiff_t room;    // the doubles that sampling works in; rooms that follow each other share no cache line
  double *buffer;    // one such
} weft_sampler;

// Clear it after a failure too.
weft_status weft_sampler_create(weft_sampling sampling, weft_sampler *sampler);
// The same at points[count][dimension], in place of the nodes of `to`.
weft_status weft_sampler_create_at(weft_sampling sampling, int count, const double *points, weft_sampler *sampler);
void weft_sampler_clear(weft_sampler *sampler);
// Takes and gives [node][width]. The result lasts until the sampler's next use. A value that all the nodes of an edge,
// a face or the cell have in common is kept there exactly.
const double *weft_sample(const weft_sampler *sampler, const double *values);
// The same for many threads at once, each with a room of its own.
void weft_sample_into(const weft_sampler *sampler, const double *values, double *room, double *result);

#endif
