// What each mode of a basis gives at a point.
#include "base/error.h"
#include "core/basis.h"

weft_status weft_check_mode(const weft_basis *basis, weft_mode mode) {
  WEFT_REQUIRE(mode != WEFT_MEASURE && mode != WEFT_NORMAL,
               "the modes WEFT_MEASURE and WEFT_NORMAL are only for weft_operator_add_input_geometry");
  WEFT_REQUIRE(mode == WEFT_VALUE || mode == WEFT_WEIGHT || weft_is_derivative(mode), "%d is not a mode", (int)mode);
  if (mode == WEFT_VALUE) return WEFT_OK;
  WEFT_REQUIRE(mode != WEFT_CURL || (basis && basis->piola == WEFT_COVARIANT && basis->dimension > 1),
               "a curl needs a covariant basis of dimension 2 or 3");
  WEFT_REQUIRE(mode != WEFT_DIVERGENCE || (basis && basis->piola == WEFT_CONTRAVARIANT),
               "a divergence needs a contravariant basis");
  WEFT_REQUIRE(basis != NULL, "a gradient or a weight needs a basis");
  WEFT_REQUIRE(mode != WEFT_GRADIENT || !basis->piola, "a basis with a Piola map has no gradient");
  WEFT_REQUIRE(mode == WEFT_WEIGHT || basis->gradients || basis->block->axis[0].gradients,
               "the basis was created without %s", basis->piola ? "derivatives" : "gradients");
  WEFT_REQUIRE(mode != WEFT_WEIGHT || basis->weights, "the basis was created without weights");
  return WEFT_OK;
}

int weft_basis_piola(const weft_basis *basis, int mode) {
  switch (mode) {
  case WEFT_VALUE: return basis ? basis->piola : 0;
  case WEFT_GRADIENT: return WEFT_COVARIANT;
  case WEFT_CURL: return basis->dimension == 3 ? WEFT_CONTRAVARIANT : WEFT_INTEGRAL;
  case WEFT_DIVERGENCE: return WEFT_INTEGRAL;
  default: return 0;
  }
}

int weft_basis_rows(const weft_basis *basis, int mode) {
  if (!basis || !(mode == WEFT_VALUE || weft_is_derivative(mode))) return 1;
  const int piola = weft_basis_piola(basis, mode);
  // Without a map, each block has rows of its own.
  return (piola && piola != WEFT_INTEGRAL ? basis->dimension : 1) * (basis->piola ? 1 : basis->blocks);
}

weft_share weft_block_share(const weft_basis *basis, int block, int mode, int row) {
  if (mode == WEFT_DIVERGENCE) return (weft_share){block, 1};
  if (mode == WEFT_GRADIENT) return (weft_share){row / basis->blocks, row % basis->blocks == block};
  if (mode != WEFT_CURL) return (weft_share){WEFT_NO_DERIVATIVE, row == block};
  const int direction = basis->dimension == 3 ? row : 2;
  if (direction == block) return (weft_share){WEFT_NO_DERIVATIVE, 0};
  return (weft_share){3 - direction - block, block == (direction + 2) % 3 ? 1 : -1};
}

double weft_basis_entry(const weft_basis *basis, int mode, int row, int point, int node) {
  if (!basis) return point == node;
  if (!basis->pencils.tensor) {
    const double *const table = mode == WEFT_VALUE ? basis->values : basis->gradients;
    return table[((int64_t)row * basis->table_points + point) * basis->table_nodes + node];
  }
  int block = 0;
  while (node >= weft_block_nodes(&basis->block[block])) node -= weft_block_nodes(&basis->block[block++]);
  const weft_share share = weft_block_share(basis, block, mode, row);
  double product = share.sign;
  for (int axis = 0; axis < basis->dimension && share.sign; axis++) {
    const weft_line_table *const line = &basis->block[block].axis[axis];
    product *= weft_line_entry(line, axis == share.derivative, point % line->points, node % line->nodes);
    point /= line->points, node /= line->nodes;
  }
  return product;
}
