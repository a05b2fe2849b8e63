#include "device/cpu/cpu.h"

#include "base/error.h"
#include "base/threads.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
  LINE = 64,
  HUGE_PAGE = 2 << 20,
  // Vectors that started at the same place in a huge page would share the same sets of the L1 and L2 caches.
  STAGGER = 4096 + 256,
  STAGGERED_STARTS = 16,
  // Moving this much takes about as long as a loop's work on one entry.
  WORK_BYTES = 32,
};

weft_status weft_cpu_allocate(weft_device *device, size_t bytes, void **pointer) {
  const bool is_large = bytes >= HUGE_PAGE;
  const size_t offset = LINE + (is_large ? (size_t)STAGGER * (device->large_allocations++ % STAGGERED_STARTS) : 0);
  void *block = NULL;
  if (bytes > PTRDIFF_MAX - HUGE_PAGE || posix_memalign(&block, is_large ? HUGE_PAGE : LINE, offset + bytes) != 0)
    return WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory: %zu bytes on the host", bytes);
#ifdef MADV_HUGEPAGE
  if (is_large) madvise(block, offset + bytes, MADV_HUGEPAGE);
#endif
  *pointer = (char *)block + offset;
  ((void **)*pointer)[-1] = block;
  return WEFT_OK;
}

void weft_cpu_free(weft_device *device, void *pointer) {
  (void)device;
  free(((void **)pointer)[-1]);
}

// Where a thread's share of the bytes starts: at a whole cache line, and so at a whole word.
static size_t share_start(size_t bytes, int share, int shares) {
  return share == shares ? bytes : bytes / LINE / (size_t)shares * (size_t)share * LINE;
}

void weft_cpu_copy(int threads, void *to, const void *from, size_t bytes) {
  if (to == from) return;
  if (threads == 1 || !weft_is_worth_a_team((int64_t)(bytes / WORK_BYTES))) {
    memcpy(to, from, bytes);
    return;
  }
#pragma omp parallel for num_threads(threads) schedule(static)
  for (int share = 0; share < threads; share++) {
    const size_t start = share_start(bytes, share, threads);
    memcpy((char *)to + start, (const char *)from + start, share_start(bytes, share + 1, threads) - start);
  }
}

static void repeat_line(char *to, size_t bytes, const char line[LINE]) {
  if (memcmp(line, line + 1, LINE - 1) == 0) {
    memset(to, line[0], bytes);
    return;
  }
  for (; bytes >= LINE; bytes -= LINE, to += LINE) memcpy(to, line, LINE);
  memcpy(to, line, bytes);
}

void weft_cpu_fill(int threads, void *pointer, size_t count, const void *word, size_t word_bytes) {
  char line[LINE];
  for (size_t i = 0; i < LINE; i++) line[i] = ((const char *)word)[i & (word_bytes - 1)];
  const size_t bytes = count * word_bytes;
  if (threads == 1 || !weft_is_worth_a_team((int64_t)(bytes / WORK_BYTES))) {
    repeat_line(pointer, bytes, line);
    return;
  }
#pragma omp parallel for num_threads(threads) schedule(static)
  for (int share = 0; share < threads; share++) {
    const size_t start = share_start(bytes, share, threads);
    repeat_line((char *)pointer + start, share_start(bytes, share + 1, threads) - start, line);
  }
}
