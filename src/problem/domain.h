// The blocks of a space on a region, and formulas at their quadrature points.
#ifndef WEFT_PROBLEM_DOMAIN_H
#define WEFT_PROBLEM_DOMAIN_H

#include "sample.h"
#include "space/space.h"

typedef struct weft_follower weft_follower;

typedef struct {
  weft_rule rule;
  weft_restriction *restriction;
  weft_basis *basis;
  weft_geometry *geometry;
  weft_sites sites; // without positions
} weft_domain_block;

struct weft_domain {
  weft_object object;
  weft_context *context; // the space keeps it and the mesh alive
  weft_mesh *mesh;
  weft_space *space;
  weft_region *region;
  int components, count;    // the former of its functions at a point
  bool is_mapped;           // those depend on the geometry, as in H(curl)
  int64_t length, moves;    // the mesh's, when the geometry was last set
  weft_follower *followers; // a ring of the operators that were made from it, and still exist
  weft_domain *lean;        // from weft_domain_for_constants
  weft_domain_block blocks[WEFT_PART_SHAPES];
};

// A member of a domain's ring. It holds nothing alive, and leaves the ring when either it or the domain goes.
struct weft_follower {
  weft_object object;
  weft_follower *next, *previous;
};

static inline void weft_follower_leave(weft_follower *follower) {
  follower->next->previous = follower->previous;
  follower->previous->next = follower->next;
  follower->next = follower->previous = follower;
}

static inline bool weft_domain_has_normal_trace(const weft_domain *domain) {
  return domain->space->continuity == WEFT_HDIV && domain->region->dimension < domain->mesh->dimension;
}

// Refuses NULL, and a domain that has not followed its mesh.
weft_status weft_domain_check_current(const weft_domain *domain);
static inline bool weft_varies_in_cells(const weft_formula *formula) {
  for (int i = 0; formula && i < formula->count; i++)
    if (!formula->pieces[i].expression.constant) return true;
  return false;
}

// Makes a domain whose blocks are still empty. Release it after a failure too.
weft_status weft_domain_begin(weft_space *space, weft_region *region, weft_domain **domain);
// The domain itself, or a leaner one that it keeps. That one is exact for a stiffness, a load and the measure, on
// straight simplices with formulas that are constant on each cell, and serves nothing else. Either formula may be NULL.
weft_status weft_domain_for_constants(weft_domain *domain, const weft_formula *first, const weft_formula *second,
                                      const weft_domain **found);
weft_status weft_domain_check_same_cells(const weft_domain *trial, const weft_domain *test);
// Checks that a block has an outward normal.
weft_status weft_domain_check_outside(weft_work *work, const weft_domain *domain, int block);
// Gives each cell of the mesh the last of the formula's pieces whose group holds it.
weft_status weft_assign_pieces(weft_work *work, weft_mesh *mesh, const weft_formula *formula, int32_t **pieces);
// The operator that takes a field to [element][width][point] on a block. It lacks its input, and `work` holds it.
weft_status weft_domain_begin_evaluation(weft_work *work, const weft_domain_block *block, int width,
                                         weft_operator **op);
// The sum of the terms, or the only one itself.
weft_status weft_join_terms(int count, weft_operator *const *terms, weft_operator **op);
// Evaluates a formula at a block's points. `sites` starts as the block's, and gets positions and normals when they are
// first needed.
weft_status weft_domain_sample(weft_work *work, const weft_domain *domain, int block, const weft_formula *formula,
                               weft_sites *sites, weft_target target);

#endif
