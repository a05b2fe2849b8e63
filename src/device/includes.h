// Finds the users' headers that a source includes, without a compiler.
#ifndef WEFT_DEVICE_INCLUDES_H
#define WEFT_DEVICE_INCLUDES_H

#include "base/text.h"
#include "base/words.h"

// Appends the source and each header, once. It searches the directories that `flags` name, and follows includes
// whatever conditions surround them; the library's and the system's headers are left out. `*complete` is false if a
// macro names a header, or one cannot be read.
weft_status weft_gather_includes(const char *source, const weft_words *flags, weft_text *all, bool *complete);

#endif
