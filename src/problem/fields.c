#include "fields.h"

#include "base/text.h"
#include <string.h>

static const struct {
  const char *name;
  weft_mode mode;
} kinds[WEFT_FIELD_KINDS] = {{"u", WEFT_VALUE},        {"grad u", WEFT_GRADIENT}, {"x", WEFT_VALUE},
                             {"n", WEFT_NORMAL},       {"dx", WEFT_MEASURE},      {"v", WEFT_VALUE},
                             {"grad v", WEFT_GRADIENT}};

bool weft_is_named(const char *name, const char *text, const char *end) {
  for (;; name++, text++) {
    name += strspn(name, " ");
    text += strspn(text, " ");
    if (!*name || text == end) return !*name && text == end;
    if (*name != *text) return false;
  }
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
                 "there is no field '%s': a term reads u, grad u, x, n and dx, and writes v and grad v",
                 weft_excerpt(text, (size_t)(end - text)).text);
    WEFT_REQUIRE(!list->has[kind], "the field '%s' is listed twice", kinds[kind].name);
    list->has[kind] = true;
    list->kinds[list->count++] = (weft_field_kind)kind;
  }
  WEFT_REQUIRE(list->has[WEFT_FIELD_U] || list->has[WEFT_FIELD_GRAD_U], "a term needs the field u or grad u");
  WEFT_REQUIRE(list->has[WEFT_FIELD_V] || list->has[WEFT_FIELD_GRAD_V], "a term needs the field v or grad v");
  WEFT_REQUIRE(list->has[WEFT_FIELD_DX], "a term needs the field dx, by which it multiplies its outputs");
  return WEFT_OK;
}

weft_status weft_create_own_block(weft_work *work, const weft_domain *domain, int block, weft_function *function,
                                  const weft_field_list *list, weft_operator **op) {
  const weft_domain_block *const on = &domain->blocks[block];
  if (list->has[WEFT_FIELD_N]) WEFT_TRY(weft_domain_check_outside(work, domain, block));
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
