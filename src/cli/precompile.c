// `weft precompile`: runs a job once for each target with WEFT_PRECOMPILE set, and the library fills the cache.
#include "options.h"
#include "report.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
  char **words;       // the whole command line, ended by NULL
  bool is_subcommand; // and not a user's program
} job;

static const char *const with_value[] = {"--target", "--cache-dir", "--device", NULL};

static bool is_among(const char *word, const char *const *list) {
  while (*list && strcmp(word, *list) != 0) list++;
  return *list != NULL;
}

// The words before the job are options of precompile itself.
static int find_job(int count, char **words) {
  static const char *const starts[] = {"--", "solve", "apply", NULL};
  int i = 0;
  while (i < count && !is_among(words[i], starts)) i += 1 + is_among(words[i], with_value);
  return i < count ? i : count;
}

// How many words the option `name` takes up at the start of `words`; 0 if it does not stand there.
static int words_of(const char *name, int count, char **words) {
  const size_t length = strlen(name);
  if (strncmp(words[0], name, length) != 0) return 0;
  return words[0][length] == '=' ? 1 : !words[0][length] && count > 1 ? 2 : 0;
}

static int words_of_own_option(int count, char **words) {
  static const char *const flags[] = {"--json", "--help", "-h", NULL};
  for (const char *const *name = with_value; *name; name++)
    if (words_of(*name, count, words)) return words_of(*name, count, words);
  return is_among(words[0], flags);
}

// Options of precompile may also follow a subcommand, whose device is then one that a target overrides. This moves them
// ahead of the job, and gives its new place.
static int gather_own_options(int start, int count, char **words) {
  if (start == count || !strcmp(words[start], "--")) return start;
  for (int i = start; i < count;) {
    const int taken = words_of_own_option(count - i, words + i);
    for (int k = 0; k < taken; k++, start++, i++) {
      char *const word = words[i];
      memmove((void *)(words + start + 1), (const void *)(words + start), (size_t)(i - start) * sizeof *words);
      words[start] = word;
    }
    i += !taken;
  }
  return start;
}

// A subcommand's output has kernels of its own, but must not replace a real result.
static void copy_subcommand(int count, char **words, const common_options *common, char **next) {
  *next++ = "/proc/self/exe";
  for (int i = 0; i < count;) {
    const int output = words_of("--output", count - i, words + i);
    *next++ = output ? "--output=/dev/null" : words[i];
    i += output ? output : 1;
  }
  if (common->verbose) *next = "--verbose";
}

static weft_status make_job(int count, char **words, const common_options *common, job *out) {
  out->is_subcommand = count > 0 && strcmp(words[0], "--") != 0;
  if (count < 2 && !out->is_subcommand)
    return FAIL(WEFT_ERROR_ARGUMENT, "what to compile is missing: end with 'solve ...', 'apply ...' or '-- PROGRAM'");
  TRY(NEW(out->words, count + 3));
  if (out->is_subcommand) copy_subcommand(count, words, common, out->words);
  else memcpy((void *)out->words, (const void *)(words + 1), (size_t)(count - 1) * sizeof *words);
  return WEFT_OK;
}

// Standard output is kept for the report. A subcommand's results are of no use, and a program's go with its errors.
static int start(const job *work, pid_t *child) {
  posix_spawn_file_actions_t files;
  int error = posix_spawn_file_actions_init(&files);
  if (error) return error;
  error = work->is_subcommand ? posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0)
                              : posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  if (!error) error = posix_spawnp(child, work->words[0], &files, NULL, work->words, environ);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

static weft_status run_job(const job *work) {
  const char *const name = work->words[work->is_subcommand];
  pid_t child = 0;
  int result = 0, error = start(work, &child);
  if (!error && waitpid(child, &result, 0) < 0) error = errno;
  if (error) return FAIL(WEFT_ERROR_FILE, "cannot run %s: %s", name, strerror(error));
  if (result == 0) return WEFT_OK;
  const bool killed = WIFSIGNALED(result);
  const int code = killed ? WTERMSIG(result) : WEXITSTATUS(result);
  return FAIL(work->is_subcommand && !killed && code == 2 ? WEFT_ERROR_ARGUMENT : WEFT_ERROR_COMPILE,
              "%s ended with %s %d, so the cache may lack kernels", name, killed ? "signal" : "status", code);
}

static int64_t count_kernels(const char *cache) {
  DIR *const listing = opendir(cache);
  int64_t count = 0;
  if (!listing) return 0;
  for (const struct dirent *file = NULL; (file = readdir(listing));) {
    const char *const suffix = strrchr(file->d_name, '.');
    count += suffix && !strcmp(suffix, ".kernel");
  }
  closedir(listing);
  return count;
}

static weft_status set_variable(const char *name, const char *value) {
  return setenv(name, value, 1) ? FAIL(WEFT_ERROR_MEMORY, "cannot set %s: %s", name, strerror(errno)) : WEFT_OK;
}

// Sets up the job's environment, and opens a context as the job will.
static weft_status open_target(const char *target, const common_options *common, weft_context **context) {
  static const char *const cpus[] = {"baseline", "avx2", "avx512", NULL};
  if (!strncmp(target, "cuda:sm_", strlen("cuda:sm_"))) target += strlen("cuda:");
  const bool cpu = is_among(target, cpus);
  const bool gpu = !strncmp(target, "sm_", 3) && target[3] && !target[3 + strspn(target + 3, "0123456789")];
  if (!cpu && !gpu && strcmp(target, "native") != 0)
    return FAIL(WEFT_ERROR_ARGUMENT, "--target takes native, baseline, avx2, avx512 or cuda:sm_NN, not '%s'", target);
  TRY(set_variable("WEFT_PRECOMPILE", target));
  const char *const device = cpu ? "cpu" : gpu ? "cuda" : common->device;
  TRY(set_variable("WEFT_DEVICE", device));
  return weft_context_create(device, context);
}

static weft_status precompile(weft_context *context, const job *work, bool json) {
  const char *cache = NULL, *target = NULL;
  TRY(weft_context_get_info(context, "cache_dir", &cache));
  const int64_t before = count_kernels(cache);
  TRY(run_job(work));
  const int64_t after = count_kernels(cache);
  if (after == 0) return FAIL(WEFT_ERROR_COMPILE, "%s put no kernel into %s", work->words[work->is_subcommand], cache);
  report out = report_begin(json ? REPORT_JSON : REPORT_ROW);
  report_text(&out, "cache_dir", cache);
  TRY(weft_context_get_info(context, "target", &target));
  report_text(&out, "target", target);
  report_integer(&out, "added", after - before);
  report_integer(&out, "kernels", after);
  report_end(&out);
  return WEFT_OK;
}

static weft_status precompile_each(const text_list *targets, common_options common, const job *work) {
  char device[64];
  const char *const chosen = common.device ? common.device : getenv("WEFT_DEVICE");
  (void)snprintf(device, sizeof device, "%s", chosen && *chosen ? chosen : "cpu");
  common.device = device;
  for (int i = 0; i < targets->count; i++) {
    weft_context *context = NULL;
    weft_status status = open_target(targets->items[i], &common, &context);
    if (!status) status = precompile(context, work, common.json);
    weft_release(context);
    TRY(status);
  }
  return WEFT_OK;
}

weft_status run_precompile(int count, char **words) {
  common_options common = {0};
  text_list targets = {0};
  const char *cache = NULL;
  const option table[] = {
      {"target", "NAME", "baseline, avx2, avx512, cuda:sm_NN, or native (the default) for --device; may be repeated",
       .texts = &targets},
      {"cache-dir", "DIR", "the cache to fill (default: WEFT_CACHE_DIR, or else your own)", .text = &cache},
  };
  const syntax command = {"precompile", "[OPTION]... {solve ... | apply ... | -- PROGRAM [ARGUMENT]...}",
                          "Runs a solve, or any program that uses Weft, and keeps all its kernels in the cache.\n"
                          "The target need not be this machine. Give the job a small mesh of the real one's kind.",
                          .options = table, .option_count = COUNT(table)};
  const int own = gather_own_options(find_job(count, words), count, words);
  TRY(parse_options(&command, own, words, &common));
  if (common.help) return WEFT_OK;
  if (!targets.count) targets.items[targets.count++] = "native";
  if (cache) TRY(set_variable("WEFT_CACHE_DIR", cache));
  if (common.deterministic) TRY(set_variable("WEFT_DETERMINISTIC", "1"));

  job work = {0};
  weft_status status = make_job(count - own, words + own, &common, &work);
  if (!status) status = precompile_each(&targets, common, &work);
  free((void *)work.words);
  return status;
}
