// The kernel cache, and CPUs whose compiler is missing or broken.
#include "base/hash.h"
#include "tests/device/support.h"

#include <dirent.h>
#include <fcntl.h>
#include <float.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static weft_context *open_cpu(const char *cache, const char *jit, const char *compiler) {
  weft_context *context = NULL;
  TAP_MUST(weft_context_create("cpu", &context));
  TAP_MUST(weft_context_set_option(context, "cache_dir", scratch(cache).text));
  TAP_MUST(weft_context_set_option(context, "jit", jit));
  if (compiler) TAP_MUST(weft_context_set_option(context, "compiler", compiler));
  return context;
}

// Whether a new context gets the value right, and logs the words.
static bool works(const char *cache, const char *compiler, int value, const char *words) {
  weft_context *const context = open_cpu(cache, "require", compiler);
  forget_log();
  record_log(context);
  char expression[16];
  (void)snprintf(expression, sizeof expression, "%d", value);
  const bool passed = evaluate(context, "", expression) == value && logged(words);
  weft_release(context);
  return passed;
}

// Counts the files in a directory, and names the last.
static int list_files(const char *directory, weft_path *last) {
  DIR *const listing = opendir(scratch(directory).text);
  if (!listing) return 0;
  int count = 0;
  for (const struct dirent *file = NULL; (file = readdir(listing));) {
    if (file->d_name[0] == '.') continue;
    count++;
    if (last) weft_path_format(last, "%s/%s", scratch(directory).text, file->d_name);
  }
  closedir(listing);
  return count;
}

static struct stat status_of(const char *path) {
  struct stat status = {0};
  stat(path, &status);
  return status;
}

static void test_hash(void) {
  // The examples of FIPS 180.
  const char *const cases[][2] = {{"abc", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"},
                                  {"abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq",
                                   "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1"}};
  for (int i = 0; i < 2; i++) {
    weft_hash hash = weft_hash_start();
    weft_hash_bytes(&hash, cases[i][0], strlen(cases[i][0]));
    const weft_digest digest = weft_hash_finish(&hash);
    tap_ok(strcmp(digest.hex, cases[i][1]) == 0, "SHA-256 of %zu bytes", strlen(cases[i][0]));
  }
}

static void test_hits(void) {
  tap_ok(works("new/cache", NULL, 1, "compiled"), "a first use compiles");
  tap_ok((status_of(scratch("new/cache").text).st_mode & 0777) == 0700, "the cache is made private");
  tap_ok(works("new/cache", "no-such-compiler", 1, "from the cache"), "a second use needs no compiler");
  tap_ok(works("new/cache", NULL, 2, "compiled"), "another source is a miss");

  setenv("WEFT_CPU_TARGET", "baseline", 1);
  weft_context *const lowered = open_cpu("new/cache", "require", NULL);
  unsetenv("WEFT_CPU_TARGET");
  weft_context *const best = open_cpu("new/cache", "require", NULL);
  const char *const prelude = "#ifdef __AVX2__\n#define WIDE 1\n#else\n#define WIDE 0\n#endif";
  const bool is_wide = strcmp(weft_device_get_properties(best->device)->target, "baseline") != 0;
  tap_ok(evaluate(best, prelude, "WIDE") == is_wide && evaluate(lowered, prelude, "WIDE") == 0,
         "each instruction set has its own entry");
  weft_release(lowered);
  weft_release(best);
}

static void test_edited_header(void) {
  for (int value = 1; value <= 2; value++) {
    write_scratch("flagged/n.h", value == 1 ? "#define N 1\n" : "#define N 2\n", 0600);
    weft_context *const context = open_cpu("edits", "require", NULL);
    TAP_MUST(weft_context_set_option(context, "cflags", "-I flagged"));
    tap_near(evaluate(context, "#include <n.h>", "N"), value, 0, "edit %d of a header under -I is a miss", value);
    weft_release(context);
  }
}

static void test_damage(void) {
  weft_path entry = {{0}};
  tap_ok(works("damage", NULL, 1, "compiled") && list_files("damage", &entry) == 1, "a kernel is one file");
  const off_t bytes = status_of(entry.text).st_size, lengths[] = {0, bytes / 4, bytes - 1};
  for (int i = 0; i < 3; i++)
    tap_ok(truncate(entry.text, lengths[i]) == 0 && works("damage", NULL, 1, "damaged"), "truncation %d is a miss", i);

  const int file = open(entry.text, O_WRONLY);
  tap_ok(pwrite(file, "weft", 4, bytes / 2) == 4 && works("damage", NULL, 1, "damaged"), "a corrupt entry is a miss");
  close(file);
  tap_ok(works("damage", NULL, 1, "from the cache"), "and is replaced");

  weft_path other = {{0}};
  tap_ok(works("other", NULL, 2, "compiled") && list_files("other", &other) == 1 &&
             rename(other.text, entry.text) == 0 && works("damage", NULL, 1, "damaged"),
         "an entry under another's name is a miss");
  tap_ok(chmod(entry.text, 0666) == 0 && works("damage", NULL, 1, "other users can write") && logged("compiled"),
         "an entry that others can write is skipped");
}

static void test_permissions(void) {
  tap_ok(works("shared", NULL, 1, "compiled"), "a cache is filled");
  const mode_t open_modes[] = {0770, 01777};
  for (int i = 0; i < 2; i++)
    tap_ok(chmod(scratch("shared").text, open_modes[i]) == 0 && works("shared", NULL, 1, "other users can write") &&
               logged("warning") && logged("compiled"),
           "with mode %o it is skipped, with a warning", (unsigned)open_modes[i]);
  tap_ok(works("shared", NULL, 2, "compiled") && list_files("shared", NULL) == 1, "and nothing is stored in it");

  tap_ok(chmod(scratch("shared").text, 0500) == 0 && works("shared", NULL, 1, "from the cache"),
         "a read-only cache serves");
  if (geteuid() == 0) tap_skip("root can write anywhere", "a failed publish is only a warning");
  else tap_ok(works("shared", NULL, 2, "cannot be written"), "a failed publish is only a warning");
  chmod(scratch("shared").text, 0700);

  write_scratch("file", "", 0600);
  tap_ok(works("file/cache", NULL, 1, "cannot be opened"), "so is a cache that cannot exist");
  setenv("TMPDIR", scratch("file").text, 1);
  tap_ok(works("elsewhere", NULL, 1, "cannot write in"), "a useless TMPDIR is passed over");
  setenv("TMPDIR", scratch("temporary").text, 1);
}

static void test_size_bound(void) {
  char names[3][128];
  for (int i = 0; i < 3; i++) {
    // The last is what a killed process leaves.
    (void)snprintf(names[i], sizeof names[i], "bounded/%064d.kernel%s", i, i == 2 ? ".1.1" : "");
    write_scratch(names[i], "", 0600);
    const struct timespec used[2] = {{.tv_sec = 1000 - i}, {.tv_sec = 1000 - i}};
    if (truncate(scratch(names[i]).text, 600000) != 0 || utimensat(AT_FDCWD, scratch(names[i]).text, used, 0) != 0)
      tap_bail_out(__FILE__, __LINE__, names[i]);
  }
  write_scratch("bounded/thesis.tex", "", 0600);
  setenv("WEFT_CACHE_MB", "1", 1);
  tap_ok(works("bounded", NULL, 1, "compiled") && works("bounded", NULL, 1, "from the cache"),
         "a full cache takes a kernel");
  tap_ok(access(scratch(names[0]).text, F_OK) == 0 && access(scratch("bounded/thesis.tex").text, F_OK) == 0 &&
             list_files("bounded", NULL) == 3,
         "the oldest entries make room, and other files stay");
  setenv("WEFT_CACHE_MB", "0", 1);
  tap_ok(works("unused", NULL, 1, "compiled") && list_files("unused", NULL) == 0, "a size of 0 stores nothing");
  unsetenv("WEFT_CACHE_MB");
}

static void test_no_kernel(const char *name, const char *jit, const char *compiler, const char *words) {
  weft_context *const context = open_cpu("empty", jit, compiler);
  weft_compiled *kernel = NULL;
  forget_log();
  record_log(context);
  tap_ok(compile_value(context, "", "1", true, &kernel) == WEFT_OK && !kernel && logged("fallback") && logged(words),
         "%s: the fallback is taken, and logged", name);
  tap_fails(compile_value(context, "", "1", false, &kernel), WEFT_ERROR_COMPILE, words, "%s: without one, an error",
            name);
  if (compiler) {
    TAP_MUST(weft_context_set_option(context, "jit", "require"));
    tap_fails(compile_value(context, "", "1", true, &kernel), WEFT_ERROR_COMPILE, words, "%s: also under require",
              name);
  }
  weft_release(context);
}

static void test_compilers(void) {
  test_no_kernel("not cached", "cache-only", NULL, "does not hold it");
  test_no_kernel("no compiler", "auto", "no-such-compiler", "\"no-such-compiler\" was not found");
  const char *const broken[][3] = {
      {"failing compiler", "#!/bin/sh\necho licence expired >&2\nexit 3\n", "licence expired"},
      {"idle compiler", "#!/bin/sh\n", "no kernel"},
      {"killed compiler", "#!/bin/sh\nkill -9 $$\n", "signal 9"},
      {"garbling compiler", "#!/bin/sh\nwhile [ \"$1\" != -o ]; do shift; done\necho garbage >\"$2\"\n",
       "cannot load"}};
  for (size_t i = 0; i < sizeof broken / sizeof *broken; i++) {
    write_scratch(broken[i][0], broken[i][1], 0700);
    test_no_kernel(broken[i][0], "auto", scratch(broken[i][0]).text, broken[i][2]);
  }
  tap_ok(list_files("empty", NULL) == 0, "none of them left an entry");

  char wrapper[PATH_MAX];
  const char *const compiler = weft_environment("WEFT_CC");
  (void)snprintf(wrapper, sizeof wrapper, "#!/bin/sh\nexec %s \"$@\" -ffast-math\n", compiler ? compiler : "cc");
  write_scratch("fast cc", wrapper, 0700);
  const volatile double smallest_normal = DBL_MIN;
  tap_ok(works("wrapped", scratch("fast cc").text, 1, "compiled") && smallest_normal / 4 > 0,
         "a wrapper's fast-math does not reach the program");

  (void)signal(SIGCHLD, SIG_IGN);
  tap_ok(works("reaped", NULL, 1, "compiled"), "a program may ignore SIGCHLD");
  (void)signal(SIGCHLD, SIG_DFL);
}

static void *race(void *cache) {
  weft_context *const context = open_cpu(cache, "require", NULL);
  const bool passed = evaluate(context, "", "7") == 7;
  weft_release(context);
  return passed ? cache : NULL;
}

static void test_races(void) {
  enum { PROCESSES = 16, THREADS = 4 };
  int passed = 0;
  for (int i = 0; i < PROCESSES; i++)
    if (fork() == 0) _exit(race("race/processes") ? 0 : 1);
  for (int result = 0; wait(&result) > 0;) passed += result == 0;
  tap_ok(passed == PROCESSES, "%d processes race on an empty cache", PROCESSES);
  tap_ok(list_files("race/processes", NULL) == 1 && works("race/processes", NULL, 7, "from the cache"),
         "and leave one good entry");

  pthread_t threads[THREADS];
  int started = 0;
  while (started < THREADS && pthread_create(&threads[started], NULL, race, "race/threads") == 0) started++;
  passed = 0;
  for (void *result = NULL; started > 0;) passed += pthread_join(threads[--started], &result) == 0 && result;
  tap_ok(passed == THREADS && list_files("race/threads", NULL) == 1, "so do %d threads, each with its context",
         THREADS);
}

// Permissions do not bind root, so root runs these tests as nobody.
static void give_up_root(void) {
  enum { NOBODY = 65534 };
  if (geteuid() == 0 && setuid(NOBODY) == 0) unsetenv("TMPDIR");
}

int main(void) {
  give_up_root();
  write_scratch("temporary/.keep", "", 0600);
  setenv("TMPDIR", scratch("temporary").text, 1);
  if (chdir(scratch("").text) != 0) tap_bail_out(__FILE__, __LINE__, "chdir");

  test_hash();
  test_hits();
  test_edited_header();
  test_damage();
  test_permissions();
  test_size_bound();
  test_compilers();
  test_races();
  tap_ok(list_files("temporary", NULL) == 0, "no temporary file is left");
  return tap_done();
}
