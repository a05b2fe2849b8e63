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
  int number; // keeps apart the files of jobs that run at once
  void *held[64];
  int holding, right, wrong;
} job;

typedef struct {
  const char *name;
  weft_status (*run)(job *j);
} task;

enum { TASKS = 11 };
extern const task tasks[TASKS];

// Writes the files that tasks read.
void prepare_tasks(void);
// Runs a task, and releases what it made. A success with a wrong answer comes back as WEFT_ERROR_FUNCTION.
weft_status run_task(const task *t, weft_context *context, int number);
// The same in a new context, with a list of keys and values that ends in NULL.
weft_status run_task_on(const task *t, const char *device, const char *const *options, int number);

// ---- For tasks ----

// Makes a handle, which lasts until the job ends.
#define MAKE(j, handle, call)                                                                                          \
  do {                                                                                                                 \
    WEFT_TRY(call);                                                                                                    \
    (j)->held[(j)->holding++] = (handle);                                                                              \
  } while (0)

void expect(job *j, double got, double expected);
double sum_of(const double *values, int64_t count);

weft_status use_core_objects(job *j);
weft_status use_forms(job *j);
weft_status use_own_kernel(job *j);
weft_status use_gmsh_22(job *j);
weft_status use_gmsh_41(job *j);
weft_status use_mfem(job *j);
weft_status use_vector_spaces(job *j);
weft_status use_faces(job *j);
weft_status use_multigrid(job *j);
weft_status use_elasticity(job *j);
weft_status use_problem(job *j);

#endif
