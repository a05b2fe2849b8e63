// libCEED's unsigned and unoriented copies of a restriction report the type and the matrices of the original. Only
// applying one tells them apart.
#include "plugins/libceed/orientation.h"

#include <stdlib.h>

typedef enum { AS_GIVEN, UNSIGNED, UNORIENTED } variant;

typedef struct {
  CeedInt elements, nodes, layout[3];
  const CeedInt *offsets;
  int bands;
  int8_t *matrix; // [element][node][band]
} orientation;

static int64_t count_entries(const orientation *o) { return (int64_t)o->elements * o->nodes * o->bands; }

static int read_signs(CeedElemRestriction restriction, const orientation *o) {
  const bool *flipped = NULL;
  CeedCall(CeedElemRestrictionGetOrientations(restriction, CEED_MEM_HOST, &flipped));
  for (int64_t i = 0; i < count_entries(o); i++) o->matrix[i] = flipped[i] ? -1 : 1;
  return CeedElemRestrictionRestoreOrientations(restriction, &flipped);
}

// libCEED ignores the two entries that lie outside each element.
static int read_bands(CeedElemRestriction restriction, const orientation *o) {
  const CeedInt8 *given = NULL;
  const int size = o->nodes * o->bands;
  CeedCall(CeedElemRestrictionGetCurlOrientations(restriction, CEED_MEM_HOST, &given));
  for (int64_t i = 0; i < count_entries(o); i++)
    if (i % size != 0 && i % size != size - 1) o->matrix[i] = given[i];
  return CeedElemRestrictionRestoreCurlOrientations(restriction, &given);
}

// Irregular positive integers, whose sums are exact.
static double probe_value(CeedSize entry) {
  const uint64_t mixed = (uint64_t)(entry + 1) * 0x9e3779b97f4a7c15;
  return (double)(1 + (mixed * (mixed >> 29) >> 24));
}

static bool explains(const orientation *o, variant v, const double *restricted) {
  for (int64_t i = 0; i < (int64_t)o->elements * o->nodes; i++) {
    double sum = 0;
    for (int band = 0; band < o->bands; band++) {
      const int shift = band - o->bands / 2, given = (int)o->matrix[i * o->bands + band];
      const int factor = v == AS_GIVEN ? given : v == UNSIGNED ? abs(given) : shift == 0;
      if (factor) sum += factor * probe_value(o->offsets[i + shift]);
    }
    if (sum != restricted[i % o->nodes * o->layout[0] + i / o->nodes * o->layout[2]]) return false;
  }
  return true;
}

static int find_variant(const field *f, const orientation *o, CeedVector probe, CeedVector restricted, variant *v) {
  double *values = NULL;
  const double *results = NULL;
  CeedCall(CeedVectorGetArrayWrite(probe, CEED_MEM_HOST, &values));
  for (CeedSize i = 0; i < f->length; i++) values[i] = probe_value(i);
  CeedCall(CeedVectorRestoreArray(probe, &values));
  CeedCall(CeedElemRestrictionApply(f->ceed_restriction, CEED_NOTRANSPOSE, probe, restricted, CEED_REQUEST_IMMEDIATE));
  CeedCall(CeedVectorGetArrayRead(restricted, CEED_MEM_HOST, &results));
  *v = explains(o, AS_GIVEN, results) ? AS_GIVEN : explains(o, UNSIGNED, results) ? UNSIGNED : UNORIENTED;
  return CeedVectorRestoreArrayRead(restricted, &results);
}

static int read_and_orient(ceed_operator *self, field *f, const orientation *o) {
  CeedVector probe = NULL, restricted = NULL;
  variant v = AS_GIVEN;
  CeedCall((o->bands == 1 ? read_signs : read_bands)(f->ceed_restriction, o));
  CeedCall(CeedElemRestrictionCreateVector(f->ceed_restriction, &probe, &restricted));
  const int result = find_variant(f, o, probe, restricted, &v);
  CeedCall(CeedVectorDestroy(&probe));
  CeedCall(CeedVectorDestroy(&restricted));
  self->needs_weft |= v != AS_GIVEN;
  if (result || v == UNORIENTED || (v == UNSIGNED && o->bands == 1)) return result;

  for (int64_t i = 0; v == UNSIGNED && i < count_entries(o); i++) o->matrix[i] = (int8_t)abs(o->matrix[i]);
  weft_restriction *const plain = f->restriction;
  const weft_status status = weft_restriction_create_oriented(plain, o->bands, o->matrix, &f->restriction);
  weft_release(plain);
  return decline_on_failure(self, status);
}

int orient_restriction(ceed_operator *self, field *f, const CeedInt *offsets) {
  orientation o = {.elements = self->elements,
                   .nodes = f->nodes,
                   .offsets = offsets,
                   .bands = f->type == CEED_RESTRICTION_ORIENTED ? 1 : 3};
  CeedCall(CeedElemRestrictionGetELayout(f->ceed_restriction, STRIDES_ARGUMENT(o.layout)));
  o.matrix = calloc((size_t)count_entries(&o), sizeof *o.matrix);
  CHECK_MEMORY(self->backend->ceed, o.matrix);
  const int result = read_and_orient(self, f, &o);
  free(o.matrix);
  return result;
}
