// Files that Weft reads: every format, element type and untidy habit gives the mesh that it should.
#include "tests/mesh/support.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GMSH "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"

static double worst_jacobian(const weft_mesh *mesh) {
  double ratio = 0;
  TAP_MUST(weft_mesh_get_worst_jacobian(mesh, &ratio, NULL));
  return ratio;
}

// The plane mesh of shapes.geo. This releases it.
static void check_plane(weft_mesh *mesh, const char *name) {
  int dimension = 0, space_dimension = 0, groups = 0;
  int64_t cells = 0, vertices = 0;
  double lower[3], upper[3];
  TAP_MUST(weft_mesh_get_sizes(mesh, &dimension, &space_dimension, NULL, &cells, &vertices, &groups));
  TAP_MUST(weft_mesh_get_bounds(mesh, lower, upper));
  const double got[] = {dimension,
                        space_dimension,
                        (double)cells,
                        (double)vertices,
                        groups,
                        lower[0],
                        upper[1],
                        upper[2],
                        worst_jacobian(mesh),
                        integrate(mesh, WEFT_CELLS, NULL, 0),
                        integrate(mesh, WEFT_CELLS, "all", 0),
                        integrate(mesh, WEFT_CELLS, "110", 1),
                        integrate(mesh, WEFT_BOUNDARY, NULL, 0),
                        integrate(mesh, WEFT_BOUNDARY, "left", 1),
                        integrate(mesh, WEFT_BOUNDARY, "2", 0),
                        integrate(mesh, WEFT_BOUNDARY, "tip", 1)};
  const double expected[] = {2, 2, 2, 5, 5, -1, 1, 0, 1, 1.5, 1.5, -0.5, 4 + sqrt(2), -1, sqrt(2), 1};
  tap_near_array(COUNT(got), got, expected, 1e-9, "%s: sizes, bounds, groups and measures", name);
  weft_release(mesh);
}

static void check_plane_bytes(const char *data, size_t length, const char *name) {
  weft_mesh *mesh = NULL;
  if (tap_succeeds(read_bytes(data, length, &mesh), "%s is read", name)) check_plane(mesh, name);
}

static bytes replace(bytes text, const char *old, const char *with, size_t length) {
  bytes changed = {allocate((int64_t)(text.length * (length + 1)), 1), 0};
  for (size_t at = 0; at < text.length;) {
    const bool found = strncmp(text.data + at, old, strlen(old)) == 0;
    memcpy(changed.data + changed.length, found ? with : text.data + at, found ? length : 1);
    changed.length += found ? length : 1;
    at += found ? strlen(old) : 1;
  }
  return changed;
}

static void test_habits(const char *name, bool binary) {
#define HABIT(what, in_binary, old, with)                                                                              \
  { what, old, with, sizeof(with) - 1, in_binary }
  static const struct {
    const char *what, *old, *with;
    size_t length;
    bool in_binary;
  } habits[] = {
      HABIT("CRLF", false, "\n", "\r\n"),
      HABIT("CR", false, "\n", "\r"),
      HABIT("trailing blanks", false, "\n", " \t \n"),
      HABIT("blank lines", false, "\n", "\n\n"),
      HABIT("a byte-order mark", true, "$MeshFormat", "\xEF\xBB\xBF$MeshFormat"),
      HABIT("no last newline", true, "$EndElements\n", "$EndElements"),
      HABIT("comments first", true, "$MeshFormat", "$Comments\n$Nodes are below\n$EndComments\n$MeshFormat"),
      HABIT("an unknown binary section", true, "$Elements", "$Blob\n\0\xFF$End\0$EndBlobs\n$EndBlob\n$Elements"),
      HABIT("node data", true, "$EndElements", "$EndElements\n$NodeData\n1\n\"u\"\n$EndNodeData"),
  };
  const bytes clean = load(sample_path(name).text);
  check_plane_bytes(clean.data, clean.length, name);
  for (int h = 0; h < COUNT(habits); h++) {
    if (binary && !habits[h].in_binary) continue;
    char label[128];
    (void)snprintf(label, sizeof label, "%s with %s", name, habits[h].what);
    const bytes changed = replace(clean, habits[h].old, habits[h].with, habits[h].length);
    check_plane_bytes(changed.data, changed.length, label);
    free(changed.data);
  }
  free(clean.data);
}

// All their cells are affine, so one node out of place would bend a cell and spoil its Jacobian.
static void test_node_orders(void) {
  static const char *const names[] = {"solid-order1.msh", "solid-order2.msh", "solid-order2-incomplete.msh",
                                      "solid-order4-incomplete.msh", "solid-order6.msh"};
  for (int n = 0; n < COUNT(names); n++) {
    weft_mesh *const mesh = read_sample(names[n]);
    const double got[] = {worst_jacobian(mesh),
                          integrate(mesh, WEFT_CELLS, NULL, 0),
                          integrate(mesh, WEFT_CELLS, "tower", 0),
                          integrate(mesh, WEFT_BOUNDARY, "floor", 0),
                          integrate(mesh, WEFT_BOUNDARY, "ceiling", 0),
                          integrate(mesh, WEFT_BOUNDARY, "edge", 1),
                          integrate(mesh, WEFT_BOUNDARY, NULL, 0)};
    const double expected[] = {1, 2, 0.5, 1.5, 0.5, -1, 9 + 2 * sqrt(2)};
    tap_near_array(COUNT(got), got, expected, 1e-9, "%s: hexahedra, prisms and tetrahedra", names[n]);
    weft_release(mesh);
  }
  check_plane(read_sample("plane-order10.msh"), "plane-order10.msh");
}

// The edges bound the same body with or without inner nodes.
static void test_incomplete(const char *complete_name, const char *incomplete_name, double exact) {
  weft_mesh *const complete = read_sample(complete_name), *const incomplete = read_sample(incomplete_name);
  const double measure = integrate(complete, WEFT_CELLS, NULL, 0);
  tap_near(measure, exact, 1e-3, "%s follows its circle", complete_name);
  tap_near(integrate(incomplete, WEFT_CELLS, NULL, 0), measure, 1e-7, "%s has the same measure", incomplete_name);
  weft_release(complete);
  weft_release(incomplete);
}

static void check_text(const char *name, const char *text, double measure, int64_t faces) {
  weft_mesh *mesh = NULL;
  if (!tap_succeeds(read_text(text, &mesh), "%s is read", name)) return;
  const double got[] = {integrate(mesh, WEFT_CELLS, NULL, 0), (double)count_elements(mesh, WEFT_BOUNDARY, NULL)};
  tap_near_array(2, got, (const double[]){measure, (double)faces}, 1e-12, "%s: measure and boundary faces", name);
  weft_release(mesh);
}

static void test_written_by_hand(void) {
#define SQUARE                                                                                                         \
  "$Nodes\n9\n1 0 0 0\n2 1 0 0\n3 1 1 0\n4 0 1 0\n5 .5 0 0\n6 1 .5 0\n7 .5 1 0\n8 0 .5 0\n9 .5 .5 0\n$EndNodes\n"
  check_text("one clockwise triangle", GMSH SQUARE "$Elements\n2\n1 9 0 1 2 3 5 6 9\n2 9 0 1 4 3 8 7 9\n$EndElements\n",
             1, 4);
  check_text("two clockwise triangles",
             GMSH SQUARE "$Elements\n2\n1 9 0 1 3 2 9 6 5\n2 9 0 1 4 3 8 7 9\n$EndElements\n", 1, 4);
  check_text("mixed orders", GMSH SQUARE "$Elements\n2\n1 9 0 1 2 3 5 6 9\n2 2 0 1 3 4\n$EndElements\n", 1, 4);
  check_text("stray points", GMSH SQUARE "$Elements\n3\n1 15 2 4 1 9\n2 1 0 5 7\n3 3 0 1 2 3 4\n$EndElements\n", 1, 4);
  check_text("a corner of 180 degrees", GMSH SQUARE "$Elements\n1\n1 3 0 1 5 2 3\n$EndElements\n", 0.5, 4);
  weft_mesh *wide = NULL;
  TAP_MUST(read_text(GMSH "$Nodes\n4\n1 0 0 0\n2 1 .002 0\n3 2 0 0\n4 1 1 0\n$EndNodes\n"
                          "$Elements\n1\n1 3 0 1 2 3 4\n$EndElements\n",
                     &wide));
  tap_near(worst_jacobian(wide), -0.002, 1e-14, "a slightly wider corner is read, and reported");
  weft_release(wide);
  check_text("a cube without groups",
             GMSH "$Nodes\n8\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 1 1 0\n5 0 0 1\n6 1 0 1\n7 0 1 1\n8 1 1 1\n$EndNodes\n"
                  "$Elements\n6\n1 4 2 0 0 1 2 4 8\n2 4 2 0 0 1 2 6 8\n3 4 2 0 0 1 3 4 8\n4 4 2 0 0 1 3 7 8\n"
                  "5 4 2 0 0 1 5 6 8\n6 4 2 0 0 1 5 7 8\n$EndElements\n",
             1, 12);
  check_text(
      "sparse and large tags",
      "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Nodes\n1 3 0 9000000000000000000\n2 1 0 3\n9000000000000000000\n0\n"
      "5000000000\n0 0 0\n2 0 0\n0 1 0\n$EndNodes\n$Elements\n1 1 7 7\n2 1 2 1\n"
      "7000000000000 9000000000000000000 0 5000000000\n$EndElements\n",
      1, 3);
  check_text("a closed surface",
             GMSH "$Nodes\n4\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n$EndNodes\n"
                  "$Elements\n4\n1 2 0 1 2 3\n2 2 0 1 2 4\n3 2 0 1 3 4\n4 2 0 2 3 4\n$EndElements\n",
             1.5 + sqrt(0.75), 0);
  check_text("a branched curve",
             GMSH "$Nodes\n4\n1 0 0 0\n2 3 4 0\n3 0 1 0\n4 0 0 2\n$EndNodes\n"
                  "$Elements\n3\n1 1 0 1 2\n2 1 0 3 1\n3 1 0 1 4\n$EndElements\n",
             8, 3);
  check_text("a thin cell far from the origin",
             GMSH "$Nodes\n3\n1 1048576 0 0\n2 1048576.0000152587890625 0 0\n3 1048576 131072 0\n$EndNodes\n"
                  "$Elements\n1\n1 2 0 1 2 3\n$EndElements\n",
             1, 3);
  // Under the parabola through (0, 1), (1/2, 5/4) and (1, 1).
  check_text("an 8-node quadrilateral",
             GMSH
             "$Nodes\n8\n1 0 0 0\n2 1 0 0\n3 1 1 0\n4 0 1 0\n5 .5 0 0\n6 1 .5 0\n7 .5 1.25 0\n8 0 .5 0\n$EndNodes\n"
             "$Elements\n1\n1 16 0 1 2 3 4 5 6 7 8\n$EndElements\n",
             7.0 / 6, 4);
  static const char big_endian[] =
      "$MeshFormat\n2.2 1 8\n\0\0\0\1\n$EndMeshFormat\n$Nodes\n2\n"
      "\0\0\0\1"
      "\0\0\0\0\0\0\0\0"
      "\0\0\0\0\0\0\0\0"
      "\0\0\0\0\0\0\0\0"
      "\0\0\0\2"
      "\x40\x08\0\0\0\0\0\0"
      "\0\0\0\0\0\0\0\0"
      "\0\0\0\0\0\0\0\0"
      "\n$EndNodes\n$Elements\n1\n\0\0\0\1\0\0\0\1\0\0\0\0\0\0\0\1\0\0\0\1\0\0\0\2\n$EndElements\n";
  weft_mesh *mesh = NULL;
  TAP_MUST(read_bytes(big_endian, sizeof big_endian - 1, &mesh));
  tap_near(integrate(mesh, WEFT_CELLS, NULL, 0), 3, 1e-14, "a big-endian file");
  weft_release(mesh);
}

static void test_names(void) {
  weft_mesh *mesh = NULL;
  TAP_MUST(read_text(
      GMSH
      "$PhysicalNames\n3\n2 5 \"a \"b\" <c> %s # \xC3\xA9\"\n2 6 \"5\"\n1 5 \"\x1B[31m\"\n$EndPhysicalNames\n" SQUARE
      "$Elements\n2\n1 2 1 5 1 2 3\n2 2 1 6 1 3 4\n$EndElements\n",
      &mesh));
  const char *name = NULL;
  TAP_MUST(weft_mesh_get_group(mesh, 0, NULL, NULL, &name, NULL));
  tap_ok(strcmp(name, "a \"b\" <c> %s # \xC3\xA9") == 0, "a name keeps its text");
  tap_near(integrate(mesh, WEFT_CELLS, name, 1), 1.0 / 3, 1e-14, "and selects its group");
  tap_near(integrate(mesh, WEFT_CELLS, "5", 1), 1.0 / 6, 1e-14, "a name wins over a number");
  weft_region *region = NULL;
  tap_fails(weft_region_create(mesh, WEFT_BOUNDARY, "x", &region), WEFT_ERROR_ARGUMENT, "5 (\\x1b[31m)",
            "a message holds no control characters");
  weft_release(mesh);
}

static void test_mfem(void) {
  static const char straight[] =
      "MFEM mesh v1.0\r\n\n# two squares\ndimension\n2\nelements\n2\n110 3 0 1 4 3 # left\n"
      "150 3 1 2 5 4\nboundary\n1\n9 1 2 5\nvertices\n6\n2\n0 0\n1 0\n2.5 0\n0 1\n1 1\n2.5 1\n";
  weft_mesh *mesh = NULL;
  TAP_MUST(read_text(straight, &mesh));
  const double got[] = {integrate(mesh, WEFT_CELLS, "110", 0), integrate(mesh, WEFT_CELLS, "150", 0),
                        integrate(mesh, WEFT_BOUNDARY, "9", 1), integrate(mesh, WEFT_BOUNDARY, NULL, 0)};
  tap_near_array(COUNT(got), got, (const double[]){1, 1.5, 2.5, 7}, 1e-14, "MFEM attributes are groups");
  weft_release(mesh);
  check_text("MFEM segments",
             "MFEM mesh v1.0\ndimension 1 elements 2 1 1 0 1 1 1 2 1 boundary 1 1 0 0 vertices 3 1 0 1 3", 3, 2);
  check_text("MFEM quadratic nodes after an unused vertex",
             "MFEM mesh v1.0\ndimension 2 elements 1 1 3 1 2 3 4 boundary 0 vertices 5 nodes FiniteElementSpace\n"
             "FiniteElementCollection: Quadratic VDim: 2 Ordering: 0\n0 1 1 0 .5 1 .5 0 .5\n0 0 1 1 0 .5 1.25 .5 .6\n",
             7.0 / 6, 4);

  // MFEM wrote these from the meshes of shapes.geo, with x moved by y^2 / 4 + z^3 / 8. That keeps det J constant.
  static const struct {
    const char *name;
    double measure, moment;
  } curved[] = {{"plane-order5.mesh", 1.5, -1.0 / 3 + 5.0 / 48},
                {"solid-order4.mesh", 2, -1.0 / 6 + 1.0 / 8 + 9.0 / 32}};
  for (int c = 0; c < COUNT(curved); c++) {
    mesh = read_sample(curved[c].name);
    const double found[] = {worst_jacobian(mesh), integrate(mesh, WEFT_CELLS, NULL, 0),
                            integrate(mesh, WEFT_CELLS, NULL, 1)};
    tap_near_array(3, found, (const double[]){1, curved[c].measure, curved[c].moment}, 1e-9, "%s: H1 nodes",
                   curved[c].name);
    weft_release(mesh);
  }
}

// Short decimals have a path of their own, which must round as strtod does.
static void test_decimals(void) {
  static const char *const numbers[] = {"0.1",
                                        "-0.3",
                                        "3.",
                                        ".5",
                                        "0.9007199254740991",
                                        "0.9007199254740993",
                                        "9007199254740993",
                                        "0.0000000000000000000007",
                                        "0.00000000000000000000007",
                                        "1.7e-3",
                                        "-123456.789012345678901234567890"};
  const double exact[] = {0.1,
                          -0.3,
                          3.,
                          .5,
                          0.9007199254740991,
                          0.9007199254740993,
                          9007199254740993.,
                          0.0000000000000000000007,
                          0.00000000000000000000007,
                          1.7e-3,
                          -123456.789012345678901234567890};
  for (int i = 0; i < COUNT(numbers); i++) {
    char text[256];
    double lower[3], upper[3];
    weft_mesh *mesh = NULL;
    (void)snprintf(text, sizeof text,
                   GMSH "$Nodes\n2\n1 0 0 0\n2 %s 0 0\n$EndNodes\n$Elements\n1\n1 1 0 1 2\n$EndElements\n", numbers[i]);
    TAP_MUST(read_text(text, &mesh));
    TAP_MUST(weft_mesh_get_bounds(mesh, lower, upper));
    tap_near(lower[0] + upper[0], exact[i], 0, "%s is read to the last bit", numbers[i]);
    weft_release(mesh);
  }
}

int main(int argc, char **argv) {
  if (argc > 1) {
    const bool commas = setlocale(LC_NUMERIC, argv[1]) && strcmp(localeconv()->decimal_point, ",") == 0;
    tap_ok(commas, "the locale has decimal commas");
  }
  test_habits("plane-v22.msh", false);
  test_habits("plane-v41.msh", false);
  test_habits("plane-v22-binary.msh", true);
  test_habits("plane-v41-binary.msh", true);
  check_plane(read_sample("plane-v22-parametric.msh"), "plane-v22-parametric.msh");
  check_plane(read_sample("plane-v41-parametric.msh"), "plane-v41-parametric.msh");
  test_node_orders();
  test_incomplete("plane-curved.msh", "plane-curved-incomplete.msh", 1 + M_PI / 4);
  test_incomplete("solid-curved.msh", "solid-curved-incomplete.msh", 1 + M_PI / 2);
  test_written_by_hand();
  test_names();
  test_decimals();
  test_mfem();
  if (argc > 1) tap_ok(strcmp(localeconv()->decimal_point, ",") == 0, "the program keeps its locale");
  return tap_done();
}
