// SHA-256, which names and checks the entries of the kernel cache.
#ifndef WEFT_BASE_HASH_H
#define WEFT_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint32_t state[8];
  uint64_t length;
  unsigned char block[64];
} weft_hash;

typedef struct {
  char hex[65];
} weft_digest;

weft_hash weft_hash_start(void);
void weft_hash_bytes(weft_hash *hash, const void *bytes, size_t count);
// Includes the terminator, so that neighbouring strings stay apart.
void weft_hash_string(weft_hash *hash, const char *string);
weft_digest weft_hash_finish(weft_hash *hash);

#endif
