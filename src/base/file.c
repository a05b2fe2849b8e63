#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool weft_path_format(weft_path *path, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf(path->text, sizeof path->text, format, arguments);
  va_end(arguments);
  if (length >= 0 && (size_t)length < sizeof path->text) return true;
  errno = ENAMETOOLONG;
  return false;
}

bool weft_read_descriptor(int descriptor, weft_text *content) {
  for (;;) {
    char block[1 << 14];
    const ssize_t count = read(descriptor, block, sizeof block);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return false;
    weft_text_append_bytes(content, block, (size_t)count);
    if (content->failed) errno = ENOMEM;
    if (content->failed || count == 0) return !content->failed;
  }
}

bool weft_read_file(const char *path, weft_text *content) {
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool done = weft_read_descriptor(descriptor, content);
  const int reason = errno;
  close(descriptor);
  errno = reason;
  return done;
}

bool weft_write_new_file(int directory, const char *path, const void *bytes, size_t count) {
  const int descriptor = openat(directory, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (descriptor < 0) return false;
  int reason = 0;
  for (size_t written = 0; written < count && !reason;) {
    const ssize_t added = write(descriptor, (const char *)bytes + written, count - written);
    if (added >= 0) written += (size_t)added;
    else if (errno != EINTR) reason = errno;
  }
  if (close(descriptor) != 0 && !reason) reason = errno;
  if (reason) unlinkat(directory, path, 0);
  errno = reason;
  return !reason;
}

bool weft_make_parents(const char *path) {
  weft_path parent;
  if (!weft_path_format(&parent, "%s", path)) return false;
  for (char *slash = parent.text + strspn(parent.text, "/"); (slash = strchr(slash, '/')); *slash++ = '/') {
    *slash = '\0';
    if (access(parent.text, F_OK) != 0 && mkdir(parent.text, 0700) != 0 && errno != EEXIST) return false;
  }
  return true;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  (void)remove(path);
  return 0;
}

// The children of a compiler that was killed may still be adding files.
void weft_remove_tree(const char *path) {
  enum { ATTEMPTS = 4, DESCRIPTORS = 8 };
  for (int attempt = 0; attempt < ATTEMPTS && access(path, F_OK) == 0; attempt++)
    nftw(path, remove_entry, DESCRIPTORS, FTW_DEPTH | FTW_PHYS);
}
