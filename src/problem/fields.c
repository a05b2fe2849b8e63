#include "fields.h"

#include "base/text.h"
#include <stdio.h>
#include <string.h>

static const struct {
  const char *name;
  weft_mode mode;
} kinds[WEFT_FIELD_KINDS] = {{"u", WEFT_VALUE},          {"grad u", WEFT_GRADIENT}, {"curl u", WEFT_CURL},
                             {"div u", WEFT_DIVERGENCE}, {"x", WEFT_VALUE},         {"n", WEFT_NORMAL},
                             {"dx", WEFT_MEASURE},       {"v", WEFT_VALUE},         {"grad v", WEFT_GRADIENT},
                             {"curl v", WEFT_CURL},      {"div v", WEFT_DIVERGENCE}};

bool weft_is_named(const char *name, const char *text, const char *end) {
  for (;; name++, text++) {
    name += strspn(name, " ");
    text += strspn(text, " ");
    if (!*name || text == end) return !*name && text == end;
    if (*name != *text) return false;
  }
}

// Whether it has the function, or one of its derivatives.
static bool has_any(const weft_field_list *list, weft_field_kind function) {
  const bool *const has = list->has + function;
  return has[WEFT_FIELD_U] || has[WEFT_FIELD_GRAD_U] || has[WEFT_FIELD_CURL_U] || has[WEFT_FIELD_DIV_U];
}

typedef struct {
  char text[WEFT_MAX_KNOWN_NAME + 8];
} field_name;

// A known function's name replaces the u at the end.
static field_name name_field(int kind, const weft_named_field *known) {
  field_name name;
  (void)snprintf(name.text, sizeof name.text, "%.*s%s", (int)strlen(kinds[kind].name) - !!known, kinds[kind].name,
                 known ? known->name : "");
  return name;
}

static weft_status add_field(weft_field_list *list, int kind, const weft_named_field *known) {
  for (int i = 0; i < list->count; i++)
    WEFT_REQUIRE((int)list->kinds[i] != kind || list->known[i] != known, "the field '%s' is listed twice",
                 name_field(kind, known).text);
  list->has[kind] |= !known;
  list->known[list->count] = known;
  list->kinds[list->count++] = (weft_field_kind)kind;
  return WEFT_OK;
}

static weft_status parse_field(const char *text, const char *end, const weft_known *known, weft_field_list *list) {
  for (int kind = 0; kind < WEFT_FIELD_KINDS; kind++)
    if (weft_is_named(kinds[kind].name, text, end)) return add_field(list, kind, NULL);
  for (int i = 0; known && i < known->count; i++)
    for (int kind = WEFT_FIELD_U; kind <= WEFT_FIELD_DIV_U; kind++)
      if (weft_is_named(name_field(kind, &known->at[i]).text, text, end)) return add_field(list, kind, &known->at[i]);
  text += strspn(text, " ");
  weft_set_error("there is no field '%s': a term reads u, grad u, x, n and dx, and writes v and grad v, or has curl or "
                 "div in place of grad",
                 weft_excerpt(text, (size_t)(end - text)).text);
  for (int i = 0; known && i < known->count; i++)
    weft_set_error("%s%s %s", weft_last_error(), i ? "," : "; its known functions are", known->at[i].name);
  return WEFT_ERROR_ARGUMENT;
}

static weft_status check_listed(const weft_field_list *list, const weft_named_field *known) {
  for (int kind = 0; kind < WEFT_FIELD_KINDS; kind++)
    WEFT_REQUIRE(strcmp(known->name, kinds[kind].name) != 0, "a known function cannot be named '%s'", known->name);
  for (int i = 0; i < list->count; i++)
    if (list->known[i] == known) return WEFT_OK;
  return WEFT_FAIL(WEFT_ERROR_ARGUMENT, "no field reads the known function '%s'", known->name);
}

weft_status weft_parse_fields(const char *text, const weft_known *known, weft_field_list *list) {
  *list = (weft_field_list){0};
  WEFT_REQUIRE(text != NULL, "the list of fields is NULL");
  for (const char *end = text; *end; text = end + 1) {
    end = text + strcspn(text, ",");
    WEFT_TRY(parse_field(text, end, known, list));
  }
  for (int i = 0; known && i < known->count; i++) WEFT_TRY(check_listed(list, &known->at[i]));
  WEFT_REQUIRE(has_any(list, WEFT_FIELD_U), "a term needs the field u or grad u, or else curl u or div u");
  WEFT_REQUIRE(has_any(list, WEFT_FIELD_V), "a term needs the field v or grad v, or else curl v or div v");
  WEFT_REQUIRE(list->has[WEFT_FIELD_DX], "a term needs the field dx, by which it multiplies its outputs");
  return WEFT_OK;
}

static weft_status check_derivative(const weft_space *space, const weft_region *region, weft_mode mode,
                                    const char *name) {
  WEFT_REQUIRE(mode != WEFT_GRADIENT || !weft_is_mapped(space), "the field '%s' needs H1 or L2", name);
  WEFT_REQUIRE(mode != WEFT_CURL || space->continuity == WEFT_HCURL, "the field '%s' needs H(curl)", name);
  WEFT_REQUIRE(mode != WEFT_DIVERGENCE ||
                   (space->continuity == WEFT_HDIV && region->dimension == space->mesh->dimension),
               "the field '%s' needs H(div), on cells", name);
  return WEFT_OK;
}

static weft_status add_known(weft_work *work, const weft_domain *domain, int block, weft_field_kind kind,
                             const weft_named_field *known, weft_operator *op) {
  const weft_domain_block *const on = &domain->blocks[block];
  const field_name name = name_field(kind, known);
  weft_restriction *restriction = NULL;
  weft_basis *basis = NULL;
  WEFT_TRY(check_derivative(known->space, domain->region, kinds[kind].mode, name.text));
  WEFT_TRY(weft_space_create_block_at((weft_space *)known->space, domain->region, block, on->rule, &restriction, NULL,
                                      NULL));
  WEFT_TRY(weft_work_hold(work, restriction));
  WEFT_TRY(weft_space_create_block_at((weft_space *)known->space, domain->region, block, on->rule, NULL, &basis, NULL));
  WEFT_TRY(weft_work_hold(work, basis));
  WEFT_TRY(weft_operator_add_input_physical(op, name.text, restriction, basis, kinds[kind].mode, on->geometry));
  return weft_operator_bind(op, name.text, known->values);
}

weft_status weft_create_own_block(weft_work *work, const weft_domain *trial, const weft_domain *test, int block,
                                  weft_function *function, const weft_field_list *list, weft_operator **op) {
  weft_geometry *const geometry = trial->blocks[block].geometry;
  if (list->has[WEFT_FIELD_N]) WEFT_TRY(weft_domain_check_outside(work, trial, block));
  WEFT_TRY(weft_operator_create(function, op));
  for (int i = 0; i < list->count; i++) {
    const weft_field_kind kind = list->kinds[i];
    const weft_domain *const domain = kind < WEFT_FIELD_V ? trial : test;
    const weft_domain_block *const on = &domain->blocks[block];
    if (list->known[i]) WEFT_TRY(add_known(work, trial, block, kind, list->known[i], *op));
    else if (kind >= WEFT_FIELD_X && kind <= WEFT_FIELD_DX)
      WEFT_TRY(weft_operator_add_input_geometry(*op, kinds[kind].name, geometry, kinds[kind].mode));
    else {
      WEFT_TRY(check_derivative(domain->space, domain->region, kinds[kind].mode, kinds[kind].name));
      WEFT_TRY((kind < WEFT_FIELD_V ? weft_operator_add_input_physical : weft_operator_add_output_physical)(
          *op, kinds[kind].name, on->restriction, on->basis, kinds[kind].mode, geometry));
    }
  }
  return WEFT_OK;
}
