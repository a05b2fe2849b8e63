// Bases: tables of values and derivatives at points.
#ifndef WEFT_CORE_BASIS_H
#define WEFT_CORE_BASIS_H

#include "core/context.h"
#include "core/line_table.h"
#include "core/memo.h"

// How an element's points are cut into the pencils that threads take. The last pencil may be padded.
typedef struct {
  bool tensor;
  int dimension; // of the tensor product, or 1
  int points, length, across[2];
} weft_pencils;

weft_pencils weft_flat_pencils(int points, int length);
static inline int weft_pencils_count(const weft_pencils *pencils) { return pencils->across[0] * pencils->across[1]; }

// Whether the points are one layer of a hexahedron, as those of a side are.
static inline bool weft_is_face(const weft_pencils *pencils) {
  return pencils->dimension == 3 && pencils->length > 1 && pencils->across[1] == 1;
}

// A product of one table for each axis. Its nodes follow those of the block before.
typedef struct {
  weft_line_table axis[3];
} weft_block;

enum { WEFT_MAX_BLOCKS = 3 };

struct weft_basis {
  weft_object object;
  weft_context *context;
  int dimension;
  int piola;                         // a weft_piola, or 0
  int nodes;                         // of an element
  weft_pencils pencils;              // says whether it is a tensor basis
  int table_nodes, table_points;     // a direction for a tensor basis, else of an element
  double *values;                    // [row][point][node]; NULL if only the blocks have tables
  double *gradients;                 // of any mode of derivatives, likewise, with one row for a tensor basis; or NULL
  double *weights;                   // or NULL
  int blocks;                        // each gives one value at a point; 1 for a dense basis
  weft_block block[WEFT_MAX_BLOCKS]; // of a tensor basis
  double *block_tables;              // the memory of what only the blocks have
  bool side;                         // its points lie on a face, and it lists the weights of all
  weft_memo kernels;
};

// A tensor basis whose blocks and axes differ. They have the same points along each axis, and it has no weights.
weft_status weft_basis_create_blocks(weft_context *context, int dimension, int blocks, const weft_block *block,
                                     weft_basis **basis);
int weft_block_nodes(const weft_block *block);

weft_status weft_check_mode(const weft_basis *basis, weft_mode mode);

static inline bool weft_is_derivative(int mode) {
  return mode == WEFT_GRADIENT || mode == WEFT_CURL || mode == WEFT_DIVERGENCE;
}

// The values that a mode gives at a point for each component: its rows. A NULL basis is the identity.
int weft_basis_rows(const weft_basis *basis, int mode);
// The weft_piola that takes them to physical space, or 0.
int weft_basis_piola(const weft_basis *basis, int mode);

// What a block of a tensor basis adds to a row: its value, or its derivative along an axis, times 1, -1 or 0.
enum { WEFT_NO_DERIVATIVE = -1 };
typedef struct {
  int derivative, sign;
} weft_share;

weft_share weft_block_share(const weft_basis *basis, int block, int mode, int row);
// What a node's function gives to a row at a point.
double weft_basis_entry(const weft_basis *basis, int mode, int row, int point, int node);
double weft_basis_weight(const weft_basis *basis, int point);
// For two bases with as many points. One without weights may have any rule.
bool weft_basis_has_rule(const weft_basis *basis, const weft_basis *model);

#endif
