#include "tests/fault/task.h"

#include "mesh/formats/read.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PLANE(type, nx, ny) "MFEM INLINE mesh v1.0\ntype = " #type "\nnx = " #nx "\nny = " #ny "\nsx = 1\nsy = 1\n"
#define SOLID(type, nx) PLANE(type, nx, 1) "nz = 1\nsz = 1\n"

const task tasks[TASKS] = {
    {"the core's objects", use_core_objects, NULL, false},
    {"one-call operators", use_forms, NULL, false},
    {"a user's kernel", use_own_kernel, NULL, false},
    {"a user's fields", use_own_fields, NULL, false},
    {"from Gmsh 2.2 to VTU", use_mesh_file, "plane-v22-binary.msh", false},
    {"from Gmsh 4.1 to VTU", use_mesh_file, "solid-order2-incomplete.msh", false},
    {"from MFEM to VTU", use_mesh_file, "plane-order5.mesh", false},
    {"from periodic Gmsh to VTU", use_mesh_file, "periodic-sector.msh", true},
    {"from periodic MFEM to VTU", use_mesh_file, "periodic-strip.mesh", true},
    {"from legacy VTK to VTU", use_mesh_file, "plane.vtk", true},
    {"from compressed VTU to VTU", use_mesh_file, "solid-zlib.vtu", true},
    {"vector spaces", use_vector_spaces, NULL, false},
    {"a multigrid solve", use_multigrid, NULL, false},
    {"elasticity", use_elasticity, NULL, false},
    {"a problem", use_problem, NULL, false},
    {"faces", use_faces, NULL, false},
    {"fluxes", use_fluxes, PLANE(quad, 2, 1), true},
    {"a known function", use_known_function, NULL, true},
    {"a cell that meets itself", use_ring, "periodic-one.msh", true},
    {"maps", use_maps, NULL, false},
    {"Newton's method", use_newton, NULL, false},
    {"a moving mesh", use_moving_mesh, PLANE(quad, 2, 1), true},
    {"a piece of a problem", use_piece, PLANE(tri, 1, 1), true},
    {"aggregation", use_statement, PLANE(tri, 16, 16) ";coarse=aggregation;dirichlet=x;exact=x", true},
    {"Schwarz smoothing in single precision", use_statement,
     PLANE(quad, 2, 1) ";order=4;smoother=schwarz;cycle-precision=single;dirichlet=x * y;exact=x * y", true},
    {"smoothing by blocks", use_statement,
     PLANE(tri, 2, 2) ";physics=elasticity;order=2;young=1;poisson=0.3;smoother=blocks;dirichlet=y, x;exact=y, x",
     true},
    {"convection on pyramids", use_statement,
     SOLID(pyramid, 1) ";order=2;convection=1, 0, 0;rhs=1;robin=1;neumann=nx + x;exact=x", true},
    {"an indefinite problem", use_statement, PLANE(quad, 2, 2) ";order=2;reaction=-30;rhs=-30 * x;dirichlet=x;exact=x",
     true},
    {"a periodic problem with a mean of 0", use_statement,
     "periodic-strip.mesh;order=2;coarse=iterative;neumann=ny;exact=y - 0.5", true},
    {"Maxwell's equations", use_statement,
     PLANE(quad, 2, 1) ";physics=maxwell;order=2;refine=1;reaction=1;rhs=-y, x;dirichlet=-y, x;exact=-y, x", true},
    {"Maxwell's equations in auxiliary spaces", use_statement,
     SOLID(tet, 2) ";physics=maxwell;coarse=aggregation;reaction=1;rhs=1, 2, 3;exact=1, 2, 3", true},
    {"grad-div in auxiliary spaces", use_statement,
     SOLID(hex, 2) ";physics=grad-div;order=2;coarse=aggregation;reaction=1;rhs=1, 2, 3;exact=1, 2, 3", true}};

bool tasks_persist;
long repeated_calls;

bool is_repeated(weft_status status) {
  if (!tasks_persist || (status != WEFT_ERROR_MEMORY && status != WEFT_ERROR_INTERRUPTED)) return false;
  repeated_calls++;
  return true;
}

weft_status read_sample(const char *name, weft_mesh **mesh) {
  if (strncmp(name, "MFEM", 4) == 0) return weft_mesh_parse(name, strlen(name), 0, mesh);
  const char *const top = getenv("top_srcdir");
  weft_path input;
  weft_path_format(&input, "%s/tests/mesh/data/%s", top ? top : ".", name);
  return weft_mesh_read(input.text, mesh);
}

weft_path output_path(const job *j) {
  weft_path output;
  weft_path_format(&output, "%s %d.vtu", scratch("u").text, j->number);
  return output;
}

weft_status expect_output(job *j, weft_status status) {
  expect(j, unlink(output_path(j).text) == 0, status == WEFT_OK);
  return status;
}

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
  job j = {.context = context, .input = t->input, .number = number};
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
