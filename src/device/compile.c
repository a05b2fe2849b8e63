// Finds a kernel in memory, then in the cache, then by compiling it.
#include "base/error.h"
#include "device/backend.h"
#include "device/background.h"
#include "device/cache.h"
#include "device/cpu/cpu.h"
#include "device/includes.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static pthread_once_t embedded_once = PTHREAD_ONCE_INIT;
static weft_digest embedded_digest;

// The embedded headers define how the library calls kernels, so this stands for the kernel ABI too.
static void hash_embedded_files(void) {
  weft_hash hash = weft_hash_start();
  weft_hash_string(&hash, weft_version());
  for (const weft_embedded_file *file = weft_embedded_files; file->name; file++) {
    weft_hash_string(&hash, file->name);
    weft_hash_string(&hash, file->text);
  }
  embedded_digest = weft_hash_finish(&hash);
}

static const char *user_flags(const weft_device *device) {
  return device->options.text[device->properties.is_gpu ? WEFT_OPTION_CUDA_FLAGS : WEFT_OPTION_CFLAGS];
}

static weft_status gather_flags(const weft_device *device, const char *target_flags, weft_words *flags) {
  weft_words_split(flags, target_flags);
  weft_words_add(flags, "-DWEFT_JIT_PASS=1");
  if (device->options.number[WEFT_OPTION_DEBUG]) weft_words_add(flags, "-DWEFT_DEBUG=1");
  weft_words_split_path(flags, "-I", device->options.text[WEFT_OPTION_INCLUDE_PATH]);
  weft_words_split(flags, user_flags(device));
  return weft_words_status(flags);
}

static weft_status gather_source(const weft_device *device, const char *source, const weft_words *flags, weft_text *all,
                                 bool *is_complete) {
  weft_search search = {0};
  if (!device->properties.is_gpu) {
    weft_words command = {0};
    weft_cpu_compiler_command(device, &command);
    weft_search_add_arguments(&search, &command);
    weft_words_clear(&command);
    weft_search_add_environment(&search);
  }
  weft_search_add_arguments(&search, flags);
  const weft_status status = weft_gather_includes(source, &search, all, is_complete);
  weft_search_clear(&search);
  return status;
}

weft_status weft_device_gather(weft_device *device, const char *source, weft_text *all) {
  weft_words flags = {0};
  bool is_complete = false;
  weft_status status = gather_flags(device, device->flags, &flags);
  if (status == WEFT_OK) status = gather_source(device, source, &flags, all, &is_complete);
  weft_words_clear(&flags);
  return status;
}

// The key leaves out the C compiler and the include path, so that it holds on a machine that has no compiler or keeps
// the same headers elsewhere.
static weft_hash start_key(const weft_device *device, const char *target_flags) {
  pthread_once(&embedded_once, hash_embedded_files);
  weft_hash hash = weft_hash_start();
  const char *const parts[] = {embedded_digest.hex, device->platform,
                               target_flags,        device->options.number[WEFT_OPTION_DEBUG] ? "debug" : "",
                               user_flags(device),  strstr(user_flags(device), "native") ? device->description : ""};
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) weft_hash_string(&hash, parts[i]);
  return hash;
}

static weft_status make_key(const weft_device *device, const weft_build *build, weft_digest *key, bool *is_complete) {
  weft_hash hash = start_key(device, build->target_flags);
  weft_hash_string(&hash, build->program->entry);
  weft_text all = {0};
  const weft_status status = gather_source(device, build->program->source, &build->flags, &all, is_complete);
  weft_hash_bytes(&hash, all.data, all.length);
  weft_text_clear(&all);
  *key = weft_hash_finish(&hash);
  return status;
}

static weft_compiled *find_loaded(const weft_device *device, const weft_digest *key) {
  weft_compiled *kernel = device->kernels;
  while (kernel && strcmp(kernel->key.hex, key->hex) != 0) kernel = kernel->next;
  return kernel;
}

static bool load_cached(weft_device *device, const weft_program *program, weft_compiled *kernel) {
  weft_text object = {0};
  bool loaded = false;
  if (weft_cache_read(device, &kernel->key, &object)) {
    loaded = device->backend->load(device, program, &object, kernel) == WEFT_OK;
    if (loaded) weft_device_log(device, WEFT_LOG_INFO, "loaded %s from the cache", program->label);
    else weft_device_log(device, WEFT_LOG_WARNING, "the cached %s is skipped: %s", program->label, weft_last_error());
  }
  weft_text_clear(&object);
  return loaded;
}

// Stores the object under its key, unless a header was edited while the compiler ran.
static bool store(weft_device *device, const weft_build *build, const weft_digest *key, const weft_text *object) {
  weft_digest now;
  bool is_complete = false;
  if (make_key(device, build, &now, &is_complete) != WEFT_OK || !is_complete || strcmp(now.hex, key->hex) != 0)
    return false;
  weft_cache_write(device, key, object);
  return true;
}

static void log_compilation(const weft_device *device, const weft_build *build, long milliseconds) {
  weft_device_log(device, WEFT_LOG_INFO, "compiled %s for %s in %ld ms", build->program->label, device->target,
                  milliseconds);
}

static void log_job(const weft_device *device, const weft_job *job) {
  for (int i = 0; i < job->notes.count; i++) weft_device_log(device, WEFT_LOG_INFO, "%s", job->notes.word[i]);
  weft_device_log(device, WEFT_LOG_INFO, "compiled %s for %s in %ld ms, %s", job->program.label, device->target,
                  job->milliseconds, job->is_apart ? "by weft-nvrtc" : "in the background");
}

// A job that failed is done again, so that this thread has its message and the device learns of a broken compiler.
static weft_status make_object(weft_device *device, const weft_build *build, const weft_digest *key,
                               weft_text *object) {
  weft_job *const job = weft_background_take(device, key);
  const bool is_made = job && job->status == WEFT_OK;
  if (is_made) {
    log_job(device, job);
    *object = job->object;
    job->object = (weft_text){0};
  }
  weft_job_free(job);
  if (is_made) return WEFT_OK;
  const long start = weft_milliseconds();
  WEFT_TRY(device->backend->build(device, build, object));
  log_compilation(device, build, weft_milliseconds() - start);
  return WEFT_OK;
}

void weft_finish_orders(weft_device *device) {
  for (weft_job *job = NULL; (job = weft_background_take(device, NULL)); weft_job_free(job)) {
    if (job->status != WEFT_OK) continue;
    log_job(device, job);
    store(device, &job->build, &job->key, &job->object);
  }
  weft_background_end(device);
}

static weft_status build_and_load(weft_device *device, const weft_build *build, weft_compiled *kernel) {
  weft_text object = {0};
  weft_status status = make_object(device, build, &kernel->key, &object);
  if (status == WEFT_OK) status = device->backend->load(device, build->program, &object, kernel);
  if (status == WEFT_OK && !store(device, build, &kernel->key, &object)) kernel->key = (weft_digest){{0}};
  weft_text_clear(&object);
  return status;
}

static bool is_cached(weft_device *device, const weft_digest *key) {
  weft_text object = {0};
  const bool found = weft_cache_read(device, key, &object);
  weft_text_clear(&object);
  return found;
}

// Puts a kernel into the cache without loading it, so it may be for another machine.
static weft_status fill_cache(weft_device *device, weft_build *build) {
  WEFT_TRY(gather_flags(device, build->target_flags, &build->flags));
  weft_digest key;
  bool is_complete = false;
  WEFT_TRY(make_key(device, build, &key, &is_complete));
  if (!is_complete)
    return WEFT_FAIL(
        WEFT_ERROR_COMPILE,
        "no cache can hold it: a macro or an -iwithprefix flag hides one of its headers, or one is unreadable");
  if (is_cached(device, &key)) return WEFT_OK;

  weft_text object = {0};
  const weft_status status = make_object(device, build, &key, &object);
  const bool kept = status == WEFT_OK && store(device, build, &key, &object) && is_cached(device, &key);
  weft_text_clear(&object);
  WEFT_TRY(status);
  if (kept) return WEFT_OK;
  return WEFT_FAIL(WEFT_ERROR_FILE, "the cache %s does not keep it: it must have room, and be writable by you alone",
                   device->options.text[WEFT_OPTION_CACHE_DIR]);
}

static weft_status precompile(weft_device *device, const weft_program *program) {
  weft_build build = {.program = program,
                      .headers = weft_embedded_files,
                      .target_flags = *device->foreign_flags ? device->foreign_flags : device->flags};
  const weft_status status = fill_cache(device, &build);
  weft_words_clear(&build.flags);
  if (status == WEFT_OK) return WEFT_OK;
  return WEFT_FAIL(status == WEFT_ERROR_UNSUPPORTED ? WEFT_ERROR_COMPILE : status, "cannot precompile %s: %s",
                   program->label, weft_last_error());
}

static int jit_mode(const weft_device *device) {
  return device->precompiles ? WEFT_JIT_REQUIRE : device->options.number[WEFT_OPTION_JIT];
}

static weft_status obtain(weft_device *device, weft_build *build, bool only_finds, weft_compiled **compiled) {
  WEFT_TRY(gather_flags(device, build->target_flags, &build->flags));
  weft_digest key;
  bool is_complete = false;
  WEFT_TRY(make_key(device, build, &key, &is_complete));
  *compiled = is_complete ? find_loaded(device, &key) : NULL;
  if (*compiled) return WEFT_OK;

  weft_compiled *kernel = NULL;
  WEFT_TRY(WEFT_NEW(kernel, 1));
  kernel->key = key;
  weft_status status = WEFT_OK;
  const bool is_found = is_complete && load_cached(device, build->program, kernel);
  if (!is_found && !only_finds)
    status = jit_mode(device) != WEFT_JIT_CACHE_ONLY
                 ? build_and_load(device, build, kernel)
                 : WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "jit is cache-only, and the cache %s does not hold it",
                             device->options.text[WEFT_OPTION_CACHE_DIR]);
  if (status != WEFT_OK || (!is_found && only_finds)) {
    free(kernel);
    return status;
  }
  kernel->next = device->kernels;
  *compiled = device->kernels = kernel;
  return WEFT_OK;
}

static weft_build build_for(const weft_device *device, const weft_program *program) {
  return (weft_build){.program = program, .headers = weft_embedded_files, .target_flags = device->flags};
}

static weft_status begin_use(weft_device *device, const weft_program *program, bool only_finds,
                             weft_compiled **compiled) {
  weft_build build = build_for(device, program);
  *compiled = NULL;
  const weft_status status = obtain(device, &build, only_finds, compiled);
  weft_words_clear(&build.flags);
  if (!*compiled) return status;
  (*compiled)->users++;
  (*compiled)->is_idle = false;
  return WEFT_OK;
}

weft_status weft_device_find(weft_device *device, const weft_program *program, weft_compiled **compiled) {
  return begin_use(device, program, true, compiled);
}

// The two kernels round differently, and the moment of the change depends on the compiler's speed.
bool weft_device_is_lazy(const weft_device *device) {
  return jit_mode(device) == WEFT_JIT_LAZY && !device->properties.is_gpu && !weft_device_is_deterministic(device);
}

bool weft_device_is_sparing(const weft_device *device) {
  return jit_mode(device) == WEFT_JIT_LAZY && !device->properties.is_gpu && weft_device_is_deterministic(device);
}

bool weft_device_precompiles(const weft_device *device) {
  return (device->rehearses_for ? device->rehearses_for : device)->precompiles;
}

weft_status weft_device_order(weft_device *device, const weft_program *program, weft_digest *key) {
  weft_build build = build_for(device, program);
  bool is_complete = false;
  weft_status status = gather_flags(device, build.target_flags, &build.flags);
  if (status == WEFT_OK) status = make_key(device, &build, key, &is_complete);
  if (status == WEFT_OK && is_complete && !device->compiler_fault && !find_loaded(device, key) &&
      !is_cached(device, key))
    status = weft_background_add(device, &build, key);
  weft_words_clear(&build.flags);
  return status;
}

bool weft_device_is_compiling(weft_device *device, const weft_digest *key) {
  return weft_background_has(device, key, true);
}

static weft_digest key_of_job(const weft_device *device, const char *job) {
  weft_hash hash = start_key(device, device->flags);
  weft_hash_string(&hash, device->options.text[WEFT_OPTION_DETERMINISTIC]);
  weft_hash_string(&hash, job);
  return weft_hash_finish(&hash);
}

bool weft_device_needs_rehearsal(weft_device *device, const char *job) {
  const bool compiles = jit_mode(device) != WEFT_JIT_CACHE_ONLY && jit_mode(device) != WEFT_JIT_OFF;
  if (!device->properties.is_gpu || !compiles || weft_device_threads(device) == 1) return false;
  const weft_digest key = key_of_job(device, job);
  return !weft_cache_has_note(device, &key);
}

void weft_device_note_rehearsal(weft_device *device, const char *job) {
  const weft_digest key = key_of_job(device, job);
  weft_cache_add_note(device, &key);
}

// A rehearsal runs nothing, so it goes on with a kernel that has no code.
static weft_status rehearse(weft_device *device, const weft_program *program, weft_compiled **compiled) {
  weft_digest key;
  WEFT_TRY(weft_device_order(device->rehearses_for, program, &key));
  WEFT_TRY(WEFT_NEW(*compiled, 1));
  **compiled = (weft_compiled){.next = device->kernels, .users = 1, .most_threads = INT32_MAX};
  device->kernels = *compiled;
  return WEFT_OK;
}

weft_status weft_device_compile(weft_device *device, const weft_program *program, bool has_fallback,
                                weft_compiled **compiled) {
  *compiled = NULL;
  if (device->rehearses_for) return rehearse(device, program, compiled);
  if (device->precompiles) WEFT_TRY(precompile(device, program));
  // This CPU cannot run that kernel. Only one without a fallback is worth compiling a second time.
  if (*device->foreign_flags && has_fallback) return WEFT_OK;
  const int jit = jit_mode(device);
  const bool may_fall_back = has_fallback && !device->properties.is_gpu && jit != WEFT_JIT_REQUIRE;
  if (jit == WEFT_JIT_OFF) {
    if (may_fall_back) return WEFT_OK;
    return WEFT_FAIL(WEFT_ERROR_COMPILE, "cannot compile %s: jit is off, and %s", program->label,
                     device->properties.is_gpu ? "a GPU runs only compiled kernels" : "it has no fallback");
  }

  const weft_status status = begin_use(device, program, false, compiled);
  if (status == WEFT_OK) return WEFT_OK;
  if (status == WEFT_ERROR_UNSUPPORTED && may_fall_back) {
    weft_device_log(device, WEFT_LOG_WARNING, "%s takes the slower fallback: %s", program->label, weft_last_error());
    return WEFT_OK;
  }
  return WEFT_FAIL(status == WEFT_ERROR_UNSUPPORTED ? WEFT_ERROR_COMPILE : status, "cannot compile %s: %s",
                   program->label, weft_last_error());
}

static void unload(weft_device *device, weft_compiled *kernel) {
  weft_compiled **link = &device->kernels;
  while (*link != kernel) link = &(*link)->next;
  *link = kernel->next;
  device->backend->unload(device, kernel);
  free(kernel);
}

void weft_device_release_kernel(weft_device *device, weft_compiled *kernel) {
  if (kernel && --kernel->users == 0 && !kernel->key.hex[0]) unload(device, kernel);
}

// Sparing each once lets a program go back and forth between two settings.
void weft_unload_idle_kernels(weft_device *device) {
  for (weft_compiled *kernel = device->kernels, *next = NULL; kernel; kernel = next) {
    next = kernel->next;
    if (kernel->is_idle) unload(device, kernel);
    else kernel->is_idle = kernel->users == 0;
  }
}
