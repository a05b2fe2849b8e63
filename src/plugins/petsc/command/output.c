// Writes a distributed solution for ParaView: NAME.pvtu lists the pieces NAME-0.vtu, NAME-1.vtu and so on.
#include "level.h"

#include <errno.h>
#include <unistd.h>

enum { PATH_BYTES = 4096 };

static int stem_length(const char *path) {
  const char *dot = strrchr(path, '.');
  return (int)(dot && (!strcmp(dot, ".vtu") || !strcmp(dot, ".pvtu")) ? (size_t)(dot - path) : strlen(path));
}

static void list_field(FILE *file, const char *name, int components) {
  (void)fprintf(file, "<PDataArray type=\"Float64\" Name=\"%s\" NumberOfComponents=\"%d\"/>\n", name, components);
}

// Those of weft_problem_write_vtu.
static void list_fields(FILE *file, int physics, int dimension) {
  const char *solution = physics == ELASTICITY ? "displacement" : "u";
  (void)fprintf(file, "<PPointData %s=\"%s\">\n", physics == SCALAR_PHYSICS ? "Scalars" : "Vectors", solution);
  list_field(file, solution, physics == SCALAR_PHYSICS ? 1 : 3);
  if (physics == SCALAR_PHYSICS) list_field(file, "flux", dimension > 1 ? 3 : 1);
  if (physics == ELASTICITY) list_field(file, "von_mises", 1), list_field(file, "stress", 6);
  if (physics == MAXWELL) list_field(file, "curl", dimension == 3 ? 3 : 1);
  if (physics == GRAD_DIV) list_field(file, "divergence", 1);
  (void)fputs("</PPointData>\n", file);
}

static void list_pieces(FILE *file, const solve_options *o, int64_t count, int dimension) {
  const char *path = o->output, *slash = strrchr(path, '/');
  (void)fputs("<?xml version=\"1.0\"?>\n<VTKFile type=\"PUnstructuredGrid\" version=\"1.0\">\n"
              "<PUnstructuredGrid GhostLevel=\"0\">\n<PPoints>\n",
              file);
  list_field(file, "Points", 3);
  (void)fputs("</PPoints>\n", file);
  list_fields(file, o->physics, dimension);
  for (int64_t piece = 0; piece < count; piece++) {
    (void)fputs("<Piece Source=\"", file);
    for (const char *c = slash ? slash + 1 : path; c < path + stem_length(path); c++)
      (void)fprintf(file, strchr("&<>\"", *c) ? "&#%d;" : "%c", *c);
    (void)fprintf(file, "-%lld.vtu\"/>\n", (long long)piece);
  }
  (void)fputs("</PUnstructuredGrid>\n</VTKFile>\n", file);
}

static weft_status write_index(const solve_options *o, const char *name, int64_t count, int dimension) {
  FILE *file = fopen(name, "we");
  if (file) {
    list_pieces(file, o, count, dimension);
    const bool written = !ferror(file);
    if (!fclose(file) && written) return WEFT_OK;
  }
  return FAIL(WEFT_ERROR_FILE, "cannot write %s: %s", name, strerror(errno));
}

weft_status write_pieces(const solve_options *o, const level *at, const piece_values *u) {
  const char *path = o->output;
  char index[PATH_BYTES];
  (void)snprintf(index, sizeof index, "%.*s.pvtu", stem_length(path), path);
  // Pieces are replaced one by one. After a failure among them, an earlier index would join two solutions.
  if (this_rank() == 0 && unlink(index) != 0 && errno != ENOENT)
    return FAIL(WEFT_ERROR_FILE, "cannot write %s: %s", index, strerror(errno));
  TRY(checkpoint());
  const int64_t own = (at->on[INNER].space != NULL) + (at->on[OUTER].space != NULL);
  const int64_t total = count_over_ranks(own, MPI_SUM);
  int64_t next = 0;
  MPI_Scan(&own, &next, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  next -= own;
  EACH_PIECE(piece, at) {
    char name[PATH_BYTES];
    (void)snprintf(name, sizeof name, "%.*s-%lld.vtu", stem_length(path), path, (long long)next++);
    TRY(weft_problem_write_vtu(at->on[piece].problem, u->on[piece], name));
  }
  TRY(checkpoint());
  return this_rank() == 0 ? write_index(o, index, total, at->dimension) : WEFT_OK;
}
