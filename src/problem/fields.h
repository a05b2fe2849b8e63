// The list of fields that a user's function is given with.
#ifndef WEFT_PROBLEM_FIELDS_H
#define WEFT_PROBLEM_FIELDS_H

#include "domain.h"
#include "known.h"

typedef enum {
  WEFT_FIELD_U,
  WEFT_FIELD_GRAD_U,
  WEFT_FIELD_CURL_U,
  WEFT_FIELD_DIV_U,
  WEFT_FIELD_X,
  WEFT_FIELD_N,
  WEFT_FIELD_DX,
  WEFT_FIELD_V,
  WEFT_FIELD_GRAD_V,
  WEFT_FIELD_CURL_V,
  WEFT_FIELD_DIV_V,
  WEFT_FIELD_KINDS
} weft_field_kind;

enum { WEFT_MAX_LISTED = WEFT_FIELD_KINDS + 4 * WEFT_MAX_KNOWN };

typedef struct {
  int count;
  weft_field_kind kinds[WEFT_MAX_LISTED];
  const weft_named_field *known[WEFT_MAX_LISTED]; // the function that takes the place of u, or NULL
  bool has[WEFT_FIELD_KINDS];                     // apart from those
} weft_field_list;

// Whether the text up to `end` is the name. Spaces do not count.
bool weft_is_named(const char *name, const char *text, const char *end);
// There may be no known functions (NULL).
weft_status weft_parse_fields(const char *text, const weft_known *known, weft_field_list *list);
// The function's operator on one block.
weft_status weft_create_own_block(weft_work *work, const weft_domain *trial, const weft_domain *test, int block,
                                  weft_function *function, const weft_field_list *list, weft_operator **op);
// weft_domain_create_term, for a list that has been parsed.
weft_status weft_domain_create_listed(const weft_domain *domain, weft_function *function, const weft_field_list *list,
                                      weft_operator **op);

#endif
