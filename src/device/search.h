// Where a compiler looks for headers, as far as its arguments and its environment tell.
#ifndef WEFT_DEVICE_SEARCH_H
#define WEFT_DEVICE_SEARCH_H

#include "base/words.h"

// Starts zeroed.
typedef struct {
  weft_words directories;
  weft_words forced;         // headers that are read ahead of the source
  weft_words response_files; // those named by @FILE, which hold more arguments
  bool is_partial;           // an argument leads somewhere that is not listed
} weft_search;

void weft_search_add_arguments(weft_search *search, const weft_words *arguments);
// The variables that GCC and Clang read. NVRTC reads none.
void weft_search_add_environment(weft_search *search);
weft_status weft_search_status(const weft_search *search);
void weft_search_clear(weft_search *search);

#endif
