// On a straight simplex with constant data, an integrand is a product of polynomials of low degree. Their moments then
// replace the points of a rule: one instead of 8 on a tetrahedron of order 1, and 120 instead of 729 at order 8.
#include "domain.h"

#include "core/form/moments.h"

static weft_status create_block(const weft_domain *domain, weft_domain_block *lean) {
  const weft_domain_block *const block = domain->blocks;
  const weft_shape shape = (weft_shape)domain->region->block->shape;
  const weft_node_set nodes = domain->space->nodes;
  *lean = (weft_domain_block){block->rule, weft_retain(block->restriction), .sites = block->sites};
  lean->sites.points = weft_lattice_size((int)shape, nodes.order - 1, false);
  return weft_geometry_create_moments(block->geometry, shape, nodes.order, nodes.family, &lean->basis, &lean->geometry);
}

static weft_status need_lean(weft_domain *domain) {
  weft_domain *lean = NULL;
  if (domain->lean) return WEFT_OK;
  weft_status status = weft_domain_begin(domain->space, domain->region, &lean);
  if (!status) status = create_block(domain, lean->blocks);
  if (status) weft_release(lean);
  else domain->lean = lean;
  return status;
}

weft_status weft_domain_for_constants(weft_domain *domain, const weft_formula *first, const weft_formula *second,
                                      const weft_domain **found) {
  const int shape = domain->region->block->shape;
  const bool is_straight =
      domain->count == 1 && (shape == WEFT_TRIANGLE || shape == WEFT_TETRAHEDRON) && domain->mesh->geometry.order == 1;
  *found = domain;
  if (!is_straight || domain->space->continuity != WEFT_H1 || domain->blocks->sites.points == 1) return WEFT_OK;
  if (weft_varies_in_cells(first) || weft_varies_in_cells(second)) return WEFT_OK;
  WEFT_TRY(need_lean(domain));
  *found = domain->lean;
  return WEFT_OK;
}
