// Reads written files back. With a mesh and a path as arguments it only writes one, for vtk.test.
#include "tests/mesh/support.h"

#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

// Four times the parametric coordinates that VTK 9 gives the points of its Lagrange cells of order 4, from type 68 on.
// Files of version 1.0 have the hexahedron's last two edges exchanged.
static const struct {
  int axes[3]; // the corners at the unit points
  const char *points;
} vtk_cells[] = {
    {{1}, "0 4 1 2 3"},
    {{1, 2}, "00 40 04 10 20 30 31 22 13 03 02 01 11 21 12"},
    {{1, 3}, "00 40 44 04 10 20 30 41 42 43 14 24 34 01 02 03 11 21 31 12 22 32 13 23 33"},
    {{1, 2, 3},
     "000 400 040 004 100 200 300 310 220 130 030 020 010 001 002 003 301 202 103 031 022 013 101 201 102 121 112 211 "
     "011 012 021 110 120 210 111"},
    {{1, 3, 4},
     "000 400 440 040 004 404 444 044 100 200 300 410 420 430 140 240 340 010 020 030 104 204 304 414 424 434 144 244 "
     "344 014 024 034 001 002 003 401 402 403 041 042 043 441 442 443 011 021 031 012 022 032 013 023 033 411 421 431 "
     "412 422 432 413 423 433 101 201 301 102 202 302 103 203 303 141 241 341 142 242 342 143 243 343 110 210 310 120 "
     "220 320 130 230 330 114 214 314 124 224 324 134 234 334 111 211 311 121 221 321 131 231 331 112 212 312 122 222 "
     "322 132 232 332 113 213 313 123 223 323 133 233 333"},
    {{1, 2, 3},
     "000 400 040 004 404 044 100 200 300 310 220 130 030 020 010 104 204 304 314 224 134 034 024 014 001 002 003 401 "
     "402 403 041 042 043 110 210 120 114 214 124 101 201 301 102 202 302 103 203 303 311 221 131 312 222 132 313 223 "
     "133 031 021 011 032 022 012 033 023 013 111 211 121 112 212 122 113 213 123"},
};

static double field(double x, double y, double z) { return x * x - 2 * y * z + 3 * y; }

// Writes u = field(x) of order 4, and with `broken` a vector of 2 components, (x, -y), that is L2 and on the device.
static weft_status write_fields(weft_context *context, weft_mesh *mesh, bool broken, const char *file) {
  weft_space *const h1 = make_space(context, mesh, WEFT_H1, 4, 1), *const l2 = make_space(context, mesh, WEFT_L2, 2, 2);
  const int64_t m = count_nodes(h1), n = count_nodes(l2);
  double *const u = node_positions(h1), *const v = node_positions(l2);
  for (int64_t i = 0; i < m; i++) u[i] = field(u[i], u[m + i], u[2 * m + i]);
  for (int64_t i = 0; i < n; i++) v[n + i] *= -1;
  weft_named_field fields[] = {{"u", h1, weft_host_span(u, m)}, {"<\"v\" & \xC3\xA9>", l2, weft_host_span(NULL, 0)}};
  TAP_MUST(weft_allocate(context, WEFT_FLOAT64, 2 * n, &fields[1].values));
  TAP_MUST(weft_copy(context, weft_host_span(v, 2 * n), fields[1].values));
  const weft_status status = weft_mesh_write_vtu(mesh, file, 1 + broken, fields);
  TAP_MUST(weft_free(context, &fields[1].values));
  free(u);
  free(v);
  weft_release(h1);
  weft_release(l2);
  return status;
}

// An aligned copy of the array of that name, for free().
static void *find_array(bytes file, const char *name, size_t size, int64_t *count) {
  const char *const declared = strstr(file.data, name), *const start = strstr(file.data, "\n_");
  const char *const offset = declared ? strstr(declared, "offset=\"") : NULL;
  if (!offset || !start) tap_bail_out(__FILE__, __LINE__, name);
  const char *const data = start + 2 + strtol(offset + 8, NULL, 10);
  uint64_t length = 0;
  memcpy(&length, data, sizeof length);
  *count = (int64_t)(length / size);
  return memcpy(allocate(*count, size), data + sizeof length, length);
}

// How far an affine cell's points are from where VTK expects them. It also counts a cell that is inside out.
static double cell_error(int type, const int32_t *ids, int64_t count, const double (*x)[3], int *inverted) {
  const char *point = vtk_cells[type - 68].points;
  const int dimension = (int)strcspn(point, " ");
  double axes[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, error = 0;
  if ((int64_t)strlen(point) + 1 != count * (dimension + 1)) return 1;
  for (int a = 0; a < dimension; a++)
    for (int d = 0; d < 3; d++) axes[a][d] = x[ids[vtk_cells[type - 68].axes[a]]][d] - x[ids[0]][d];
  for (int64_t n = 0; n < count; n++, point += dimension + 1)
    for (int d = 0; d < 3; d++) {
      double expected = x[ids[0]][d];
      for (int a = 0; a < dimension; a++) expected += (point[a] - '0') * axes[a][d] / 4;
      error += fabs(x[ids[n]][d] - expected);
    }
  double determinant = 0;
  for (int d = 0; d < 3; d++)
    determinant +=
        axes[0][d] * (axes[1][(d + 1) % 3] * axes[2][(d + 2) % 3] - axes[1][(d + 2) % 3] * axes[2][(d + 1) % 3]);
  *inverted += !(determinant > 0);
  return error / (double)count;
}

static void check_file(weft_context *context, weft_mesh *mesh, const char *name, bool broken) {
  const path output = scratch_path("u.vtu");
  TAP_MUST(write_fields(context, mesh, broken, output.text));
  const bytes file = load(output.text);
  unlink(output.text);
  int64_t points = 0, entries = 0, cells = 0, count = 0, expected_cells = 0;
  double(*const x)[3] = find_array(file, "Name=\"Points\"", sizeof *x, &points);
  int32_t *const ids = find_array(file, "Name=\"connectivity\"", sizeof *ids, &entries);
  int64_t *const ends = find_array(file, "Name=\"offsets\"", sizeof *ends, &cells);
  uint8_t *const types = find_array(file, "Name=\"types\"", 1, &cells);
  double *const u = find_array(file, "Name=\"u\"", sizeof *u, &count), error = 0;
  double(*const v)[3] =
      broken ? find_array(file, "Name=\"&#60;&#34;v&#34; &#38; \xC3\xA9&#62;\"", sizeof *v, &count) : NULL;
  int inverted = 0;
  for (int64_t c = 0, start = 0; c < cells; start = ends[c++])
    error += cell_error(types[c], ids + start, ends[c] - start, (const double(*)[3])x, &inverted) / (double)cells;
  tap_near(error, 0, 1e-10, "%s: points are in VTK's order", name);
  TAP_MUST(weft_mesh_get_sizes(mesh, NULL, NULL, NULL, &expected_cells, NULL, NULL));
  weft_space *const shared = make_space(context, mesh, WEFT_H1, 4, 1);
  tap_ok(cells == expected_cells && inverted == 0 && count == points &&
             points == (broken ? entries : count_nodes(shared)),
         "%s: no cell is inside out, and points are %s", name, broken ? "apart" : "shared");
  error = 0;
  for (int64_t p = 0; p < points; p++) {
    error += fabs(u[p] - field(x[p][0], x[p][1], x[p][2]));
    if (v) error += fabs(v[p][0] - x[p][0]) + fabs(v[p][1] + x[p][1]) + fabs(v[p][2]);
  }
  tap_near(error / (double)points, 0, 1e-13, "%s: fields have their values", name);
  void *const arrays[] = {x, ids, ends, types, u, v, file.data};
  for (int a = 0; a < COUNT(arrays); a++) free(arrays[a]);
  weft_release(shared);
  weft_release(mesh);
}

// Writes (x, -y, x), which these spaces hold on cells of order 1, or in a scalar space x.
static void check_mapped(weft_mesh *mesh, const char *name, weft_continuity continuity) {
  const path output = scratch_path("u.vtu");
  weft_space *const space = make_space(plain_context(), mesh, continuity, 4, 1);
  const int64_t n = count_nodes(space), width = continuity == WEFT_L2_INTEGRAL ? 1 : 3;
  double *const u = node_positions(space), *const t = allocate(3 * n, sizeof *t), error = 0;
  int dimension = 0;
  TAP_MUST(weft_mesh_get_sizes(mesh, &dimension, NULL, NULL, NULL, NULL, NULL));
  TAP_MUST(weft_space_get_directions(space, NULL, t));
  for (int64_t i = 0; i < n; i++) u[i] = u[i] * (t[i] + t[2 * n + i]) - u[n + i] * t[n + i];
  TAP_MUST(weft_mesh_write_vtu(mesh, output.text, 1, &(weft_named_field){"u", space, weft_host_span(u, n)}));
  const bytes file = load(output.text);
  unlink(output.text);
  int64_t points = 0, count = 0;
  double(*const x)[3] = find_array(file, "Name=\"Points\"", sizeof *x, &points);
  double *const v = find_array(file, "Name=\"u\"", sizeof *v, &count);
  for (int64_t i = 0; i < count && count == width * points; i++) {
    const double *const at = x[i / width], expected[] = {at[0], -at[1], dimension == 3 ? at[0] : 0};
    error += fabs(v[i] - expected[i % width]);
  }
  tap_ok(count == width * points && error < 1e-12 * (double)count, "%s has its values in space", name);
  void *const arrays[] = {u, t, x, v, file.data};
  for (int a = 0; a < COUNT(arrays); a++) free(arrays[a]);
  weft_release(space);
  weft_release(mesh);
}

static void test_mapped(void) {
  check_mapped(read_sample("solid-order1.msh"), "H(curl) on solids", WEFT_HCURL);
  check_mapped(read_sample("solid-order1.msh"), "H(div) on solids", WEFT_HDIV);
  check_mapped(read_sample("plane-v41.msh"), "H(div) on polygons", WEFT_HDIV);
  check_mapped(read_sample("plane-v41.msh"), "L2 with the integral map", WEFT_L2_INTEGRAL);
}

static void test_shapes(weft_context *context) {
  weft_mesh *mesh = read_sample("solid-order2.msh");
  refine(&mesh);
  check_file(context, mesh, "solids", false);
  check_file(context, read_sample("plane-v41.msh"), "polygons", true);
  TAP_MUST(read_text("MFEM mesh v1.0\ndimension 1 elements 2 1 1 0 1 1 1 1 2 boundary 0 vertices 3 1 0 1 3", &mesh));
  check_file(context, mesh, "segments", false);
  TAP_MUST(
      read_text("MFEM mesh v1.0\ndimension 3 elements 2 1 5 0 3 2 1 4 7 6 5 1 6 1 2 8 5 6 9 boundary 0 vertices 10 3\n"
                "0 0 0  1 0 0  1 1 0  0 1 0  0 0 1  1 0 1  1 1 1  0 1 1  2 0 0  2 0 1",
                &mesh));
  check_file(context, mesh, "mirrored solids", true);
}

static int count_scratch_files(void) {
  DIR *const directory = opendir(scratch_path("").text);
  int count = -2;
  while (directory && readdir(directory)) count++;
  if (directory) closedir(directory);
  return count;
}

static void kill_self(int number) {
  (void)number;
  (void)raise(SIGKILL);
}

// The signal comes when the file reaches that size, so the process dies in the middle of it.
static bool is_killed_while_writing(const weft_mesh *mesh, const char *file) {
  const pid_t child = fork();
  if (child == 0) {
    (void)signal(SIGXFSZ, kill_self);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){10000, 10000});
    _exit(weft_mesh_write_vtu(mesh, file, 0, NULL));
  }
  int result = 0;
  return waitpid(child, &result, 0) == child && WIFSIGNALED(result) && WTERMSIG(result) == SIGKILL;
}

static void test_kill(void) {
  weft_mesh *const mesh = read_sample("bend-hex2.msh");
  const path output = scratch_path("u.vtu");
  save(output.text, "good", 4);
  const bool killed = is_killed_while_writing(mesh, output.text);
  const bytes kept = load(output.text);
  tap_ok(killed && strcmp(kept.data, "good") == 0, "a kill while writing leaves the old file alone");
  const int nameless = open(scratch_path("").text, O_TMPFILE | O_WRONLY, 0600);
  if (nameless < 0) tap_skip("the file system has no nameless files", "and no other");
  else tap_ok(close(nameless) == 0 && count_scratch_files() == 1, "and no other");
  free(kept.data);
  unlink(output.text);
  weft_release(mesh);
}

// Programs name fields after groups, whose names are a file's own bytes.
static void test_names(void) {
  static const char *const refused[] = {"a\x1B[2J",     "a\tb",         "caf\xE9",      "\xC0\xAF",        "\xC2\x9B",
                                        "\xE0\x80\xBC", "\xED\xA0\x80", "\xEF\xBF\xBF", "\xF4\x90\x80\x80"};
  weft_mesh *const mesh = read_sample("plane-v22.msh");
  weft_space *const space = make_space(plain_context(), mesh, WEFT_L2, 0, 1);
  const path output = scratch_path("u.vtu");
  const double values[8] = {0};
  weft_named_field field = {"\"/><b c='&amp;\xC3\xA9", space, weft_host_span(values, count_nodes(space))};
  TAP_MUST(weft_mesh_write_vtu(mesh, output.text, 1, &field));
  const bytes file = load(output.text);
  tap_ok(strstr(file.data, " Name=\"&#34;/&#62;&#60;b c=&#39;&#38;amp;\xC3\xA9\" ") && !strstr(file.data, "<b"),
         "quotes and markup in a name stay text");
  free(file.data);
  unlink(output.text);
  for (int n = 0; n < COUNT(refused); n++) {
    field.name = refused[n];
    tap_fails(weft_mesh_write_vtu(mesh, output.text, 1, &field), WEFT_ERROR_ARGUMENT, "UTF-8",
              "name %d, which is not printable, is refused", n);
  }
  weft_release(space);
  weft_release(mesh);
}

static void test_failures(void) {
  weft_mesh *const mesh = read_sample("bend-hex2.msh");
  const path output = scratch_path("kept 'as is'.vtu"), alias = scratch_path("link.vtu");
  save(output.text, "good", 4);
  struct rlimit before, small;
  if (getrlimit(RLIMIT_FSIZE, &before) != 0 || signal(SIGXFSZ, SIG_IGN) == SIG_ERR)
    tap_bail_out(__FILE__, __LINE__, "limits");
  small = (struct rlimit){100000, before.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  const weft_status status = write_fields(plain_context(), mesh, false, output.text);
  setrlimit(RLIMIT_FSIZE, &before);
  tap_fails(status, WEFT_ERROR_FILE, "as is'.vtu: cannot write", "running out of room is an error");
  const bytes kept = load(output.text);
  tap_ok(strcmp(kept.data, "good") == 0 && count_scratch_files() == 1, "and leaves the old file alone");
  free(kept.data);

  struct stat file, link;
  const bool linked = chmod(output.text, 0640) == 0 && symlink(output.text, alias.text) == 0;
  TAP_MUST(weft_mesh_write_vtu(mesh, alias.text, 0, NULL));
  tap_ok(linked && stat(output.text, &file) == 0 && lstat(alias.text, &link) == 0 && S_ISLNK(link.st_mode) &&
             file.st_size > 4 && (file.st_mode & 0777) == 0640,
         "a new file keeps the old one's links and permissions");
  unlink(alias.text);
  unlink(output.text);

  if (access("/dev/full", W_OK) == 0)
    tap_fails(weft_mesh_write_vtu(mesh, "/dev/full", 0, NULL), WEFT_ERROR_FILE, "No space", "a full device");
  tap_fails(weft_mesh_write_vtu(mesh, scratch_path("absent/u.vtu").text, 0, NULL), WEFT_ERROR_FILE, "absent/u.vtu",
            "a missing directory");
  weft_space *const space = make_space(plain_context(), mesh, WEFT_L2, 0, 1);
  const double values[144] = {0};
  const weft_named_field given = {"u", space, weft_host_span(values, 143)};
  tap_fails(weft_mesh_write_vtu(mesh, output.text, 1, &given), WEFT_ERROR_ARGUMENT, "143 entries", "a wrong length");
  weft_release(space);
  weft_release(mesh);
}

int main(int argc, char **argv) {
  if (argc == 3) {
    weft_mesh *const mesh = read_sample(argv[1]);
    TAP_MUST(write_fields(plain_context(), mesh, false, argv[2]));
    weft_release(mesh);
    return 0;
  }
  tap_each_context(test_shapes);
  test_mapped();
  test_failures();
  test_kill();
  test_names();
  return tap_done();
}
