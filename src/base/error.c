#include "base/error.h"

#include "base/unicode.h"

#include <inttypes.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

// Room for the start of a compiler's log. Fixed, so that running out of memory can be reported too.
enum { MESSAGE_BYTES = 8192 };

static _Thread_local char message[MESSAGE_BYTES];

const char *weft_last_error(void) { return message; }

void weft_set_error(const char *format, ...) {
  char text[MESSAGE_BYTES];
  // Decimal commas would garble a list of numbers. This changes the calling thread's locale alone.
  const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), previous = uselocale(plain);
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  uselocale(previous);
  if (plain) freelocale(plain);
  weft_copy_printable(message, sizeof message, text);
}

// Faults on small pages take longer than filling them does, and threads queue for them. Advice for a part of a block
// would split its mapping, which realloc could then no longer move as a whole.
void weft_prefer_huge_pages(void *memory, size_t bytes) {
#ifdef MADV_HUGEPAGE
  const size_t least = 4 << 20;
  if (bytes < least) return;
  const size_t before = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
  (void)madvise((char *)memory - before, before + bytes, MADV_HUGEPAGE);
#else
  (void)memory, (void)bytes;
#endif
}

void *weft_host_allocate(int64_t count, size_t size) {
  void *const memory = count < 0 ? NULL : calloc(count > 0 ? (size_t)count : 1, size);
  if (!memory) weft_set_error("out of memory: %" PRId64 " entries of %zu bytes", count, size);
  else weft_prefer_huge_pages(memory, (size_t)count * size);
  return memory;
}
