// However the C compiler is led to a header, editing it must miss the cache.
#include "tests/device/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
  const char *variable, *value, *header, *prelude;
  bool is_never_cached;
} route;

static const char include[] = "#include <n.h>";

// Whether a new context gets the value, and logs the words.
static bool gives(const route *r, int value, const char *words) {
  weft_context *context = NULL;
  TAP_MUST(weft_context_create("cpu", &context));
  TAP_MUST(weft_context_set_option(context, "cache_dir", scratch("cache").text));
  forget_log();
  record_log(context);
  const bool passed = evaluate(context, r->prelude, "N") == value && logged(words);
  weft_release(context);
  return passed;
}

static void test_route(const route *r) {
  static int value;
  const char *const present = getenv(r->variable);
  char *const before = present ? strdup(present) : NULL;
  setenv(r->variable, r->value, 1);
  bool is_fresh = true;
  for (int edit = 0; edit < 2; edit++) {
    char text[64];
    (void)snprintf(text, sizeof text, r->header[0] == '@' ? "-DN=%d\n" : "#define N %d\n", ++value);
    write_scratch(r->header + (r->header[0] == '@'), text, 0600);
    is_fresh &= gives(r, value, "compiled");
  }
  tap_ok(is_fresh, "%s=%s: an edit is seen", r->variable, r->value);
  if (!r->is_never_cached) tap_ok(gives(r, value, "from the cache"), "%s=%s: and cached", r->variable, r->value);
  unlink(scratch(r->header).text);
  if (before) setenv(r->variable, before, 1);
  else unsetenv(r->variable);
  free(before);
}

int main(void) {
  write_scratch("outer flags", "@flags\n", 0600);
  write_scratch("flags", "-I 'a b'\n", 0600);
  if (chdir(scratch("").text) != 0) tap_bail_out(__FILE__, __LINE__, "chdir");
  char command[PATH_MAX];
  (void)snprintf(command, sizeof command, "%s -Ia", weft_environment("WEFT_CC") ? getenv("WEFT_CC") : "cc");
  const route routes[] = {{"CPATH", "nowhere:a", "a/n.h", include, false},
                          {"CPATH", "nowhere:", "n.h", include, false},
                          {"CPATH", "/usr/include:a", "a/n.h", "#include <math.h>\n#include <n.h>", false},
                          {"C_INCLUDE_PATH", "a", "a/n.h", "#include \"n.h\"", false},
                          {"WEFT_CC", command, "a/n.h", include, false},
                          {"WEFT_CFLAGS", "-isystem a", "a/n.h", include, false},
                          {"WEFT_CFLAGS", "--include-directory=a", "a/n.h", include, false},
                          {"WEFT_CFLAGS", "-Wp,-DUNUSED,-I,a", "a/n.h", include, false},
                          {"WEFT_CFLAGS", "-Xpreprocessor -I -Xpreprocessor a", "a/n.h", include, false},
                          {"WEFT_CFLAGS", "--include=a/n.h", "a/n.h", "", false},
                          {"WEFT_CFLAGS", "'@outer flags'", "a b/n.h", include, false},
                          {"WEFT_CFLAGS", "@defines", "@defines", "", false},
                          {"WEFT_CFLAGS", "-iprefix ./ -iwithprefix a", "a/n.h", include, true}};
  for (size_t i = 0; i < sizeof routes / sizeof *routes; i++) test_route(&routes[i]);
  return tap_done();
}
