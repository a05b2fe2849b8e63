// How the operands of kernels/forms/pairing.h go from the reference cell to space.
#ifndef WEFT_KERNELS_MAPS_H
#define WEFT_KERNELS_MAPS_H

// The middle ones are those of weft_piola. The first and the last leave the values as they are.
enum { WEFT_MAP_SCALAR, WEFT_MAP_COVARIANT, WEFT_MAP_CONTRAVARIANT, WEFT_MAP_INTEGRAL, WEFT_MAP_VECTOR };

typedef struct {
  int trial, test;
  int mass; // of both sides of a second product, or 0 if there is none
} weft_maps;

#endif
