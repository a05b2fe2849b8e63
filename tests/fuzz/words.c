// Mutates whole words. Changed bytes mostly give a syntax error, while a changed number reaches the checks behind it.
#include "tests/fuzz/fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

typedef struct {
  size_t start, length;
} word;

static bool is_in_word(uint8_t byte) { return byte > ' ' && !strchr("=@\"", byte); }

static word pick_word(const uint8_t *data, size_t size, unsigned *seed) {
  word found = {(size_t)rand_r(seed) % size, 0};
  while (found.start > 0 && is_in_word(data[found.start - 1])) found.start--;
  while (found.start + found.length < size && is_in_word(data[found.start + found.length])) found.length++;
  return found;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
  static const char *const extremes[] = {"-1",          "1e-300",     "1e40",          "-1e40",
                                         "1e-160",      "nan",        "2147483647",    "2147483648",
                                         "-2147483648", "1073741823", "1000000000000", "9223372036854775807"};
  const int choice = rand_r(&seed) % 8;
  if (size == 0 || choice < 3) return LLVMFuzzerMutate(data, size, capacity);
  const word old = pick_word(data, size, &seed), other = pick_word(data, size, &seed);
  char text[32];
  if (choice < 6) (void)snprintf(text, sizeof text, "%.*s", (int)other.length, (const char *)data + other.start);
  else if (choice == 6) (void)snprintf(text, sizeof text, "%d", rand_r(&seed) % (rand_r(&seed) % 2 ? 8 : 141));
  else (void)snprintf(text, sizeof text, "%s", extremes[(size_t)rand_r(&seed) % (sizeof extremes / sizeof *extremes)]);
  const size_t length = strlen(text), after = old.start + old.length;
  if (size - old.length + length > capacity) return LLVMFuzzerMutate(data, size, capacity);
  memmove(data + old.start + length, data + after, size - after);
  for (size_t i = 0; i < length; i++) data[old.start + i] = (uint8_t)text[i];
  return size - old.length + length;
}
