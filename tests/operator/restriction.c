// Restrictions alone: libCEED's OffsetNoTranspose, OffsetTranspose, StridedNoTranspose and StridedTranspose.
#include "fixture.h"

#include <math.h>

static void check_direction(weft_restriction *r, int flags, weft_layout layout, weft_span in, int64_t count,
                            const double *expected, const char *name) {
  double *out = filled(count, NAN);
  check_result(weft_restriction_apply(r, flags, layout, in, weft_host_span(out, count)), count, out, expected, name);
  out = ref_random(count, -1, 1);
  const double *const sum = sum_of(count, out, expected);
  check_result(weft_restriction_apply(r, flags | WEFT_ADD, layout, in, weft_host_span(out, count)), count, out, sum,
               text("%s, adding", name));
}

static void check_restriction(weft_restriction *r, const ref_space *space, const char *name) {
  ref_space sizes = {0};
  TAP_MUST(weft_restriction_get_sizes(r, &sizes.elements, &sizes.basis.nodes, &sizes.components, &sizes.length));
  tap_ok(sizes.elements == space->elements && sizes.basis.nodes == space->basis.nodes &&
             sizes.components == space->components && sizes.length == space->length,
         "%s: sizes", name);

  const int64_t count = space->elements * space->components * space->basis.nodes;
  const double *const x = ref_random(space->length, -1, 1);
  const double *const values = ref_random(count, -1, 1);
  double *const sums = filled(space->length, 0);
  ref_scatter_add(space, values, sums);
  for (weft_layout layout = WEFT_BY_ELEMENT; layout <= WEFT_BY_COMPONENT; layout++) {
    const char *const by = layout == WEFT_BY_ELEMENT ? "element" : "component";
    const double *const gathered =
        in_layout(layout, space->elements, space->components, space->basis.nodes, ref_gather(space, x));
    const double *const arranged = in_layout(layout, space->elements, space->components, space->basis.nodes, values);
    check_direction(r, 0, layout, weft_host_span(x, space->length), count, gathered, text("%s: apply by %s", name, by));
    check_direction(r, WEFT_TRANSPOSE, layout, weft_host_span(arranged, count), space->length, sums,
                    text("%s: transpose by %s", name, by));
  }

  double *const counts = filled(space->length, 0);
  double *const got = filled(space->length, NAN);
  ref_scatter_add(space, filled(count, 1), counts);
  check_result(weft_restriction_multiplicity(r, weft_host_span(got, space->length)), space->length, got, counts,
               text("%s: multiplicity", name));
}

// An element may be listed twice.
static void check_subset(weft_restriction *whole, ref_space space, const char *name) {
  const int64_t list[] = {space.elements - 1, 0, space.elements / 2, 0};
  const int nodes = space.basis.nodes;
  int32_t *const offsets = ref_allocate((int64_t)COUNT(list) * nodes, sizeof *offsets);
  for (int k = 0; k < COUNT(list) * nodes; k++) offsets[k] = space.offsets[list[k / nodes] * nodes + k % nodes];
  space.offsets = offsets;
  space.elements = COUNT(list);
  weft_restriction *subset = NULL;
  TAP_MUST(weft_restriction_create_subset(whole, COUNT(list), list, &subset));
  check_restriction(keep(subset), &space, text("%s, a subset", name));
}

static void check_offsets(weft_context *context) {
  static const struct {
    weft_shape shape;
    int cells[3], order, components, traits;
  } cases[] = {
      {WEFT_SEGMENT, {1}, 1, 1, 0},
      {WEFT_SEGMENT, {1000}, 0, 2, L2},
      {WEFT_QUADRILATERAL, {5, 7}, 3, 2, BLOCKED | MIRRORED},
      {WEFT_HEXAHEDRON, {3, 3, 3}, 2, 3, HOLES | SHUFFLED | COMPILED},
      {WEFT_HEXAHEDRON, {3, 3, 3}, 2, 3, HOLES | BLOCKED | COMPILED},
      {WEFT_HEXAHEDRON, {2, 1, 1}, 16, 1, 0},
      {WEFT_TETRAHEDRON, {4, 3, 5}, 1, 7, SHUFFLED},
  };
  for (int k = 0; k < COUNT(cases); k++) {
    const int traits = cases[k].traits;
    if (!is_wanted(context, traits)) continue;
    const ref_mesh mesh = ref_mesh_create(cases[k].shape, cases[k].cells, traits);
    const ref_space space = ref_space_create(&mesh, ref_basis_create(cases[k].shape, cases[k].order, 1, traits),
                                             cases[k].components, traits);
    const char *const name = text("%d x %d offsets, %d components%s", (int)mesh.elements, space.basis.nodes,
                                  space.components, ref_describe_traits(traits));
    weft_restriction *const r = make_restriction(context, &space);
    check_restriction(r, &space, name);
    check_subset(r, space, name);
    end_case();
  }
}

// Nodes repeat within an element, as on a periodic mesh one cell wide, and one node's component is another's entry.
static void check_tangled_offsets(weft_context *context) {
  ref_space space = {.basis.nodes = 27, .components = 3, .elements = 300, .component_stride = 2, .length = 50};
  space.offsets = ref_allocate(space.elements * space.basis.nodes, sizeof *space.offsets);
  for (int k = 0; k < space.elements * space.basis.nodes; k++) space.offsets[k] = ref_random_integer(-1, 45);
  check_restriction(make_restriction(context, &space), &space, "random offsets");
  end_case();
}

static void check_strides(weft_context *context) {
  enum { ELEMENTS = 11, NODES = 27, COMPONENTS = 3 };
  static const struct {
    int node, component, element;
    const char *name;
  } cases[] = {
      {1, NODES, NODES * COMPONENTS, "strides by element"},
      {1, NODES * ELEMENTS, NODES, "strides by component"},
      {COMPONENTS + 1, 1, 200, "interleaved strides with gaps"},
      {COMPONENTS, 1, (NODES - 1) * COMPONENTS, "strides that share end nodes"},
      {1, NODES, 0, "strides that give each element the same entries"},
  };
  for (int k = 0; k < COUNT(cases); k++) {
    ref_space space = {
        .basis.nodes = NODES, .components = COMPONENTS, .elements = ELEMENTS, .component_stride = cases[k].component};
    space.offsets = ref_allocate((int64_t)ELEMENTS * NODES, sizeof *space.offsets);
    for (int i = 0; i < ELEMENTS * NODES; i++)
      space.offsets[i] = i % NODES * cases[k].node + i / NODES * cases[k].element;
    space.length = ref_entry(&space, ELEMENTS - 1, NODES - 1, COMPONENTS - 1) + 1;
    weft_restriction *r = NULL;
    TAP_MUST(weft_restriction_create_strided(context, ELEMENTS, NODES, COMPONENTS, cases[k].node, cases[k].component,
                                             cases[k].element, space.length, &r));
    check_restriction(keep(r), &space, cases[k].name);
    check_subset(r, space, cases[k].name);
    end_case();
  }
}

static void run(weft_context *context) {
  for (int deterministic = 0; deterministic <= 1; deterministic++) {
    tap_note("deterministic=%d", deterministic);
    TAP_MUST(weft_context_set_option(context, "deterministic", deterministic ? "1" : "0"));
    check_offsets(context);
    check_tangled_offsets(context);
    check_strides(context);
  }
}

int main(void) {
  tap_each_context(run);
  return tap_done();
}
