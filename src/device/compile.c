// Finds a kernel in memory, then in the cache, then by compiling it.
#include "base/error.h"
#include "device/backend.h"
#include "device/cache.h"
#include "device/cpu/cpu.h"
#include "device/includes.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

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
static weft_status make_key(const weft_device *device, const weft_build *build, weft_digest *key, bool *is_complete) {
  pthread_once(&embedded_once, hash_embedded_files);
  weft_hash hash = weft_hash_start();
  const char *const parts[] = {embedded_digest.hex,  device->platform,
                               build->target_flags,  device->options.number[WEFT_OPTION_DEBUG] ? "debug" : "",
                               user_flags(device),   strstr(user_flags(device), "native") ? device->description : "",
                               build->program->entry};
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) weft_hash_string(&hash, parts[i]);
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

static long milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1000 * now.tv_sec + now.tv_nsec / 1000000;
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

static void log_compilation(const weft_device *device, const weft_build *build, long start) {
  weft_device_log(device, WEFT_LOG_INFO, "compiled %s for %s in %ld ms", build->program->label, device->target,
                  milliseconds() - start);
}

static weft_status build_and_load(weft_device *device, const weft_build *build, weft_compiled *kernel) {
  const long start = milliseconds();
  weft_text object = {0};
  weft_status status = device->backend->build(device, build, &object);
  if (status == WEFT_OK) status = device->backend->load(device, build->program, &object, kernel);
  if (status == WEFT_OK) {
    log_compilation(device, build, start);
    if (!store(device, build, &kernel->key, &object)) kernel->key = (weft_digest){{0}};
  }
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

  const long start = milliseconds();
  weft_text object = {0};
  const weft_status status = device->backend->build(device, build, &object);
  const bool kept = status == WEFT_OK && store(device, build, &key, &object) && is_cached(device, &key);
  weft_text_clear(&object);
  WEFT_TRY(status);
  log_compilation(device, build, start);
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

static weft_status obtain(weft_device *device, weft_build *build, weft_compiled **compiled) {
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
  if (!is_complete || !load_cached(device, build->program, kernel))
    status = jit_mode(device) != WEFT_JIT_CACHE_ONLY
                 ? build_and_load(device, build, kernel)
                 : WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "jit is cache-only, and the cache %s does not hold it",
                             device->options.text[WEFT_OPTION_CACHE_DIR]);
  if (status != WEFT_OK) {
    free(kernel);
    return status;
  }
  kernel->next = device->kernels;
  *compiled = device->kernels = kernel;
  return WEFT_OK;
}

weft_status weft_device_compile(weft_device *device, const weft_program *program, bool has_fallback,
                                weft_compiled **compiled) {
  *compiled = NULL;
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

  weft_build build = {.program = program, .headers = weft_embedded_files, .target_flags = device->flags};
  const weft_status status = obtain(device, &build, compiled);
  weft_words_clear(&build.flags);
  if (status == WEFT_OK) {
    (*compiled)->users++;
    (*compiled)->is_idle = false;
    return WEFT_OK;
  }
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
