// A file that takes the place of its path only once it is complete.
#ifndef WEFT_SPACE_FORMATS_OUTPUT_H
#define WEFT_SPACE_FORMATS_OUTPUT_H

#include "base/file.h"

#include <stdio.h>

typedef struct {
  const char *path;
  weft_path target;    // what the path's symbolic links lead to
  weft_text temporary; // empty while the file has no name
  bool is_direct;      // a device, a pipe or an open descriptor, which is written as it is
  FILE *file;
} weft_output;

weft_status weft_output_open(const char *path, weft_output *output);
weft_status weft_output_write(weft_output *output, const void *data, size_t bytes);
// Follows every open, whatever its result. Keeps the file if `status` is WEFT_OK, and returns the final status.
weft_status weft_output_close(weft_output *output, weft_status status);

#endif
