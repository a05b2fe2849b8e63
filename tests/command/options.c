// The option parser on a table longer than any command's.
#include "cli/options.h"
#include "tests/tap.h"

#include <stdio.h>

const program this_program = {.name = "options"};

int main(void) {
  enum { OPTIONS = 100 };
  char names[OPTIONS][16];
  int values[OPTIONS] = {0};
  option table[OPTIONS];
  for (int i = 0; i < OPTIONS; i++) {
    (void)snprintf(names[i], sizeof names[i], "o%d", i);
    table[i] = (option){names[i], "N", "", .integer = &values[i], .high = 1e6};
  }
  char *words[] = {"--o27", "1e4", "--o99=2.5e1", "--json"};
  common_options common = {0};
  const syntax command = {"test", "", "", .options = table, .option_count = OPTIONS};
  tap_succeeds(parse_options(&command, COUNT(words), words, &common), "every option of a long table is known");
  tap_ok(values[27] == 10000 && values[99] == 25 && common.json, "and gets its value");
  return tap_done();
}
