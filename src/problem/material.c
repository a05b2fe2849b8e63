#include "material.h"

#include "kernels/problem/sample.h"

weft_status weft_check_material(const weft_material *material) {
  WEFT_REQUIRE(material && material->first && material->second, "the material or one of its moduli is NULL");
  WEFT_REQUIRE(material->moduli == WEFT_LAME || material->moduli == WEFT_YOUNG_POISSON, "unknown kind of moduli %d",
               (int)material->moduli);
  return WEFT_OK;
}

weft_status weft_convert_moduli(weft_work *work, weft_moduli moduli, const weft_sites *sites, double *values) {
  const int young_poisson = moduli == WEFT_YOUNG_POISSON;
  double failures = 0;
  WEFT_TRY(
      WEFT_LAUNCH(work->context, weft_sample_lame, sites->elements, sites->points, young_poisson, values, work->sums));
  WEFT_TRY(weft_work_read(work, work->sums, 1, &failures));
  WEFT_REQUIRE(failures == 0, "the material is not stable: %s everywhere",
               young_poisson ? "Young's modulus must be positive and Poisson's ratio between -1 and 0.5"
                             : "mu and 3 lambda + 2 mu must be positive");
  return WEFT_OK;
}

static weft_status von_mises(weft_work *work, const weft_space *space, weft_span u, const weft_material *material,
                             const weft_space *stress_space, weft_span stress) {
  weft_mesh *mesh = NULL;
  weft_continuity continuity = WEFT_H1;
  weft_sites sites = {.elements = 1};
  int order = 0, components = 0, stress_components = 0;
  WEFT_TRY(weft_space_get_mesh(stress_space, &work->context, &mesh, &continuity));
  WEFT_TRY(weft_space_get_sizes(stress_space, &order, &stress_components, &sites.points));
  WEFT_TRY(weft_space_get_sizes(space, NULL, &components, NULL));
  WEFT_TRY(weft_mesh_get_sizes(mesh, NULL, &sites.dimension, NULL, NULL, NULL, NULL));
  WEFT_REQUIRE(continuity == WEFT_L2 && stress_components == 1, "the stress needs a scalar L2 space");
  WEFT_REQUIRE(components == sites.dimension, "the displacement has %d components in %d dimensions", components,
               sites.dimension);

  const int64_t nodes = sites.points, entries = nodes * components * components;
  weft_space *gradient_space = NULL;
  double *gradient = NULL, *moduli = NULL, *values = NULL;
  WEFT_TRY(weft_sample_begin(work));
  WEFT_TRY(weft_work_borrow(work, stress, nodes, "the stress", &values));
  WEFT_TRY(weft_space_create(work->context, mesh, WEFT_L2, order, components * components, &gradient_space));
  WEFT_TRY(weft_work_hold(work, gradient_space));
  WEFT_TRY(weft_work_vector(work, entries, &gradient));
  WEFT_TRY(weft_space_interpolate_gradient(space, u, gradient_space, weft_device_span(gradient, entries)));
  WEFT_TRY(weft_work_vector(work, 2 * nodes, &moduli));
  WEFT_TRY(weft_sample_nodes(work, stress_space, NULL, material->first, 1, moduli));
  WEFT_TRY(weft_sample_nodes(work, stress_space, NULL, material->second, 1, moduli + nodes));
  WEFT_TRY(weft_convert_moduli(work, material->moduli, &sites, moduli));
  WEFT_TRY(WEFT_LAUNCH(work->context, weft_sample_von_mises, nodes, components, gradient, moduli + nodes, values));
  return weft_work_return(work, values, stress);
}

weft_status weft_space_von_mises(const weft_space *space, weft_span u, const weft_material *material,
                                 const weft_space *stress_space, weft_span stress) {
  WEFT_REQUIRE_GIVEN(space);
  WEFT_REQUIRE_GIVEN(stress_space);
  WEFT_TRY(weft_check_material(material));
  weft_work work = {0};
  return weft_work_end(&work, von_mises(&work, space, u, material, stress_space, stress));
}
