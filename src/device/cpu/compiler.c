// Runs the C compiler, with no shell.
#include "device/cpu/cpu.h"

#include "base/error.h"
#include "base/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static bool is_program(const char *path) {
  struct stat file;
  return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

bool weft_find_program(const char *name, weft_path *path) {
  if (strchr(name, '/')) return weft_path_format(path, "%s", name) && is_program(path->text);
  const char *directories = weft_environment("PATH");
  if (!directories) directories = "/usr/bin:/bin";
  while (*(directories += strspn(directories, ":"))) {
    const int length = (int)strcspn(directories, ":");
    if (weft_path_format(path, "%.*s/%s", length, directories, name) && is_program(path->text)) return true;
    directories += length;
  }
  return false;
}

const char *weft_default_compiler(void) {
  static const char *const names[] = {"cc", "gcc", "clang"};
  weft_path path;
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (weft_find_program(names[i], &path)) return names[i];
  return names[0];
}

// The option is a program, whatever characters its path has, or else a command such as "ccache gcc".
void weft_cpu_compiler_command(const weft_device *device, weft_words *command) {
  const char *const compiler = device->options.text[WEFT_OPTION_COMPILER];
  weft_path program;
  if (weft_find_program(compiler, &program)) weft_words_add(command, "%s", compiler);
  else weft_words_split(command, compiler);
}

static weft_status start_command(const weft_device *device, weft_words *command, weft_path *program) {
  const char *const compiler = device->options.text[WEFT_OPTION_COMPILER];
  weft_cpu_compiler_command(device, command);
  WEFT_TRY(weft_words_status(command));
  if (command->count > 0 && weft_find_program(command->word[0], program)) return WEFT_OK;
  return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "the C compiler \"%s\" was not found; WEFT_CC names another", compiler);
}

void weft_cpu_describe_compiler(const weft_device *device, weft_text *description) {
  weft_words command = {0};
  weft_path program;
  if (start_command(device, &command, &program) == WEFT_OK) {
    weft_text_append(description, "%s", program.text);
    for (int i = 1; i < command.count; i++) weft_text_append(description, " %s", command.word[i]);
  } else weft_text_append(description, "none: %s", weft_last_error());
  description->failed |= command.failed;
  weft_words_clear(&command);
}

// Gives 0 or an errno. The child gets none of the program's streams, blocked signals or ignored SIGCHLD.
static int spawn(const char *program, char *const *command, char *const *environment, const char *log, pid_t *child) {
  posix_spawn_file_actions_t files;
  posix_spawnattr_t attributes;
  int error = posix_spawn_file_actions_init(&files);
  if (error) return error;
  error = posix_spawnattr_init(&attributes);
  if (!error) {
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGCHLD);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    error = posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!error) error = posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log, O_WRONLY | O_CREAT, 0600);
    if (!error) error = posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    if (!error) error = posix_spawn(child, program, &files, &attributes, command, environment);
    posix_spawnattr_destroy(&attributes);
  }
  posix_spawn_file_actions_destroy(&files);
  return error;
}

// Leaves the private directory out of the file names, since it will be gone.
static void read_log(const char *directory, const char *path, weft_text *log) {
  weft_text raw = {0};
  weft_path prefix;
  if (weft_read_file(path, &raw) && weft_path_format(&prefix, "%s/", directory))
    for (const char *rest = raw.data, *found = NULL; rest; rest = found ? found + strlen(prefix.text) : NULL) {
      found = strstr(rest, prefix.text);
      weft_text_append_bytes(log, rest, found ? (size_t)(found - rest) : strlen(rest));
    }
  weft_text_clear(&raw);
}

// A program that reaps its own children leaves no result here, and the output must tell. This polls, since a signal
// interrupts the wait of only one thread, and never that of a worker.
static int await_compiler(pid_t child) {
  const struct timespec pause = {.tv_nsec = 2000000};
  int result = 0;
  while (waitpid(child, &result, WNOHANG) == 0) {
    if (weft_held_signal()) kill(child, SIGTERM);
    nanosleep(&pause, NULL);
  }
  return result;
}

static weft_status run(const char *directory, const char *program, const weft_words *command,
                       const weft_words *environment, weft_text *object, weft_text *log) {
  weft_path log_path, object_path;
  weft_path_format(&log_path, "%s/log", directory);
  weft_path_format(&object_path, "%s/kernel.so", directory);
  pid_t child = 0;
  const int error = spawn(program, command->word, environment->word, log_path.text, &child);
  if (error) return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "cannot run %s: %s", program, strerror(error));
  const int result = await_compiler(child);
  if (WIFSIGNALED(result))
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "%s was killed by signal %d", program, WTERMSIG(result));
  weft_text_clear(log);
  read_log(directory, log_path.text, log);
  if (result == 0 && weft_read_file(object_path.text, object) && object->length > 0) return WEFT_OK;
  WEFT_TRY(weft_text_status(object));
  weft_set_error("%s ended with status %d and no kernel%s%s", program, WEXITSTATUS(result), log->length ? ":\n" : "",
                 log->data ? log->data : "");
  const bool is_full = log->data && (strstr(log->data, strerror(ENOSPC)) || strstr(log->data, strerror(EDQUOT)));
  return is_full ? WEFT_ERROR_FILE : WEFT_ERROR_COMPILE;
}

typedef struct {
  const weft_device *device;
  const weft_compilation *compilation;
} build_job;

// clang would refuse the flag that makes gcc report on loops, but it passes over gcc's files of further flags.
static weft_status ask_for_report(const char *directory, weft_words *command) {
  static const char specs[] = "*self_spec:\n+ %<Wno-unused-command-line-argument -fopt-info-vec-optimized-missed\n";
  weft_words_add(command, "-specs=%s/report.specs", directory);
  weft_words_add(command, "-Wno-unused-command-line-argument");
  return weft_workspace_write(directory, "report.specs", specs, strlen(specs));
}

static weft_status compile_in(const char *directory, void *data) {
  const weft_device *const device = ((const build_job *)data)->device;
  const weft_compilation *const job = ((const build_job *)data)->compilation;
  for (const weft_embedded_file *file = job->build->headers; file->name; file++)
    WEFT_TRY(weft_workspace_write(directory, file->name, file->text, strlen(file->text)));
  WEFT_TRY(weft_workspace_write(directory, "kernel.c", job->source, strlen(job->source)));

  weft_words command = {0}, environment = {0};
  weft_path program;
  weft_status status = start_command(device, &command, &program);
  if (status == WEFT_OK && job->reports_loops) status = ask_for_report(directory, &command);
  weft_words_add(&command, "-I%s", directory);
  // Without these features C++ needs no library of its own.
  if (job->as_cxx)
    weft_words_split(&command,
                     "-x c++ -std=gnu++17 -fno-exceptions -fno-rtti -fno-threadsafe-statics -Drestrict=__restrict__");
  else weft_words_add(&command, "-Werror=implicit-function-declaration");
  weft_words_add(&command, "%s/kernel.c", directory);
  weft_words_split(&command, "-x none");
  weft_words_add(&command, "-o");
  weft_words_add(&command, "%s/kernel.so", directory);
  for (int i = 0; i < job->build->flags.count; i++) weft_words_add(&command, "%s", job->build->flags.word[i]);
  weft_words_split(&command, job->flags);
  weft_words_add(&command, "-lm");
  weft_words_add(&environment, "TMPDIR=%s", directory);
  for (char **variable = environ; variable && *variable; variable++)
    if (!weft_starts_with(*variable, "TMPDIR=")) weft_words_add(&environment, "%s", *variable);
  command.failed |= environment.failed;

  if (status == WEFT_OK) status = weft_words_status(&command);
  if (status == WEFT_OK) status = run(directory, program.text, &command, &environment, job->object, job->log);
  weft_words_clear(&command);
  weft_words_clear(&environment);
  return status;
}

weft_status weft_cpu_compile(weft_device *device, const weft_compilation *compilation) {
  return weft_in_workspace(device, compile_in, &(build_job){device, compilation});
}
