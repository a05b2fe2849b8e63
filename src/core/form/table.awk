# Writes the C table of recipes.h for the files of the forms, which are its arguments.
BEGIN {
  print "#include \"core/form/recipes.h\"\n"
  print "#define WEFT_ROLLED // the compiled copies have their sizes at run time"
  for (i = 1; i < ARGC; i++) print "#include \"" ARGV[i] "\""
  print "\nweft_recipe_for *const weft_recipes[] = {"
  for (i = 1; i < ARGC; i++) {
    form = ARGV[i]
    gsub(/^.*\/|\.h$/, "", form)
    print "  weft_" form "_recipe,"
  }
  print "  0};"
}
