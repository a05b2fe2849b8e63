// Where output goes when its path is no ordinary file.
#include "tests/mesh/support.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define MUST_WORK(call) ((call) >= 0 ? (void)0 : tap_bail_out(__FILE__, __LINE__, #call))

static weft_mesh *mesh;
static bytes expected; // small enough to wait in a pipe

static bool holds(const char *file, const char *before, const char *after) {
  if (access(file, F_OK) != 0) return false;
  const bytes got = load(file);
  const size_t start = strlen(before);
  const bool same = got.length == start + expected.length + strlen(after) && !memcmp(got.data, before, start) &&
                    !memcmp(got.data + start, expected.data, expected.length) &&
                    !strcmp(got.data + start + expected.length, after);
  free(got.data);
  return same;
}

static bool delivers(int descriptor) {
  char got[4096];
  return read(descriptor, got, sizeof got) == (ssize_t)expected.length && !memcmp(got, expected.data, expected.length);
}

static bool is_kind(const char *file, mode_t kind) {
  struct stat status;
  return lstat(file, &status) == 0 && (status.st_mode & S_IFMT) == kind;
}

static void test_links(void) {
  const path first = scratch_path("first"), folder = scratch_path("in"), second = scratch_path("in/second");
  const path end = scratch_path("in/u.vtu");
  MUST_WORK(mkdir(folder.text, 0700));
  MUST_WORK(symlink(second.text, first.text));
  MUST_WORK(symlink("u.vtu", second.text));
  TAP_MUST(weft_mesh_write_vtu(mesh, first.text, 0, NULL));
  tap_ok(is_kind(first.text, S_IFLNK) && is_kind(second.text, S_IFLNK) && holds(end.text, "", ""),
         "dangling links stay, and the file appears where they lead");
  unlink(end.text);
  unlink(second.text);
  MUST_WORK(symlink("../first", second.text));
  tap_fails(weft_mesh_write_vtu(mesh, first.text, 0, NULL), WEFT_ERROR_FILE, "symbolic links", "a loop of links");
  unlink(second.text);
  rmdir(folder.text);
  tap_fails(weft_mesh_write_vtu(mesh, first.text, 0, NULL), WEFT_ERROR_FILE, "No such", "a link into no directory");
  tap_ok(is_kind(first.text, S_IFLNK), "and the link stays");
  unlink(first.text);
}

static weft_status write_to_standard_output(int descriptor, const char *name) {
  MUST_WORK(fflush(stdout));
  const int kept = dup(STDOUT_FILENO);
  MUST_WORK(dup2(descriptor, STDOUT_FILENO));
  const weft_status status = weft_mesh_write_vtu(mesh, name, 0, NULL);
  MUST_WORK(dup2(kept, STDOUT_FILENO));
  close(kept);
  return status;
}

static void test_descriptors(void) {
  static const char *const names[] = {"/dev/fd/1", "/proc/self/fd/1", "/dev/stdout"};
  const path log = scratch_path("log");
  for (int n = 0; n < COUNT(names); n++) {
    const int descriptor = open(log.text, O_WRONLY | O_CREAT | O_TRUNC | (n ? 0 : O_APPEND), 0600);
    MUST_WORK(write(descriptor, "before", 6));
    TAP_MUST(write_to_standard_output(descriptor, names[n]));
    MUST_WORK(write(descriptor, "after", 5));
    tap_ok(holds(log.text, "before", "after"), "%s continues the file that it is redirected to", names[n]);
    close(descriptor);
    unlink(log.text);
  }
  for (int socket = 0; socket < 2; socket++) {
    int ends[2];
    MUST_WORK(socket ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends) : pipe(ends));
    tap_ok(write_to_standard_output(ends[1], "/dev/stdout") == WEFT_OK && delivers(ends[0]), "/dev/stdout as a %s",
           socket ? "socket" : "pipe");
    close(ends[0]);
    close(ends[1]);
  }
}

static void test_fifo(void) {
  const path fifo = scratch_path("fifo"), alias = scratch_path("alias");
  MUST_WORK(mkfifo(fifo.text, 0600));
  MUST_WORK(symlink("fifo", alias.text));
  const int reader = open(fifo.text, O_RDONLY | O_NONBLOCK);
  MUST_WORK(reader);
  TAP_MUST(weft_mesh_write_vtu(mesh, alias.text, 0, NULL));
  tap_ok(delivers(reader) && is_kind(fifo.text, S_IFIFO) && is_kind(alias.text, S_IFLNK), "a FIFO behind a link");
  close(reader);
  unlink(alias.text);
  unlink(fifo.text);
}

int main(void) {
  const path plain = scratch_path("u.vtu");
  mesh = read_sample("plane-v22.msh");
  TAP_MUST(weft_mesh_write_vtu(mesh, plain.text, 0, NULL));
  expected = load(plain.text);
  unlink(plain.text);
  test_links();
  test_descriptors();
  test_fifo();
  free(expected.data);
  weft_release(mesh);
  return tap_done();
}
