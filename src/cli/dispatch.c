// Picks the subcommand, and turns its status into an exit code.
#include "command.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static void print_help(const program *self) {
  int width = 0;
  for (int i = 0; i < self->count; i++)
    if ((int)strlen(self->subcommands[i].name) > width) width = (int)strlen(self->subcommands[i].name);
  printf("Usage: %s COMMAND [OPTION]...\n\n%s\n\nCommands:\n", self->name, self->summary);
  for (int i = 0; i < self->count; i++)
    printf("  %-*s  %s\n", width, self->subcommands[i].name, self->subcommands[i].summary);
  printf("\n'%s COMMAND --help' lists a command's options, and '%s --version' prints the version.\n"
         "Exit codes: 0 success, 1 failure, 2 wrong arguments, 3 no convergence.\n",
         self->name, self->name);
}

static weft_status dispatch(const program *self, int count, char **words) {
  if (count < 1) return FAIL(WEFT_ERROR_ARGUMENT, "a command is missing; '%s --help' lists them", self->name);
  for (int i = 0; i < self->count; i++)
    if (!strcmp(words[0], self->subcommands[i].name)) return self->subcommands[i].run(count - 1, words + 1);
  if (!strcmp(words[0], "--help") || !strcmp(words[0], "-h") || !strcmp(words[0], "help")) print_help(self);
  else if (!strcmp(words[0], "--version")) printf("%s %s\n", self->name, weft_version());
  else return FAIL(WEFT_ERROR_ARGUMENT, "unknown command '%s'; '%s --help' lists the commands", words[0], self->name);
  return WEFT_OK;
}

weft_status run_subcommand(int count, char **words) {
  const weft_status status = dispatch(&this_program, count, words);
  if ((fflush(stdout) || ferror(stdout)) && status == WEFT_OK)
    return FAIL(WEFT_ERROR_FILE, "cannot write to standard output: %s", strerror(errno));
  return status;
}

int exit_code(weft_status status) {
  return status == WEFT_OK ? 0 : status == WEFT_ERROR_ARGUMENT ? 2 : status == WEFT_ERROR_CONVERGENCE ? 3 : 1;
}
