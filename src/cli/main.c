// The weft command: picks the subcommand, and turns its status into a message and an exit code.
#include "command.h"
#include "report.h"
#include <errno.h>
#include <string.h>

static const struct {
  const char *name, *summary;
  weft_status (*run)(int count, char **words);
} subcommands[] = {
    {"solve", "solve a boundary value problem on a mesh", run_solve},
    {"apply", "evaluate v.Au for one operator on a mesh", run_apply},
    {"bench", "time operators and kernels", run_bench},
    {"precompile", "fill the kernel cache, for machines without a compiler", run_precompile},
    {"info", "describe this installation, or a mesh", run_info},
};

static void print_help(void) {
  printf("Usage: weft COMMAND [OPTION]...\n\nMatrix-free high-order finite elements on CPUs and GPUs.\n\nCommands:\n");
  for (int i = 0; i < COUNT(subcommands); i++) printf("  %-12s%s\n", subcommands[i].name, subcommands[i].summary);
  printf("\n'weft COMMAND --help' lists a command's options, and 'weft --version' prints the version.\n"
         "Exit codes: 0 success, 1 failure, 2 wrong arguments, 3 no convergence.\n");
}

static weft_status run(int count, char **words) {
  if (count < 1) return FAIL(WEFT_ERROR_ARGUMENT, "a command is missing; 'weft --help' lists them");
  for (int i = 0; i < COUNT(subcommands); i++)
    if (!strcmp(words[0], subcommands[i].name)) return subcommands[i].run(count - 1, words + 1);
  if (!strcmp(words[0], "--help") || !strcmp(words[0], "-h") || !strcmp(words[0], "help")) print_help();
  else if (!strcmp(words[0], "--version")) printf("weft %s\n", weft_version());
  else return FAIL(WEFT_ERROR_ARGUMENT, "unknown command '%s'; 'weft --help' lists the commands", words[0]);
  return WEFT_OK;
}

int main(int argc, char **argv) {
  weft_status status = run(argc - 1, argv + 1);
  if ((fflush(stdout) || ferror(stdout)) && status == WEFT_OK)
    status = FAIL(WEFT_ERROR_FILE, "cannot write to standard output: %s", strerror(errno));
  if (status == WEFT_OK) return 0;
  print_diagnostic("error", failure());
  return status == WEFT_ERROR_ARGUMENT ? 2 : status == WEFT_ERROR_CONVERGENCE ? 3 : 1;
}
