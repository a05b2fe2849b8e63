// The one-call operators on a whole domain, with formulas for coefficients.
#include "domain.h"
#include "material.h"

typedef weft_status (*square_operator)(weft_geometry *geometry, weft_restriction *restriction, weft_basis *basis,
                                       const weft_coefficient *coefficient, weft_operator **op);

typedef struct {
  square_operator create;  // or NULL for the gradient
  const weft_domain *test; // of the gradient
  const weft_formula *formulas[2];
  const weft_material *material;
} form;

static weft_status sample_coefficient(weft_work *work, const weft_domain *domain, int block, const form *recipe,
                                      weft_coefficient *coefficient) {
  const int components = recipe->material ? 2 : 1;
  weft_sites sites = domain->blocks[block].sites;
  bool constant = true;
  for (int c = 0; c < components; c++) constant &= weft_formula_is_constant(recipe->formulas[c]);
  if (constant) sites.elements = sites.points = 1;

  const int64_t length = sites.elements * components * sites.points;
  double *values = NULL;
  WEFT_TRY(weft_sample_begin(work));
  WEFT_TRY(weft_work_vector(work, length, &values));
  for (int c = 0; c < components; c++)
    WEFT_TRY(
        weft_domain_sample(work, domain, block, recipe->formulas[c], &sites, (weft_target){values, components, c, 1}));
  *coefficient = (weft_coefficient){weft_device_span(values, length), components};
  return recipe->material ? weft_convert_moduli(work, recipe->material->moduli, &sites, values) : WEFT_OK;
}

static weft_status create_term(weft_work *work, const weft_domain *domain, int index, const form *recipe,
                               weft_operator **op) {
  const weft_domain_block *block = &domain->blocks[index];
  weft_coefficient sampled;
  const weft_coefficient *const coefficient = recipe->formulas[0] ? &sampled : NULL;
  if (coefficient) WEFT_TRY(sample_coefficient(work, domain, index, recipe, &sampled));
  if (recipe->create) return recipe->create(block->geometry, block->restriction, block->basis, coefficient, op);
  const weft_domain_block *test = &recipe->test->blocks[index];
  return weft_operator_create_gradient(block->geometry, block->restriction, block->basis, test->restriction,
                                       test->basis, coefficient, op);
}

static weft_status create_form(const weft_domain *domain, form recipe, weft_operator **op) {
  WEFT_REQUIRE_GIVEN(op);
  *op = NULL;
  WEFT_REQUIRE_GIVEN(domain);
  WEFT_REQUIRE(domain->count > 0, "the domain has no elements");
  weft_operator *terms[WEFT_DOMAIN_BLOCKS] = {NULL};
  weft_work work = {.context = domain->context};
  weft_status status = WEFT_OK;
  for (int i = 0; i < domain->count && !status; i++)
    status = weft_work_end(&work, create_term(&work, domain, i, &recipe, &terms[i]));
  if (!status && domain->count == 1) *op = weft_retain(terms[0]);
  else if (!status) status = weft_operator_create_sum(domain->count, terms, op);
  for (int i = 0; i < domain->count; i++) weft_release(terms[i]);
  return status;
}

weft_status weft_domain_create_mass(const weft_domain *domain, const weft_formula *c, weft_operator **op) {
  return create_form(domain, (form){weft_operator_create_mass, .formulas = {c}}, op);
}

weft_status weft_domain_create_diffusion(const weft_domain *domain, const weft_formula *k, weft_operator **op) {
  return create_form(domain, (form){weft_operator_create_diffusion, .formulas = {k}}, op);
}

weft_status weft_domain_create_elasticity(const weft_domain *domain, const weft_material *material,
                                          weft_operator **op) {
  WEFT_REQUIRE_GIVEN(op);
  *op = NULL;
  WEFT_TRY(weft_check_material(material));
  return create_form(domain,
                     (form){weft_operator_create_elasticity, NULL, {material->first, material->second}, material}, op);
}

weft_status weft_domain_create_gradient(const weft_domain *trial, const weft_domain *test, const weft_formula *c,
                                        weft_operator **op) {
  WEFT_REQUIRE_GIVEN(op);
  *op = NULL;
  WEFT_REQUIRE_GIVEN(trial);
  WEFT_REQUIRE_GIVEN(test);
  weft_work work = {.context = trial->context};
  WEFT_TRY(weft_work_end(&work, weft_domain_check_same_cells(&work, trial, test)));
  return create_form(trial, (form){.test = test, .formulas = {c}}, op);
}
