// The known functions that a user's term reads beside u.
#ifndef WEFT_PROBLEM_KNOWN_H
#define WEFT_PROBLEM_KNOWN_H

#include "base/object.h"
#include "solve/work.h"

enum { WEFT_MAX_KNOWN = 8, WEFT_MAX_KNOWN_NAME = 31 };

// It holds the spaces, and copies of the names and values. The operators of all blocks share it.
typedef struct {
  weft_object object;
  weft_work work;
  int count;
  weft_named_field at[WEFT_MAX_KNOWN];
  char names[WEFT_MAX_KNOWN][WEFT_MAX_KNOWN_NAME + 1];
} weft_known;

// Release it after a failure too.
weft_status weft_known_create(const weft_space *beside, int count, const weft_named_field *given, weft_known **known);
// NULL if there is none of that name.
const weft_named_field *weft_known_find(const weft_known *known, const char *name);

#endif
