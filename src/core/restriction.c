#include "core/restriction.h"

#include "base/error.h"
#include "base/sizes.h"
#include "base/threads.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// Kernels number elements and their lanes in 32 bits.
enum { MAX_ELEMENTS = INT32_MAX - 1024 };
// No vector is longer, which leaves room for sums of products of strides.
static const int64_t max_length = INT64_C(1) << 56;

static void clear_restriction(void *handle) {
  weft_restriction *const restriction = handle;
  weft_memo_clear(&restriction->kernels);
  weft_memo_clear(&restriction->orders);
  free(restriction->signs);
  weft_release(restriction->spread);
  for (int s = 0; s < WEFT_SHIFTS; s++) weft_release(restriction->squares[s]);
  weft_restriction_free_offsets(restriction);
  weft_release(restriction->context);
}

weft_status weft_check_flags(int flags) {
  WEFT_REQUIRE(!(flags & ~(WEFT_TRANSPOSE | WEFT_ADD)), "flags %d hold more than WEFT_TRANSPOSE and WEFT_ADD", flags);
  return WEFT_OK;
}

weft_status weft_check_layout(weft_layout layout) {
  WEFT_REQUIRE(layout == WEFT_BY_ELEMENT || layout == WEFT_BY_COMPONENT, "%d is not a layout", (int)layout);
  return WEFT_OK;
}

weft_status weft_check_elements(int64_t elements, int nodes, int components) {
  WEFT_REQUIRE(elements >= 0 && elements <= MAX_ELEMENTS, "the number of elements is %" PRId64 ", not from 0 to %d",
               elements, MAX_ELEMENTS);
  WEFT_REQUIRE(nodes > 0, "an element needs at least one node, not %d", nodes);
  WEFT_TRY(weft_check_components(components));
  WEFT_REQUIRE((int64_t)nodes * components <= INT32_MAX / 4 && elements * nodes <= max_length / components,
               "%" PRId64 " elements of %d nodes and %d components are too many values", elements, nodes, components);
  return WEFT_OK;
}

static weft_status check_stride(const char *name, int64_t stride, int64_t count) {
  WEFT_REQUIRE(stride >= 0 && stride <= max_length / (count > 0 ? count : 1),
               "the %s stride is %" PRId64 ", which is negative or too large", name, stride);
  return WEFT_OK;
}

static weft_status check_sizes(const weft_restriction *sizes) {
  WEFT_TRY(weft_check_elements(sizes->elements, sizes->nodes, sizes->components));
  WEFT_REQUIRE(sizes->length >= 0 && sizes->length <= max_length,
               "the vector's length is %" PRId64 ", which is negative or too large", sizes->length);
  return check_stride("component", sizes->component_stride, sizes->components);
}

static weft_status create(weft_context *context, const weft_restriction *sizes, weft_restriction **restriction) {
  weft_restriction *const created = weft_object_create(sizeof *created, clear_restriction);
  if (!created) return WEFT_ERROR_MEMORY;
  const weft_object object = created->object;
  *created = *sizes;
  created->object = object;
  created->context = weft_retain(context);
  *restriction = created;
  return WEFT_OK;
}

int weft_restriction_threads(const weft_restriction *restriction) {
  return weft_setup_threads(weft_context_threads(restriction->context), restriction->elements * restriction->nodes);
}

weft_status weft_restriction_create_from(weft_context *context, const weft_restriction *known,
                                         weft_offset_source source, weft_restriction **restriction) {
  WEFT_TRY(check_sizes(known));
  WEFT_TRY(create(context, known, restriction));
  const weft_status status = weft_restriction_store_offsets(*restriction, source);
  if (status != WEFT_OK) {
    weft_release(*restriction);
    *restriction = NULL;
  }
  return status;
}

static weft_status check_offsets(const weft_restriction *given) {
  const int64_t last_component = (given->components - 1) * given->component_stride;
  const int64_t count = given->elements * given->nodes, end = given->length - last_component;
  const int32_t *const offsets = given->offsets;
  int64_t bad = count;
#pragma omp parallel for num_threads(weft_restriction_threads(given)) reduction(min : bad)
  for (int64_t i = 0; i < count; i++)
    if (offsets[i] != -1 && (offsets[i] < 0 || offsets[i] >= end) && i < bad) bad = i;
  WEFT_REQUIRE(bad == count,
               "offset %" PRId32 " of element %" PRId64 ", node %" PRId64 " is out of range: the vector has %" PRId64
               " entries, and the last component lies %" PRId64 " further on",
               offsets[bad], bad / given->nodes, bad % given->nodes, given->length, last_component);
  return WEFT_OK;
}

static void copy_offsets(const void *user, int64_t element, ptrdiff_t stride, int32_t *offsets) {
  const weft_restriction *const given = user;
  const int nodes = given->nodes;
  for (int n = 0; n < nodes; n++) offsets[n * stride] = given->offsets[element * nodes + n];
}

weft_status weft_restriction_create(weft_context *context, int64_t elements, int nodes, int components,
                                    int64_t component_stride, int64_t length, const int32_t *offsets,
                                    weft_restriction **restriction) {
  WEFT_REQUIRE_GIVEN(restriction);
  *restriction = NULL;
  WEFT_REQUIRE_GIVEN(context);
  const weft_restriction sizes = {.context = context,
                                  .elements = elements,
                                  .length = length,
                                  .nodes = nodes,
                                  .components = components,
                                  .component_stride = component_stride,
                                  .offsets = offsets};
  WEFT_TRY(check_sizes(&sizes));
  if (elements > 0) WEFT_REQUIRE_GIVEN(offsets);
  WEFT_TRY(check_offsets(&sizes));
  return weft_restriction_create_from(context, &sizes, (weft_offset_source){copy_offsets, &sizes}, restriction);
}

weft_status weft_restriction_create_strided(weft_context *context, int64_t elements, int nodes, int components,
                                            int64_t node_stride, int64_t component_stride, int64_t element_stride,
                                            int64_t length, weft_restriction **restriction) {
  WEFT_REQUIRE_GIVEN(restriction);
  *restriction = NULL;
  WEFT_REQUIRE_GIVEN(context);
  const weft_restriction sizes = {.elements = elements,
                                  .length = length,
                                  .nodes = nodes,
                                  .components = components,
                                  .component_stride = component_stride,
                                  .node_stride = node_stride,
                                  .element_stride = element_stride};
  WEFT_TRY(check_sizes(&sizes));
  WEFT_TRY(check_stride("node", node_stride, nodes));
  WEFT_TRY(check_stride("element", element_stride, elements));
  const int64_t last = weft_restriction_entry(&sizes, elements - 1, nodes - 1) + (components - 1) * component_stride;
  WEFT_REQUIRE(elements == 0 || last < length,
               "the strides reach entry %" PRId64 ", which is out of range: the vector has %" PRId64 " entries", last,
               length);
  return create(context, &sizes, restriction);
}

typedef struct {
  const weft_restriction *whole;
  const int64_t *elements;
} selection;

static void select_offsets(const void *user, int64_t element, ptrdiff_t stride, int32_t *offsets) {
  const selection *const s = user;
  for (int n = 0; n < s->whole->nodes; n++)
    offsets[n * stride] = (int32_t)weft_restriction_entry(s->whole, s->elements ? s->elements[element] : element, n);
}

weft_status weft_restriction_copy(const weft_restriction *whole, int64_t count, const int64_t *elements,
                                  weft_restriction **copy) {
  for (int64_t i = 0; i < count && !whole->offsets; i++) {
    const int64_t element = elements ? elements[i] : i;
    if (weft_restriction_entry(whole, element, whole->nodes - 1) > INT32_MAX)
      return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "element %" PRId64 " lies beyond 32-bit offsets", element);
  }
  const weft_restriction known = {.elements = count,
                                  .length = whole->length,
                                  .nodes = whole->nodes,
                                  .components = whole->components,
                                  .component_stride = whole->component_stride,
                                  .distinct = whole->distinct};
  const selection chosen = {whole, elements};
  return weft_restriction_create_from(whole->context, &known, (weft_offset_source){select_offsets, &chosen}, copy);
}

weft_status weft_restriction_get_sizes(const weft_restriction *restriction, int64_t *elements, int *nodes,
                                       int *components, int64_t *length) {
  WEFT_REQUIRE_GIVEN(restriction);
  if (elements) *elements = restriction->elements;
  if (nodes) *nodes = restriction->nodes;
  if (components) *components = restriction->components;
  if (length) *length = restriction->length;
  return WEFT_OK;
}

weft_restriction weft_layout_restriction(weft_layout layout, int64_t elements, int nodes, int components) {
  const bool by_element = layout == WEFT_BY_ELEMENT;
  return (weft_restriction){.elements = elements,
                            .length = elements * nodes * components,
                            .nodes = nodes,
                            .components = components,
                            .component_stride = by_element ? nodes : elements * nodes,
                            .node_stride = 1,
                            .element_stride = by_element ? (int64_t)nodes * components : nodes};
}

bool weft_restrictions_equal(const weft_restriction *a, const weft_restriction *b) {
  if (a == b) return true;
  if (a->elements != b->elements || a->nodes != b->nodes || a->components != b->components) return false;
  if (a->components > 1 && a->component_stride != b->component_stride) return false;
  if (a->bands != b->bands) return false;
  if (a->bands && memcmp(a->signs, b->signs, (size_t)(a->elements * a->nodes * a->bands)) != 0) return false;
  if (!a->offsets && !b->offsets && a->node_stride == b->node_stride && a->element_stride == b->element_stride)
    return true;
  for (int64_t e = 0; e < a->elements; e++)
    for (int n = 0; n < a->nodes; n++)
      if (weft_restriction_entry(a, e, n) != weft_restriction_entry(b, e, n)) return false;
  return true;
}

// Whether each stride steps over everything that the smaller ones reach, as in any plain array.
static bool strides_nest(const weft_restriction *restriction) {
  const int64_t strides[] = {restriction->node_stride, restriction->component_stride, restriction->element_stride};
  const int64_t counts[] = {restriction->nodes, restriction->components, restriction->elements};
  for (int a = 0; a < 3; a++) {
    int64_t reach = 0;
    for (int b = 0; b < 3; b++)
      if (b != a && strides[b] <= strides[a]) reach += (counts[b] - 1) * strides[b];
    if (counts[a] > 1 && strides[a] <= reach) return false;
  }
  return true;
}

static weft_status find_coverage(const weft_restriction *restriction, weft_coverage *coverage) {
  int64_t named = restriction->elements * restriction->nodes;
  if (named == 0 || (!restriction->offsets && strides_nest(restriction))) {
    *coverage = (weft_coverage){.injective = true, .covering = named * restriction->components == restriction->length};
    return WEFT_OK;
  }
  enum { FIRST_COMPONENT = 1, ANY_COMPONENT = 2 };
  unsigned char *marks = NULL;
  WEFT_TRY(WEFT_NEW(marks, restriction->length));
  for (int64_t e = 0; e < restriction->elements; e++) {
    for (int n = 0; n < restriction->nodes; n++) {
      const int64_t entry = weft_restriction_entry(restriction, e, n);
      if (entry < 0) named--;
      else marks[entry] = FIRST_COMPONENT;
    }
  }
  int64_t nodes = 0, entries = 0;
  for (int64_t entry = 0; entry < restriction->length; entry++) {
    if (!(marks[entry] & FIRST_COMPONENT)) continue;
    nodes++;
    for (int c = 0; c < restriction->components; c++) {
      unsigned char *const mark = &marks[entry + c * restriction->component_stride];
      entries += !(*mark & ANY_COMPONENT);
      *mark |= ANY_COMPONENT;
    }
  }
  free(marks);
  *coverage = (weft_coverage){.injective = entries == named * restriction->components,
                              .covering = entries == restriction->length,
                              .overlapping = entries < nodes * restriction->components};
  return WEFT_OK;
}

static bool repeats_early(const weft_restriction *restriction) {
  enum { FIRST_OFFSETS = 1 << 14, SLOTS = 1 << 12 };
  const int64_t count = restriction->offsets ? restriction->elements * restriction->nodes : 0;
  int32_t seen[SLOTS];
  memset(seen, -1, sizeof seen);
  for (int64_t i = 0; i < count && i < FIRST_OFFSETS; i++) {
    const int32_t offset =
        (int32_t)weft_restriction_entry(restriction, i / restriction->nodes, (int)(i % restriction->nodes));
    if (offset < 0) continue;
    if (seen[offset % SLOTS] == offset) return true;
    seen[offset % SLOTS] = offset;
  }
  return false;
}

weft_status weft_restriction_get_coverage(weft_restriction *restriction, weft_coverage *coverage) {
  if (!restriction->coverage_known) WEFT_TRY(find_coverage(restriction, &restriction->coverage));
  restriction->coverage_known = true;
  *coverage = restriction->coverage;
  return WEFT_OK;
}

weft_status weft_restriction_is_injective(weft_restriction *restriction, bool *injective) {
  weft_coverage coverage = {.injective = false};
  if (!restriction->repeats_known) restriction->repeats_early = repeats_early(restriction);
  restriction->repeats_known = true;
  if (!restriction->repeats_early) WEFT_TRY(weft_restriction_get_coverage(restriction, &coverage));
  *injective = coverage.injective;
  return WEFT_OK;
}
