// Faces with the cells beside them, each turned by one of its symmetries so that few tables serve them all.
#ifndef WEFT_MESH_FACES_H
#define WEFT_MESH_FACES_H

#include "mesh/mesh.h"

enum { WEFT_MAX_SYMMETRIES = 48, WEFT_MAX_POSES = 5 };

// Where a face lies in a turned cell. A simplex or a tensor cell has one pose, in which the face's axes are the first
// of its own. A prism has three and a pyramid four.
typedef struct {
  int count, pose_count;
  weft_part symmetries[WEFT_MAX_SYMMETRIES]; // the whole cell, with its corners in another order
  weft_part poses[WEFT_MAX_POSES];           // faces of the turned cell
} weft_turnings;

weft_turnings weft_find_turnings(int shape);

typedef struct {
  int32_t cell;
  uint8_t shape, symmetry, pose;
} weft_turned_cell;

// On the boundary both sides are the same.
typedef struct {
  weft_turned_cell side[2];
} weft_turned_face;

typedef WEFT_ARRAY(weft_turned_face) weft_turned_faces;

// Lists the faces of a region of the boundary, or with NULL the interior ones, in the order of their later cells. The
// caller frees the array, after a failure too.
weft_status weft_mesh_turn_faces(const weft_mesh *mesh, const weft_region *boundary, weft_turned_faces *faces);

#endif
