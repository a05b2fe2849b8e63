#include "fem/mesh/output.h"

#include "base/error.h"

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

// Not mkstemp: its file is private, and the umask cannot be read without changing it for every thread.
static weft_status create_temporary(weft_output *output, int *descriptor) {
  const char *const path = target(output), *const slash = strrchr(path, '/');
  for (int attempt = 0;; attempt++) {
    weft_text_append(&output->temporary, "%.*s.weft-%ld-%d.part", slash ? (int)(slash + 1 - path) : 0, path,
                     (long)getpid(), attempt);
    weft_status status = weft_text_status(&output->temporary);
    if (status == WEFT_OK) {
      *descriptor = open(output->temporary.data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
      if (*descriptor >= 0) return WEFT_OK;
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
    output->file = fopen(path, "wbe");
    return output->file ? WEFT_OK : fail(output);
  }
  if (exists) {
    output->resolved = realpath(path, NULL);
    if (!output->resolved || access(path, W_OK) != 0) return fail(output);
  }
  int descriptor = -1;
  WEFT_TRY(create_temporary(output, &descriptor));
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

weft_status weft_output_close(weft_output *output, weft_status status) {
  const char *const temporary = output->temporary.data;
  if (output->file) {
    if (status == WEFT_OK && (fflush(output->file) != 0 || (temporary && fsync(fileno(output->file)) != 0)))
      status = fail(output);
    if (fclose(output->file) != 0 && status == WEFT_OK) status = fail(output);
  }
  if (temporary && status == WEFT_OK && rename(temporary, target(output)) != 0) status = fail(output);
  if (temporary && status != WEFT_OK) unlink(temporary);
  weft_text_clear(&output->temporary);
  free(output->resolved);
  return status;
}
