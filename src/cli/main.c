// The weft command.
#include "command.h"
#include "report.h"

static const subcommand subcommands[] = {
    {"solve", "solve a boundary value problem on a mesh", run_solve},
    {"apply", "evaluate v.Au for one operator on a mesh", run_apply},
    {"bench", "time operators and kernels", run_bench},
    {"precompile", "fill the kernel cache, for machines without a compiler", run_precompile},
    {"info", "describe this installation, or a mesh", run_info},
};

const program this_program = {"weft", "Matrix-free high-order finite elements on CPUs and GPUs.", subcommands,
                              COUNT(subcommands), .takes_foreign_options = false};

int main(int argc, char **argv) {
  const weft_status status = run_subcommand(argc - 1, argv + 1);
  if (status != WEFT_OK) print_diagnostic("error", failure());
  return exit_code(status);
}
