// `weft info`: the installation, or a mesh.
#include "options.h"
#include "report.h"

static const char *const shape_names[] = {"segment",     "quadrilateral", "hexahedron", "triangle",
                                          "tetrahedron", "prism",         "pyramid"};

static weft_status report_keys(report *out, weft_context *context, const char *const *keys, int count) {
  for (int i = 0; i < count; i++) {
    const char *value = NULL;
    TRY(weft_context_get_info(context, keys[i], &value));
    report_text(out, keys[i], value);
  }
  return WEFT_OK;
}

// A GPU that cannot be opened is listed with the reason.
static void report_device(report *out, const char *name) {
  static const char *const keys[] = {"description", "target", "toolchain"};
  weft_context *context = NULL;
  report_open_object(out, NULL);
  report_text(out, "device", name);
  if (weft_context_create(name, &context) || report_keys(out, context, keys, COUNT(keys)))
    report_text(out, "error", weft_last_error());
  report_close(out);
  weft_release(context);
}

static weft_status report_installation(report_style style, weft_context *context) {
  static const char *const keys[] = {"device", "jit", "compiler", "cache_dir"};
  int64_t threads = 0, deterministic = 0;
  TRY(get_number(context, "threads", &threads));
  TRY(get_number(context, "deterministic", &deterministic));
  report out = report_begin(style);
  report_text(&out, "version", weft_version());
  TRY(report_keys(&out, context, keys, COUNT(keys)));
  report_integer(&out, "threads", threads);
  report_boolean(&out, "deterministic", deterministic);
  int gpus = 0;
  if (weft_cuda_device_count(&gpus)) report_text(&out, "no_cuda", weft_last_error());
  report_open_list(&out, "devices");
  report_device(&out, "cpu");
  for (int i = 0; i < gpus; i++) {
    char name[32];
    (void)snprintf(name, sizeof name, "cuda:%d", i);
    report_device(&out, name);
  }
  report_close(&out);
  report_end(&out);
  return WEFT_OK;
}

static weft_status report_blocks(report *out, const char *key, const weft_region *region, bool points) {
  int blocks = 0;
  TRY(weft_region_get_sizes(region, &blocks, NULL));
  report_open_object(out, key);
  for (int block = 0; block < blocks; block++) {
    weft_shape shape = WEFT_SEGMENT;
    int64_t elements = 0;
    TRY(weft_region_get_block(region, block, &shape, &elements));
    report_integer(out, points ? "point" : shape_names[shape], elements);
  }
  report_close(out);
  return WEFT_OK;
}

static weft_status report_groups(report *out, const weft_mesh *mesh, int groups) {
  report_open_list(out, "groups");
  for (int i = 0; i < groups; i++) {
    int dimension = 0;
    int64_t number = 0, elements = 0;
    const char *name = NULL;
    TRY(weft_mesh_get_group(mesh, i, &dimension, &number, &name, &elements));
    report_open_object(out, NULL);
    report_integer(out, "tag", number);
    report_integer(out, "dimension", dimension);
    report_integer(out, "elements", elements);
    report_text(out, "name", name);
    report_close(out);
  }
  report_close(out);
  return WEFT_OK;
}

static void report_point(report *out, const char *key, const double *point, int dimension) {
  report_open_list(out, key);
  for (int d = 0; d < dimension; d++) report_real(out, NULL, point[d]);
  report_close(out);
}

static weft_status report_mesh(report_style style, const weft_mesh *mesh, const weft_region *cells,
                               const weft_region *boundary) {
  int dimension = 0, space_dimension = 0, order = 0, groups = 0;
  int64_t elements = 0, vertices = 0, parts = 0, seams = 0, worst_tag = 0;
  double lower[3], upper[3], worst_ratio = 0;
  TRY(weft_mesh_get_sizes(mesh, &dimension, &space_dimension, &order, &elements, &vertices, &groups));
  TRY(weft_mesh_get_bounds(mesh, lower, upper));
  TRY(weft_mesh_get_worst_jacobian(mesh, &worst_ratio, &worst_tag));
  TRY(weft_mesh_get_bodies(mesh, &parts, NULL));
  TRY(weft_mesh_get_seams(mesh, &seams, NULL));
  report out = report_begin(style);
  report_integer(&out, "dimension", dimension);
  report_integer(&out, "space_dimension", space_dimension);
  report_integer(&out, "geometry_order", order);
  report_integer(&out, "vertices", vertices);
  report_integer(&out, "elements", elements);
  report_integer(&out, "bodies", parts);
  TRY(report_blocks(&out, "shapes", cells, false));
  TRY(report_blocks(&out, "boundary", boundary, dimension == 1));
  if (seams) report_integer(&out, "periodic_seams", seams);
  report_point(&out, "lower", lower, space_dimension);
  report_point(&out, "upper", upper, space_dimension);
  report_open_object(&out, "worst_jacobian");
  report_real(&out, "ratio", worst_ratio);
  report_integer(&out, "element", worst_tag);
  report_close(&out);
  TRY(report_groups(&out, mesh, groups));
  report_end(&out);
  return WEFT_OK;
}

static weft_status warn_of_contact(const weft_mesh *mesh) {
  int64_t parts[2];
  double at[3];
  TRY(weft_mesh_find_contact(mesh, parts, at));
  if (parts[0] >= 0) warn("cells touch or overlap near (%g, %g, %g), but share no nodes there", at[0], at[1], at[2]);
  return WEFT_OK;
}

static weft_status describe_mesh(report_style style, const char *path, const common_options *common, int refinements) {
  weft_mesh *mesh = NULL;
  weft_region *cells = NULL, *boundary = NULL;
  weft_status status = read_refined_mesh(path, common, refinements, 0, &mesh);
  if (!status) status = warn_of_contact(mesh);
  if (!status) status = weft_region_create(mesh, WEFT_CELLS, NULL, &cells);
  if (!status) status = weft_region_create(mesh, WEFT_BOUNDARY, NULL, &boundary);
  if (!status) status = report_mesh(style, mesh, cells, boundary);
  weft_release(boundary);
  weft_release(cells);
  weft_release(mesh);
  return status;
}

weft_status run_info(int count, char **words) {
  common_options common = {0};
  const char *path = NULL;
  int refine = 0;
  const option table[] = {refine_option(&refine)};
  const syntax command = {"info",
                          "[MESH] [OPTION]...",
                          "Shows the version, the devices, the compiler and the cache.\n"
                          "With a mesh, shows its shapes, bodies, groups, bounds and worst Jacobian instead.",
                          table,
                          COUNT(table),
                          .mesh = &path};
  TRY(parse_options(&command, count, words, &common));
  if (common.help) return WEFT_OK;
  const report_style style = common.json ? REPORT_JSON : REPORT_LINES;
  if (path) return describe_mesh(style, path, &common, refine);
  if (refine) return FAIL(WEFT_ERROR_ARGUMENT, "--refine needs a mesh");

  weft_context *context = NULL;
  weft_status status = open_context(&common, &context);
  if (!status) status = report_installation(style, context);
  weft_release(context);
  return status;
}
