#include "space/formats/output.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char own_descriptors[] = "/proc/self/fd";

static weft_status fail(const weft_output *output) {
  const int cause = errno;
  return WEFT_FAIL(cause == ENOMEM ? WEFT_ERROR_MEMORY : WEFT_ERROR_FILE, "%s: cannot write the file: %s", output->path,
                   strerror(cause));
}

static int directory_length(const char *path) {
  const char *const slash = strrchr(path, '/');
  return slash ? (int)(slash + 1 - path) : 0;
}

static weft_path name_of(int descriptor) {
  weft_path name;
  weft_path_format(&name, "%s/%d", own_descriptors, descriptor);
  return name;
}

// A file that has no name yet leaves nothing behind if the process is killed. Gives -1 where the system has none.
static int create_nameless(const char *path) {
  weft_path directory;
  if (!weft_path_format(&directory, "%.*s.", directory_length(path), path)) return -1;
  const int descriptor = open(directory.text, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor < 0 || access(name_of(descriptor).text, F_OK) == 0) return descriptor;
  close(descriptor);
  return -1;
}

// Gives a temporary name to the nameless file, or with -1 to a new one. Not mkstemp: its file is private, and the umask
// cannot be read without changing it for every thread.
static weft_status name_temporary(weft_output *output, int *descriptor) {
  const char *const path = output->target.text;
  const bool is_new = *descriptor < 0;
  for (int attempt = 0;; attempt++) {
    weft_text_append(&output->temporary, "%.*s.weft-%ld-%d.part", directory_length(path), path, (long)getpid(),
                     attempt);
    const char *const name = output->temporary.data;
    weft_status status = weft_text_status(&output->temporary);
    if (status == WEFT_OK) {
      if (is_new) *descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
      if (is_new ? *descriptor >= 0 : !linkat(AT_FDCWD, name_of(*descriptor).text, AT_FDCWD, name, AT_SYMLINK_FOLLOW))
        return WEFT_OK;
      if (errno != EEXIST) status = fail(output);
    }
    weft_text_clear(&output->temporary);
    WEFT_TRY(status);
  }
}

// Follows the links in the last part of the path, whether or not they lead to a file. It stops at a link in /proc,
// which stands for a file that is open and whose text may be no path at all.
static weft_status follow_links(weft_output *output, bool *is_open) {
  enum { MOST_LINKS = 40 };
  struct stat link, descriptors;
  const bool has_proc = stat(own_descriptors, &descriptors) == 0;
  weft_path *const target = &output->target;
  if (!weft_path_format(target, "%s", output->path)) return fail(output);
  for (int links = 0; lstat(target->text, &link) == 0 && S_ISLNK(link.st_mode); links++) {
    *is_open = has_proc && link.st_dev == descriptors.st_dev;
    if (*is_open) break;
    const weft_path from = *target;
    char text[PATH_MAX];
    errno = ELOOP;
    const ssize_t length = links < MOST_LINKS ? readlink(from.text, text, sizeof text) : -1;
    if (length < 1 || !weft_path_format(target, "%.*s%.*s", *text == '/' ? 0 : directory_length(from.text), from.text,
                                        (int)length, text))
      return fail(output);
  }
  return WEFT_OK;
}

// The descriptor of this process that a link in /proc names, or -1.
static int own_descriptor(const char *link) {
  const int number = (int)strtol(link + directory_length(link), NULL, 10);
  struct stat named, own;
  const bool same = lstat(link, &named) == 0 && lstat(name_of(number).text, &own) == 0 && named.st_ino == own.st_ino;
  return same ? number : -1;
}

static weft_status adopt(weft_output *output, int descriptor) {
  output->file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
  if (output->file) return WEFT_OK;
  const weft_status status = fail(output);
  if (descriptor >= 0) close(descriptor);
  return status;
}

weft_status weft_output_open(const char *path, weft_output *output) {
  *output = (weft_output){.path = path};
  struct stat old;
  bool is_open = false;
  const bool exists = stat(path, &old) == 0;
  if (!exists && errno != ENOENT) return fail(output);
  WEFT_TRY(follow_links(output, &is_open));
  output->is_direct = exists && (is_open || !S_ISREG(old.st_mode));
  if (output->is_direct) {
    // Opening /dev/stdout anew would start its file again from the top, and fails on a socket.
    const int own = is_open ? own_descriptor(output->target.text) : -1;
    return adopt(output,
                 own >= 0 ? fcntl(own, F_DUPFD_CLOEXEC, 0) : open(path, O_WRONLY | O_TRUNC | O_NOCTTY | O_CLOEXEC));
  }
  if (exists && access(path, W_OK) != 0) return fail(output);
  int descriptor = create_nameless(output->target.text);
  if (descriptor < 0) WEFT_TRY(name_temporary(output, &descriptor));
  if (exists) (void)fchmod(descriptor, old.st_mode & 0777);
  return adopt(output, descriptor);
}

weft_status weft_output_write(weft_output *output, const void *data, size_t bytes) {
  return fwrite(data, 1, bytes, output->file) == bytes ? WEFT_OK : fail(output);
}

static weft_status complete(weft_output *output) {
  int descriptor = fileno(output->file);
  if (fflush(output->file) != 0 || (!output->is_direct && fsync(descriptor) != 0)) return fail(output);
  return output->is_direct || output->temporary.data ? WEFT_OK : name_temporary(output, &descriptor);
}

weft_status weft_output_close(weft_output *output, weft_status status) {
  if (output->file) {
    if (status == WEFT_OK) status = complete(output);
    if (fclose(output->file) != 0 && status == WEFT_OK) status = fail(output);
  }
  const char *const temporary = output->temporary.data;
  if (temporary && status == WEFT_OK && rename(temporary, output->target.text) != 0) status = fail(output);
  if (temporary && status != WEFT_OK) unlink(temporary);
  weft_text_clear(&output->temporary);
  return status;
}
