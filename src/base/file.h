// Whole files and directories. These calls set errno, and leave the message to the caller.
#ifndef WEFT_BASE_FILE_H
#define WEFT_BASE_FILE_H

#include "base/text.h"

#include <limits.h>

typedef struct {
  char text[PATH_MAX];
} weft_path;

// False if the result is too long for a path.
bool weft_path_format(weft_path *path, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Both append to `content`, which then has data even if the file is empty.
bool weft_read_descriptor(int descriptor, weft_text *content);
bool weft_read_file(const char *path, weft_text *content);
// Makes a new private file, at a path relative to an open directory or AT_FDCWD. A failure leaves none behind.
bool weft_write_new_file(int directory, const char *path, const void *bytes, size_t count);
// Makes the missing directories, private, before the last '/' of the path.
bool weft_make_parents(const char *path);
void weft_remove_tree(const char *path);

#endif
