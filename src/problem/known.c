#include "known.h"

#include "base/text.h"
#include "excerpt.h"
#include "space/space.h"
#include <string.h>

static void clear_known(void *handle) {
  weft_known *const known = handle;
  weft_work_end(&known->work, WEFT_OK);
  weft_release(known->work.context);
}

const weft_named_field *weft_known_find(const weft_known *known, const char *name) {
  for (int i = 0; i < known->count; i++)
    if (!strcmp(known->at[i].name, name)) return &known->at[i];
  return NULL;
}

static weft_status add_function(weft_known *known, const weft_space *beside, const weft_named_field *given) {
  const char *const name = given->name;
  int components = 0;
  int64_t nodes = 0;
  double *values = NULL;
  WEFT_REQUIRE(name && given->space, "a known function lacks its name or its space");
  WEFT_REQUIRE(weft_is_identifier(name) && strlen(name) <= WEFT_MAX_KNOWN_NAME,
               "a known function's name is a C identifier of at most %d characters, not '%s'", WEFT_MAX_KNOWN_NAME,
               weft_excerpt(name, strlen(name)).text);
  WEFT_REQUIRE(!weft_known_find(known, name), "two known functions are named '%s'", name);
  WEFT_REQUIRE(given->space->mesh == beside->mesh && given->space->context == beside->context,
               "the known function '%s' is on another mesh or context", name);
  WEFT_TRY(weft_space_get_sizes(given->space, NULL, &components, &nodes));
  WEFT_TRY(weft_check_vector(given->values, components * nodes, name));
  WEFT_TRY(weft_work_hold(&known->work, weft_retain((weft_space *)given->space)));
  WEFT_TRY(weft_work_vector(&known->work, given->values.length, &values));
  weft_named_field *const own = &known->at[known->count];
  *own = (weft_named_field){memcpy(known->names[known->count], name, strlen(name) + 1), given->space,
                            weft_device_span(values, given->values.length)};
  known->count++;
  return weft_copy(known->work.context, given->values, own->values);
}

weft_status weft_known_create(const weft_space *beside, int count, const weft_named_field *given, weft_known **known) {
  WEFT_REQUIRE(count >= 0 && count <= WEFT_MAX_KNOWN, "a term has up to %d known functions, not %d", WEFT_MAX_KNOWN,
               count);
  WEFT_REQUIRE(given || !count, "the known functions are NULL");
  *known = weft_object_create(sizeof **known, clear_known);
  if (!*known) return WEFT_ERROR_MEMORY;
  (*known)->work.context = weft_retain(beside->context);
  for (int i = 0; i < count; i++) WEFT_TRY(add_function(*known, beside, &given[i]));
  return WEFT_OK;
}
