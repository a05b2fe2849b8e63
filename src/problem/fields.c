#include "fields.h"

#include "base/text.h"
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

weft_status weft_parse_fields(const char *text, weft_field_list *list) {
  *list = (weft_field_list){0};
  WEFT_REQUIRE(text != NULL, "the list of fields is NULL");
  for (const char *end = text; *end; text = end + 1) {
    int kind = 0;
    end = text + strcspn(text, ",");
    while (kind < WEFT_FIELD_KINDS && !weft_is_named(kinds[kind].name, text, end)) kind++;
    text += strspn(text, " ");
    WEFT_REQUIRE(kind < WEFT_FIELD_KINDS,
                 "there is no field '%s': a term reads u, grad u, x, n and dx, and writes v and grad v, or has curl or "
                 "div in place of grad",
                 weft_excerpt(text, (size_t)(end - text)).text);
    WEFT_REQUIRE(!list->has[kind], "the field '%s' is listed twice", kinds[kind].name);
    list->has[kind] = true;
    list->kinds[list->count++] = (weft_field_kind)kind;
  }
  WEFT_REQUIRE(has_any(list, WEFT_FIELD_U), "a term needs the field u or grad u, or else curl u or div u");
  WEFT_REQUIRE(has_any(list, WEFT_FIELD_V), "a term needs the field v or grad v, or else curl v or div v");
  WEFT_REQUIRE(list->has[WEFT_FIELD_DX], "a term needs the field dx, by which it multiplies its outputs");
  return WEFT_OK;
}

static weft_status check_derivative(const weft_domain *domain, weft_field_kind kind) {
  const weft_continuity continuity = domain->space->continuity;
  const weft_mode mode = kinds[kind].mode;
  WEFT_REQUIRE(mode != WEFT_GRADIENT || !domain->is_mapped, "the field '%s' needs H1 or L2", kinds[kind].name);
  WEFT_REQUIRE(mode != WEFT_CURL || continuity == WEFT_HCURL, "the field '%s' needs H(curl)", kinds[kind].name);
  WEFT_REQUIRE(mode != WEFT_DIVERGENCE || (continuity == WEFT_HDIV && !weft_domain_has_normal_trace(domain)),
               "the field '%s' needs H(div), on cells", kinds[kind].name);
  return WEFT_OK;
}

weft_status weft_create_own_block(weft_work *work, const weft_domain *domain, int block, weft_function *function,
                                  const weft_field_list *list, weft_operator **op) {
  const weft_domain_block *const on = &domain->blocks[block];
  if (list->has[WEFT_FIELD_N]) WEFT_TRY(weft_domain_check_outside(work, domain, block));
  for (int i = 0; i < list->count; i++) WEFT_TRY(check_derivative(domain, list->kinds[i]));
  WEFT_TRY(weft_operator_create(function, op));
  for (int i = 0; i < list->count; i++) {
    const weft_field_kind kind = list->kinds[i];
    if (kind >= WEFT_FIELD_X && kind <= WEFT_FIELD_DX)
      WEFT_TRY(weft_operator_add_input_geometry(*op, kinds[kind].name, on->geometry, kinds[kind].mode));
    else
      WEFT_TRY((kind < WEFT_FIELD_V ? weft_operator_add_input_physical : weft_operator_add_output_physical)(
          *op, kinds[kind].name, on->restriction, on->basis, kinds[kind].mode, on->geometry));
  }
  return WEFT_OK;
}
