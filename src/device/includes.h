// Finds the users' headers that a source includes, without a compiler.
#ifndef WEFT_DEVICE_INCLUDES_H
#define WEFT_DEVICE_INCLUDES_H

#include "base/text.h"
#include "device/search.h"

// Appends the source and each header, once. It follows includes whatever conditions surround them; the library's
// and the system's headers are left out. `*complete` is false if a macro names a header, one cannot be read, or the
// search is partial.
weft_status weft_gather_includes(const char *source, const weft_search *search, weft_text *all, bool *complete);

#endif
