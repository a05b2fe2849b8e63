// The Hilbert curve, which orders cells so that neighbours in memory are neighbours in space.
#ifndef WEFT_MESH_CURVE_H
#define WEFT_MESH_CURVE_H

#include <stdint.h>

// How far along the curve a point of the unit cube lies. The result has at most 60 bits.
int64_t weft_curve_distance(int dimension, const double point[3]);

#endif
