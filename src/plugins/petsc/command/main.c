// The weft-petsc command.
#include "ranks.h"

static const subcommand subcommands[] = {
    {"solve", "solve a Poisson problem on a distributed mesh", run_parallel_solve},
    {"bench", "time the distributed operator", run_parallel_bench},
};

const program this_program = {"weft-petsc",
                              "Weft on several ranks: start it with mpirun. Options with one dash are PETSc's.",
                              subcommands, COUNT(subcommands), .takes_foreign_options = true};

static bool only_prints(int count, char **words) {
  for (int i = 0; i < count; i++)
    if (!strcmp(words[i], "--help") || !strcmp(words[i], "-h")) return true;
  return count > 0 && (!strcmp(words[0], "help") || !strcmp(words[0], "--version"));
}

int main(int argc, char **argv) {
  start_ranks(&argc, &argv);
  const bool idle = this_rank() > 0 && only_prints(argc - 1, argv + 1);
  return end_ranks(idle ? WEFT_OK : run_subcommand(argc - 1, argv + 1));
}
