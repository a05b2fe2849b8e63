#include "core/form/pairing.h"

#include "base/error.h"

#define WEFT_ROLLED // the compiled copies have their sizes at run time
#include "kernels/forms/pairing.h"

#include <string.h>

_Static_assert((int)WEFT_MAP_COVARIANT == WEFT_COVARIANT && (int)WEFT_MAP_CONTRAVARIANT == WEFT_CONTRAVARIANT &&
                   (int)WEFT_MAP_INTEGRAL == WEFT_INTEGRAL,
               "a weft_piola serves as a map");

typedef struct {
  const char *name;
  weft_mode trial, test;
  bool with_mass;
  bool has_twin; // a form of the same name serves plain bases
} pairing;

static const pairing pairings[] = {
    {"mass", WEFT_VALUE, WEFT_VALUE, false, true},
    {"gradient", WEFT_GRADIENT, WEFT_VALUE, false, true},
    {"divergence", WEFT_DIVERGENCE, WEFT_VALUE, false, true},
    {"curl", WEFT_CURL, WEFT_VALUE, false, false},
    {"curl_curl", WEFT_CURL, WEFT_CURL, false, false},
    {"div_div", WEFT_DIVERGENCE, WEFT_DIVERGENCE, false, false},
    {"maxwell", WEFT_CURL, WEFT_CURL, true, false},
    {"grad_div", WEFT_DIVERGENCE, WEFT_DIVERGENCE, true, false},
};

static const pairing *find(const char *name) {
  for (size_t p = 0; p < sizeof pairings / sizeof *pairings; p++)
    if (strcmp(pairings[p].name, name) == 0) return &pairings[p];
  return NULL;
}

bool weft_is_pairing(const char *name, weft_form_space trial, weft_form_space test) {
  const pairing *const p = find(name);
  return p && (!p->has_twin || (trial.basis && trial.basis->piola) || (test.basis && test.basis->piola));
}

static weft_status find_map(const char *name, const char *what, weft_form_space s, weft_mode mode, int space,
                            int *map) {
  WEFT_REQUIRE(s.restriction && s.basis, "%s: the restriction or the basis of the %s is NULL", name, what);
  if (weft_check_mode(s.basis, mode) != WEFT_OK)
    return WEFT_FAIL(WEFT_ERROR_ARGUMENT, "%s, in the %s: %s", name, what, weft_last_error());
  *map = weft_basis_piola(s.basis, (int)mode);
  if (!*map && space > 1 && s.restriction->components == space) *map = WEFT_MAP_VECTOR;
  return WEFT_OK;
}

static weft_operand operand_of(weft_mode mode, int map, int space) {
  return (weft_operand){mode, map == WEFT_MAP_VECTOR ? space : 1};
}

weft_status weft_pairing_recipe(const char *name, const weft_geometry *geometry, weft_form_space trial,
                                weft_form_space test, int components, weft_recipe *recipe) {
  static const char file[] = "kernels/forms/pairing.h";
  static const weft_builtin setup = {"pairing_setup", file, weft_pairing_setup, 3, false},
                            apply = {"pairing_apply", file, weft_pairing_apply, 2, false};
  const pairing *const p = find(name);
  const int dimension = geometry->basis->dimension, space = geometry->space_dimension;
  weft_maps maps = {0};
  WEFT_TRY(find_map(name, "trial space", trial, p->trial, space, &maps.trial));
  WEFT_TRY(find_map(name, "test space", test, p->test, space, &maps.test));
  if (p->with_mass) maps.mass = trial.basis->piola;
  WEFT_REQUIRE(weft_map_rows(maps.trial, space) == weft_map_rows(maps.test, space),
               "%s cannot multiply %d values a point from the trial space by %d from the test space", name,
               weft_map_rows(maps.trial, space), weft_map_rows(maps.test, space));
  const int scalars = 1 + p->with_mass, matrices = weft_product_of(maps, false, false, dimension, space).coefficients +
                                                   weft_product_of(maps, true, false, dimension, space).coefficients;
  const bool on_one_space = trial.restriction == test.restriction && trial.basis == test.basis;
  *recipe = (weft_recipe){.name = p->name,
                          .setup = &setup,
                          .apply = &apply,
                          .trial = operand_of(p->trial, maps.trial, space),
                          .test = operand_of(p->test, maps.test, space),
                          .coefficient = {scalars, matrices},
                          .factors = weft_pairing_factors(maps, components == scalars, dimension, space),
                          .symmetric = components == scalars && p->trial == p->test && on_one_space,
                          .is_pairing = true,
                          .maps = maps};
  return WEFT_OK;
}
