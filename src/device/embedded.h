// The text of the kernels and their headers, so that an installed library needs no source tree.
#ifndef WEFT_DEVICE_EMBEDDED_H
#define WEFT_DEVICE_EMBEDDED_H

typedef struct {
  const char *name; // as included: "kernels/x.h" or "weft/forall.h"
  const char *text;
} weft_embedded_file;

// Ends with a NULL name.
extern const weft_embedded_file weft_embedded_files[];

#endif
