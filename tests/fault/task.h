// Small uses of the whole library, each with a known answer. The tests here run them under one fault after another.
#ifndef WEFT_TESTS_FAULT_TASK_H
#define WEFT_TESTS_FAULT_TASK_H

#include "base/error.h"
#include "tests/device/support.h"

#include <weft/problem.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

// One run of a task.
typedef struct {
  weft_context *context;
  const char *input;
  int number; // keeps apart the files of jobs that run at once
  void *held[64];
  int holding, right, wrong;
} job;

typedef struct {
  const char *name;
  weft_status (*run)(job *j);
  const char *input;
  bool is_long; // only some of its allocations are made to fail
} task;

enum { TASKS = 32 };
extern const task tasks[TASKS];

// Whether tasks repeat a call that ran out of memory or was interrupted, and how often they have.
extern bool tasks_persist;
extern long repeated_calls;

// Writes the files that tasks read.
void prepare_tasks(void);
// Runs a task, and releases what it made. A success with a wrong answer comes back as WEFT_ERROR_FUNCTION.
weft_status run_task(const task *t, weft_context *context, int number);
// The same in a new context, with a list of keys and values that ends in NULL.
weft_status run_task_on(const task *t, const char *device, const char *const *options, int number);

// ---- For tasks ----

bool is_repeated(weft_status status);

// WEFT_TRY for a call that may be repeated after it has failed.
#define PERSIST(call)                                                                                                  \
  do {                                                                                                                 \
    weft_status outcome = (call);                                                                                      \
    if (is_repeated(outcome)) outcome = (call);                                                                        \
    WEFT_TRY(outcome);                                                                                                 \
  } while (0)

// Makes a handle, which lasts until the job ends.
#define MAKE(j, handle, call)                                                                                          \
  do {                                                                                                                 \
    PERSIST(call);                                                                                                     \
    (j)->held[(j)->holding++] = (handle);                                                                              \
  } while (0)

// Reads a file of tests/mesh/data, or else the text of a mesh that starts with "MFEM".
weft_status read_sample(const char *name, weft_mesh **mesh);
// Where the job may write a file. The next call removes that, and expects it to be there just if the status is good.
weft_path output_path(const job *j);
weft_status expect_output(job *j, weft_status status);
void expect(job *j, double got, double expected);
double sum_of(const double *values, int64_t count);

weft_status use_core_objects(job *j);
weft_status use_forms(job *j);
weft_status use_own_kernel(job *j);
weft_status use_mesh_file(job *j);
weft_status use_vector_spaces(job *j);
weft_status use_faces(job *j);
weft_status use_multigrid(job *j);
weft_status use_elasticity(job *j);
weft_status use_problem(job *j);
weft_status use_own_fields(job *j);
weft_status use_known_function(job *j);
weft_status use_ring(job *j);
weft_status use_maps(job *j);
weft_status use_newton(job *j);
weft_status use_fluxes(job *j);
weft_status use_moving_mesh(job *j);
weft_status use_piece(job *j);
weft_status use_statement(job *j);
// It has no fallback, and so is not among the tasks.
weft_status use_nonlinear_problem(job *j);

#endif
