// Points, curves and surfaces in Bezier form, and whether two of them touch. A patch lies in the convex hull of its
// control points and passes through those at its corners. So hulls prove a gap, and corners a contact, however curved.
#ifndef WEFT_MESH_PATCH_H
#define WEFT_MESH_PATCH_H

#include "mesh/sampler.h"

// A triangle is a square whose last row has shrunk to a point.
typedef struct {
  int columns, rows;
  double (*point)[3]; // [row][column]
} weft_patch;

// Takes the nodes of one shape to control points.
typedef struct {
  int columns, rows, nodes;
  double *matrix; // [point][node]; for free(), after a failure too
} weft_patch_table;

weft_status weft_patch_table_create(int shape, weft_node_set nodes, weft_patch_table *table);
// Fills the control points from those nodes of a cell, as [node][width], that are listed.
weft_patch weft_patch_from_nodes(const weft_patch_table *table, const double *nodes, int width, const int *listed,
                                 double (*points)[3]);

// The calls below need room for the points of so many patches.
enum { WEFT_PATCH_ROOM = 128 };

void weft_patch_centre(weft_patch patch, double (*room)[3], double centre[3]);
// True if they come within half the tolerance, with a position where they do, and false if they stay further apart than
// the whole. The work is limited, so curved patches that graze each other may be missed.
bool weft_patches_touch(weft_patch a, weft_patch b, double tolerance, double (*room)[3], double position[3]);

#endif
