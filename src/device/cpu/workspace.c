// Private directories to compile in and to load from. Any one place may be read-only, full or mounted noexec.
#include "device/cpu/cpu.h"

#include "base/error.h"
#include "base/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static weft_status cannot_write(const char *directory) {
  return WEFT_FAIL(WEFT_ERROR_FILE, "cannot write in %s: %s", directory, strerror(errno));
}

weft_status weft_workspace_write(const char *directory, const char *name, const void *bytes, size_t count) {
  weft_path path;
  const bool written = weft_path_format(&path, "%s/%s", directory, name) && weft_make_parents(path.text) &&
                       weft_write_new_file(AT_FDCWD, path.text, bytes, count);
  return written ? WEFT_OK : cannot_write(directory);
}

weft_status weft_in_workspace(weft_device *device, weft_status (*job)(const char *directory, void *data), void *data) {
  const char *const places[] = {
      weft_environment("TMPDIR"), "/tmp", weft_environment("XDG_RUNTIME_DIR"), "/var/tmp", "/dev/shm",
      weft_environment("HOME")};
  char reasons[2048] = "";
  for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
    if (!places[i]) continue;
    weft_path directory;
    const bool keep = weft_environment("WEFT_KEEP_FILES") != NULL;
    weft_hold_signals();
    const bool made = weft_path_format(&directory, "%s/weft-XXXXXX", places[i]) && mkdtemp(directory.text);
    const weft_status status = made ? job(directory.text, data) : cannot_write(places[i]);
    if (made && !keep) weft_remove_tree(directory.text);
    weft_release_signals();
    if (made && keep) weft_device_log(device, WEFT_LOG_INFO, "kept %s", directory.text);
    if (status != WEFT_ERROR_FILE) return status;
    weft_device_log(device, WEFT_LOG_INFO, "%s", weft_last_error());
    const size_t used = strlen(reasons);
    (void)snprintf(reasons + used, sizeof reasons - used, "\n%s", weft_last_error());
  }
  return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "no temporary directory would do:%s", reasons);
}
