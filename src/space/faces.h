// How a space's faces are stored.
#ifndef WEFT_SPACE_FACES_H
#define WEFT_SPACE_FACES_H

#include "space/space.h"

#include <weft/faces.h>

typedef struct {
  int64_t count;
  weft_side side[2];
  int32_t *cells[2];
} weft_face_block;

struct weft_faces {
  weft_object object;
  weft_space *space;
  int sides;
  int64_t moves; // the mesh's, when its coordinates were copied
  int count;
  weft_face_block *blocks;
};

#endif
