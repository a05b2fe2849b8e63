#include "material.h"

#include "kernels/problem/sample.h"
#include "space/faces.h"

static int is_plane_stress(weft_moduli moduli) {
  return moduli == WEFT_LAME_PLANE_STRESS || moduli == WEFT_YOUNG_POISSON_PLANE_STRESS;
}

weft_status weft_check_material(const weft_material *material) {
  WEFT_REQUIRE(material && material->first && material->second, "the material or one of its moduli is NULL");
  WEFT_REQUIRE(material->moduli == WEFT_LAME || material->moduli == WEFT_YOUNG_POISSON ||
                   is_plane_stress(material->moduli),
               "unknown kind of moduli %d", (int)material->moduli);
  return WEFT_OK;
}

weft_status weft_convert_moduli(weft_work *work, weft_moduli moduli, const weft_sites *sites, double *values) {
  const int young_poisson = moduli == WEFT_YOUNG_POISSON || moduli == WEFT_YOUNG_POISSON_PLANE_STRESS;
  double failures = 0;
  WEFT_REQUIRE(!is_plane_stress(moduli) || sites->dimension == 2, "plane stress needs a plane mesh");
  WEFT_TRY(WEFT_LAUNCH(work->context, weft_sample_lame, sites->elements, sites->points, young_poisson,
                       is_plane_stress(moduli), values, work->sums));
  WEFT_TRY(weft_work_read(work, work->sums, 1, &failures));
  WEFT_REQUIRE(failures == 0, "the material is not stable: %s everywhere",
               young_poisson ? "Young's modulus must be positive and Poisson's ratio between -1 and 0.5"
                             : "mu and 3 lambda + 2 mu must be positive");
  return WEFT_OK;
}

weft_status weft_find_stress(weft_work *work, weft_moduli moduli, const weft_sites *sites, const double *gradient,
                             double *values, double *stress) {
  WEFT_TRY(weft_convert_moduli(work, moduli, sites, values));
  return WEFT_LAUNCH(work->context, weft_sample_stress, sites->points, sites->dimension, is_plane_stress(moduli),
                     gradient, values, stress);
}

weft_status weft_find_von_mises(weft_work *work, weft_span stress, double *von_mises) {
  return WEFT_LAUNCH(work->context, weft_sample_von_mises, stress.length / 6, (const double *)stress.data, von_mises);
}

// The gradient of u at the nodes of an L2 space, and the device's place for what is made of it there.
typedef struct {
  weft_sites sites;
  double *gradient, *result;
} derived_field;

// A count of components that is 0 stands for the dimension of space.
static weft_status differentiate(weft_work *work, const weft_space *space, int components, weft_span u,
                                 const char *role, const weft_space *to, int to_components, weft_span result,
                                 derived_field *field) {
  weft_mesh *mesh = NULL;
  weft_continuity continuity = WEFT_H1;
  weft_space *gradient_space = NULL;
  int order = 0, found = 0, to_found = 0, dimension = 0;
  int64_t nodes = 0;
  WEFT_REQUIRE(space && to, "a space is NULL");
  WEFT_TRY(weft_space_get_mesh(to, &work->context, &mesh, &continuity));
  WEFT_TRY(weft_space_get_sizes(to, &order, &to_found, &nodes));
  WEFT_TRY(weft_space_get_sizes(space, NULL, &found, NULL));
  WEFT_TRY(weft_mesh_get_sizes(mesh, NULL, &dimension, NULL, NULL, NULL, NULL));
  if (!components) components = dimension;
  if (!to_components) to_components = dimension;
  WEFT_REQUIRE(continuity == WEFT_L2 && to_found == to_components, "%s needs an L2 space of %d component%s", role,
               to_components, to_components > 1 ? "s" : "");
  WEFT_REQUIRE(found == components, "u has %d components instead of %d", found, components);

  const int64_t entries = nodes * components * dimension;
  field->sites = (weft_sites){.elements = 1, .points = nodes, .dimension = dimension};
  WEFT_TRY(weft_sample_begin(work));
  WEFT_TRY(weft_work_borrow(work, result, to_components * nodes, role, &field->result));
  WEFT_TRY(weft_space_create_l2(work->context, mesh, order, to->nodes.family, components * dimension, &gradient_space));
  WEFT_TRY(weft_work_hold(work, gradient_space));
  WEFT_TRY(weft_work_vector(work, entries, &field->gradient));
  return weft_space_interpolate_gradient(space, u, gradient_space, weft_device_span(field->gradient, entries));
}

// With one component, the result is the von Mises stress.
static weft_status find_stress(weft_work *work, const weft_space *space, weft_span u, const weft_material *material,
                               const weft_space *to, int components, weft_span result) {
  derived_field field;
  WEFT_TRY(weft_check_material(material));
  WEFT_TRY(differentiate(work, space, 0, u, "the stress", to, components, result, &field));
  const int64_t nodes = field.sites.points;
  double *moduli = NULL, *tensor = field.result;
  WEFT_TRY(weft_work_vector(work, 2 * nodes, &moduli));
  if (components == 1) WEFT_TRY(weft_work_vector(work, 6 * nodes, &tensor));
  WEFT_TRY(weft_sample_nodes(work, to, NULL, material->first, (weft_target){moduli, 2, 0, 1, 0}));
  WEFT_TRY(weft_sample_nodes(work, to, NULL, material->second, (weft_target){moduli, 2, 1, 1, 0}));
  WEFT_TRY(weft_find_stress(work, material->moduli, &field.sites, field.gradient, moduli, tensor));
  if (components == 1) WEFT_TRY(weft_find_von_mises(work, weft_device_span(tensor, 6 * nodes), field.result));
  return weft_work_return(work, field.result, result);
}

weft_status weft_space_stress(const weft_space *space, weft_span u, const weft_material *material,
                              const weft_space *stress_space, weft_span stress) {
  weft_work work = {0};
  return weft_work_end(&work, find_stress(&work, space, u, material, stress_space, 6, stress));
}

weft_status weft_space_von_mises(const weft_space *space, weft_span u, const weft_material *material,
                                 const weft_space *stress_space, weft_span stress) {
  weft_work work = {0};
  return weft_work_end(&work, find_stress(&work, space, u, material, stress_space, 1, stress));
}

static weft_status find_flux(weft_work *work, const weft_space *space, weft_span u, const weft_formula *k,
                             const weft_space *to, weft_span flux) {
  derived_field field;
  WEFT_TRY(differentiate(work, space, 1, u, "the flux", to, 0, flux, &field));
  weft_target target = weft_conductivity_target(k, field.sites.dimension);
  WEFT_TRY(weft_work_vector(work, target.components * field.sites.points, &target.values));
  WEFT_TRY(weft_sample_nodes(work, to, NULL, k, target));
  WEFT_TRY(WEFT_LAUNCH(work->context, weft_sample_flux, field.sites.points, field.sites.dimension, target.matrix,
                       field.gradient, target.values, field.result));
  return weft_work_return(work, field.result, flux);
}

weft_status weft_space_flux(const weft_space *space, weft_span u, const weft_formula *k, const weft_space *flux_space,
                            weft_span flux) {
  weft_work work = {0};
  weft_formula *one = NULL;
  if (!k) WEFT_TRY(weft_formula_create("1", &one));
  const weft_status status = weft_work_end(&work, find_flux(&work, space, u, k ? k : one, flux_space, flux));
  weft_release(one);
  return status;
}
