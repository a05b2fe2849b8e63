#include "fem/mesh/output.h"

#include "base/error.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static weft_status fail(const weft_output *output) {
  const int cause = errno;
  return WEFT_FAIL(cause == ENOMEM ? WEFT_ERROR_MEMORY : WEFT_ERROR_FILE, "%s: cannot write the file: %s", output->path,
                   strerror(cause));
}

static const char *target(const weft_output *output) { return output->resolved ? output->resolved : output->path; }

static int directory_length(const char *path) {
  const char *const slash = strrchr(path, '/');
  return slash ? (int)(slash + 1 - path) : 0;
}

static weft_path name_of(int descriptor) {
  weft_path name;
  weft_path_format(&name, "/proc/self/fd/%d", descriptor);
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
  const char *const path = target(output);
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

weft_status weft_output_open(const char *path, weft_output *output) {
  *output = (weft_output){.path = path};
  struct stat old;
  const bool exists = stat(path, &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    output->is_direct = true;
    output->file = fopen(path, "wbe");
    return output->file ? WEFT_OK : fail(output);
  }
  if (exists) {
    output->resolved = realpath(path, NULL);
    if (!output->resolved || access(path, W_OK) != 0) return fail(output);
  }
  int descriptor = create_nameless(target(output));
  if (descriptor < 0) WEFT_TRY(name_temporary(output, &descriptor));
  if (exists) (void)fchmod(descriptor, old.st_mode & 0777);
  output->file = fdopen(descriptor, "wb");
  if (output->file) return WEFT_OK;
  const weft_status status = fail(output);
  close(descriptor);
  return status;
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
  if (temporary && status == WEFT_OK && rename(temporary, target(output)) != 0) status = fail(output);
  if (temporary && status != WEFT_OK) unlink(temporary);
  weft_text_clear(&output->temporary);
  free(output->resolved);
  return status;
}
