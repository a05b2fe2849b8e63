// Builds a kernel: in which language, and how a user's function gets vectorised.
#include "device/cpu/cpu.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

// However long a user's function is, its branches on parameters must leave the loop over points.
#define MOVE_BRANCHES_OUT "--param max-unswitch-insns=4000"

// Follows the object, where loaders ignore it, so that the cache keeps it too.
static const char scalar_mark[] = "weft: its function is scalar";

bool weft_cpu_is_scalar(const weft_text *object) {
  const size_t length = sizeof scalar_mark - 1;
  return object->length > length && memcmp(object->data + object->length - length, scalar_mark, length) == 0;
}

// Tells a fault in the source from a compiler that builds nothing at all in that language.
static weft_status check_compiler(weft_device *device, weft_compilation job) {
  weft_text object = {0};
  job.source = "#include <math.h>\n#include <stdint.h>\nextern int64_t weft_probe;\n", job.object = &object;
  const weft_status status = weft_cpu_compile(device, &job);
  weft_text_clear(&object);
  if (status != WEFT_ERROR_COMPILE) return status;
  if (job.as_cxx)
    return WEFT_FAIL(WEFT_ERROR_COMPILE, "there is no C++ compiler: install g++, or name clang in WEFT_CC: %s",
                     weft_last_error());
  weft_set_error("the C compiler does not work: %s", weft_last_error());
  return weft_string_copy(weft_last_error(), &device->compiler_fault) == WEFT_OK ? WEFT_ERROR_UNSUPPORTED
                                                                                 : WEFT_ERROR_MEMORY;
}

static weft_status compile_or_blame(weft_device *device, const weft_compilation *job) {
  weft_status status = weft_cpu_compile(device, job);
  if (status != WEFT_ERROR_COMPILE) return status;
  char *message = NULL;
  WEFT_TRY(weft_string_copy(weft_last_error(), &message));
  status = check_compiler(device, *job);
  if (status == WEFT_OK) status = WEFT_FAIL(WEFT_ERROR_COMPILE, "%s", message);
  free(message);
  return status;
}

// A function does not say its language. Leaves in the job the one that compiled.
static weft_status compile_in_either(weft_device *device, weft_compilation *job) {
  weft_status status = compile_or_blame(device, job);
  if (status != WEFT_ERROR_COMPILE || job->as_cxx || !job->build->program->has_function) return status;
  char *as_c = NULL;
  WEFT_TRY(weft_string_copy(weft_last_error(), &as_c));
  job->as_cxx = true;
  status = compile_or_blame(device, job);
  if (status == WEFT_ERROR_COMPILE) weft_set_error("as C, %s\nas C++, %s", as_c, weft_last_error());
  free(as_c);
  return status;
}

// Whether the compiler says this of the loop in kernels/fused/call.h, or with `or_users` of one outside our files.
static bool says(const weft_text *log, const char *words, bool or_users) {
  static const char call[] = "kernels/fused/call.h:";
  for (const char *at = log->data; at && (at = strstr(at, words)); at++) {
    const char *line = at;
    while (line > log->data && line[-1] != '\n') line--;
    if (weft_starts_with(line, call) ||
        (or_users && !weft_starts_with(line, "kernels/") && !weft_starts_with(line, "weft/")))
      return true;
  }
  return false;
}

// A function that branches on its parameters around its loop, or has long inner loops, needs a second and slower
// compilation. Only gcc says whether that helped.
static weft_status vectorise(weft_device *device, weft_compilation *job) {
  if (!says(job->log, "couldn't vectorize loop", false) && !says(job->log, "loop not vectorized", false))
    return WEFT_OK;
  job->flags = MOVE_BRANCHES_OUT " -DWEFT_WHOLE_BATCH --param max-completely-peeled-insns=4000";
  weft_text_clear(job->object);
  WEFT_TRY(weft_cpu_compile(device, job));
  if (!says(job->log, "loop vectorized", true)) weft_text_append(job->object, "%s", scalar_mark);
  return weft_text_status(job->object);
}

weft_status weft_cpu_build(weft_device *device, const weft_build *build, weft_text *object) {
  if (device->compiler_fault) return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "%s", device->compiler_fault);
  const weft_program *const program = build->program;
  weft_text log = {0};
  weft_compilation job = {.build = build,
                          .source = program->source,
                          .flags = program->wants_simd ? MOVE_BRANCHES_OUT : "",
                          .as_cxx = program->is_cxx,
                          .reports_loops = program->wants_simd,
                          .object = object,
                          .log = &log};
  weft_status status = compile_in_either(device, &job);
  if (status == WEFT_OK && program->wants_simd) status = vectorise(device, &job);
  weft_text_clear(&log);
  return status;
}
