// Reads a subcommand's words by a table, which also gives its help.
#ifndef WEFT_CLI_OPTIONS_H
#define WEFT_CLI_OPTIONS_H

#include "command.h"

typedef struct {
  int count, items[MAX_LIST];
} integer_list;

// One of the destinations is set, and gives the option its kind. It keeps its value if the option is absent.
typedef struct {
  const char *name, *value_name, *help;
  bool *flag;
  const char **text;
  text_list *texts; // the option may be repeated
  double *real;
  int *integer;
  integer_list *integers; // written as 1,3,5-8
  double low, high;
  const char *const *choices; // ends with NULL; the integers are then given as these words
  bool required;
} option;

typedef struct {
  const char *name; // NULL in a program without subcommands
  const char *usage, *description;
  const option *options;
  int option_count;
  const char **mesh; // the one word that is no option, if the subcommand takes it
  bool mesh_required;
} syntax;

// The options that several subcommands take.
option order_option(int *order);
option points_option(int *points);
option refine_option(int *refinements);

// With --help this prints the help and sets common->help, and the caller has nothing left to do.
weft_status parse_options(const syntax *command, int count, char **words, common_options *common);

#endif
