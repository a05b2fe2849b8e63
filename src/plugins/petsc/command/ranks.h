// How the ranks start, fail and end together.
//
// A rank that fails just returns, up to main(), which waits there for the others. They learn of it at their next
// checkpoint, so one must stand between any work that may fail on some ranks only and the next collective call.
#ifndef WEFT_PLUGINS_PETSC_RANKS_H
#define WEFT_PLUGINS_PETSC_RANKS_H

#include "cli/command.h"

#include <weft/petsc.h>

// TRY for a call of PETSc's. MPI's own failures are fatal.
#define TRY_PETSC(call) TRY(petsc_status(call))

// Sets the message, unless PETSc has given one.
void explain_petsc_code(PetscErrorCode code);

static inline weft_status petsc_status(PetscErrorCode code) {
  if (!code) return WEFT_OK;
  explain_petsc_code(code);
  const bool wrong_option =
      code == PETSC_ERR_ARG_WRONG || code == PETSC_ERR_ARG_UNKNOWN_TYPE || code == PETSC_ERR_ARG_OUTOFRANGE;
  return wrong_option ? WEFT_ERROR_ARGUMENT : WEFT_ERROR_UNSUPPORTED;
}

int this_rank(void);
int rank_count(void);

void start_ranks(int *argc, char ***argv);
// Starts PETSc with the foreign options, and opens this rank's device.
weft_status start_petsc(const common_options *options, weft_context **context);
// Collective. Fails if any rank has failed.
weft_status checkpoint(void);
// Prints the first failure among the ranks, and gives the exit code.
int end_ranks(weft_status status);

// Collective.
double sum_over_ranks(double value);
void sum_lists_over_ranks(int count, double *values);
int64_t count_over_ranks(int64_t value, MPI_Op op);
// Collective. The wall clock, once the context and all ranks have come this far.
weft_status time_together(weft_context *context, double *seconds);

weft_status run_parallel_solve(int count, char **words);
weft_status run_parallel_bench(int count, char **words);

#endif
