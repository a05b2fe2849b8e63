#include "ranks.h"

#include "cli/report.h"
#include <time.h>

// A failure inside a collective call leaves the other ranks waiting in it. After so long, they are ended by force.
static const double patience_seconds = 20;

typedef struct {
  int rank, status; // the first rank that failed, or the number of ranks
} verdict;

static MPI_Comm verdicts; // apart from PETSc's traffic, which a failed rank no longer takes part in
static int rank, ranks;
static verdict agreed;
static bool has_petsc_message;

int this_rank(void) { return rank; }
int rank_count(void) { return ranks; }

void start_ranks(int *argc, char ***argv) {
  int provided = 0;
  MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_dup(MPI_COMM_WORLD, &verdicts);
  MPI_Comm_rank(verdicts, &rank);
  MPI_Comm_size(verdicts, &ranks);
}

static PetscErrorCode keep_message(MPI_Comm comm, int line, const char *function, const char *file, PetscErrorCode code,
                                   PetscErrorType type, const char *message, void *traces) {
  if (type == PETSC_ERROR_INITIAL && message && *message) {
    // The plug-in passes on Weft's own messages.
    set_failure("%s%s", strcmp(message, weft_last_error()) != 0 ? "PETSc: " : "", message);
    has_petsc_message = true;
  }
  return traces ? PetscTraceBackErrorHandler(comm, line, function, file, code, type, message, NULL) : code;
}

void explain_petsc_code(PetscErrorCode code) {
  const char *text = NULL;
  if (!has_petsc_message) set_failure("PETSc: %s", !PetscErrorMessage(code, &text, NULL) && text ? text : "failed");
}

weft_status start_petsc(const common_options *options, weft_context **context) {
  static char *words[MAX_LIST + 2]; // PETSc keeps them
  int count = 0;
  words[count++] = (char *)this_program.name;
  for (int i = 0; i < options->foreign.count; i++) words[count++] = (char *)options->foreign.items[i];
  TRY_PETSC(PetscInitializeNoPointers(count, words, NULL, NULL));
  TRY_PETSC(PetscPushErrorHandler(keep_message, options->verbose ? words : NULL));
  TRY_PETSC(PetscWeftContextCreate(PETSC_COMM_WORLD, options->device, context));
  TRY(configure_context(options, *context));
  return checkpoint();
}

static void agree(weft_status status) {
  const verdict own = {status == WEFT_OK ? ranks : rank, (int)status};
  const double deadline = wall_seconds() + patience_seconds;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(&own, &agreed, 1, MPI_2INT, MPI_MINLOC, verdicts, &request);
  for (int done = status == WEFT_OK; !done; nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL)) {
    MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
    if (done || wall_seconds() < deadline) continue;
    set_failure("on rank %d: %s", rank, failure());
    print_diagnostic("error", failure());
    MPI_Abort(MPI_COMM_WORLD, exit_code(status));
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

weft_status checkpoint(void) {
  agree(WEFT_OK);
  return (weft_status)agreed.status;
}

int end_ranks(weft_status status) {
  if (agreed.status == WEFT_OK) agree(status);
  if (agreed.rank == rank) print_diagnostic("error", failure());
  PetscBool started = PETSC_FALSE;
  // After a failure of its own, PETSc may be in no state to finish.
  const bool sound = !count_over_ranks(has_petsc_message, MPI_MAX);
  if (sound && !PetscInitialized(&started) && started && (PetscPopErrorHandler() || PetscFinalize())) {
    // PETSc has said why. The other ranks may be waiting for this one inside the same call.
    print_diagnostic("error", "PETSc could not finish");
    MPI_Abort(MPI_COMM_WORLD, exit_code(WEFT_ERROR_UNSUPPORTED));
  }
  MPI_Comm_free(&verdicts);
  MPI_Finalize();
  return exit_code((weft_status)agreed.status);
}

void sum_lists_over_ranks(int count, double *values) {
  MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

double sum_over_ranks(double value) {
  sum_lists_over_ranks(1, &value);
  return value;
}

int64_t count_over_ranks(int64_t value, MPI_Op op) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, op, MPI_COMM_WORLD);
  return value;
}

weft_status time_together(weft_context *context, double *seconds) {
  TRY(weft_context_synchronize(context));
  TRY(checkpoint());
  *seconds = wall_seconds();
  return WEFT_OK;
}
