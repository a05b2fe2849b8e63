#include "tests/fault/task.h"

#include <math.h>

const task tasks[TASKS] = {{"the core's objects", use_core_objects},
                           {"one-call operators", use_forms},
                           {"a user's kernel", use_own_kernel},
                           {"from Gmsh 2.2 to VTU", use_gmsh_22},
                           {"from Gmsh 4.1 to VTU", use_gmsh_41},
                           {"from MFEM to VTU", use_mfem},
                           {"vector spaces", use_vector_spaces},
                           {"a multigrid solve", use_multigrid},
                           {"elasticity", use_elasticity},
                           {"a problem", use_problem},
                           {"faces", use_faces}};

void prepare_tasks(void) {
  write_scratch("step.h", "#define STEP 0.5\n", 0600);
  write_scratch("square.mesh",
                "MFEM mesh v1.0\ndimension 2 elements 2\n1 3 0 1 4 3\n2 3 1 2 5 4\nboundary 0\n"
                "vertices 6 2\n0 0\n0.5 0\n1 0\n0 1\n0.5 1\n1 1\n",
                0600);
}

void expect(job *j, double got, double expected) {
  if (fabs(got - expected) < 1e-9) j->right++;
  else j->wrong++;
}

double sum_of(const double *values, int64_t count) {
  double sum = 0;
  for (int64_t i = 0; i < count; i++) sum += values[i];
  return sum;
}

weft_status run_task(const task *t, weft_context *context, int number) {
  job j = {.context = context, .number = number};
  const weft_status status = t->run(&j);
  for (int h = 0; h < j.holding; h++) weft_release(j.held[h]);
  if (j.wrong == 0 && (status != WEFT_OK || j.right > 0)) return status;
  return WEFT_FAIL(WEFT_ERROR_FUNCTION, "%d of %d answers are wrong", j.wrong, j.wrong + j.right);
}

weft_status run_task_on(const task *t, const char *device, const char *const *options, int number) {
  weft_context *context = NULL;
  weft_status status = weft_context_create(device, &context);
  for (; *options && status == WEFT_OK; options += 2) status = weft_context_set_option(context, options[0], options[1]);
  if (status == WEFT_OK) status = run_task(t, context, number);
  weft_release(context);
  return status;
}
