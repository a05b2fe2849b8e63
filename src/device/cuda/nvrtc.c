// Compiles to machine code for one architecture, which any driver of NVRTC's major version can load.
#include "device/cuda/module.h"

#include "base/error.h"

#include <dlfcn.h>
#include <limits.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// NVRTC opens this library by name, and would not find it in a toolkit that only the module's run path leads to.
static void load_builtins(int major, int minor) {
  Dl_info nvrtc;
  const char *const slash = dladdr(nvrtcGetErrorString(NVRTC_SUCCESS), &nvrtc) ? strrchr(nvrtc.dli_fname, '/') : NULL;
  if (!slash) return;
  char path[PATH_MAX];
  (void)snprintf(path, sizeof path, "%.*s/libnvrtc-builtins.so.%d.%d", (int)(slash - nvrtc.dli_fname), nvrtc.dli_fname,
                 major, minor);
  (void)dlopen(path, RTLD_LAZY | RTLD_LOCAL);
}

int weft_nvrtc_version(void) {
  int major = 0, minor = 0;
  return nvrtcVersion(&major, &minor) == NVRTC_SUCCESS ? 1000 * major + 10 * minor : 0;
}

weft_status weft_nvrtc_open(weft_device *device, int architecture) {
  enum { MOST_ARCHITECTURES = 256 };
  int major = 0, minor = 0, count = 0, known[MOST_ARCHITECTURES] = {0};
  if (nvrtcVersion(&major, &minor) != NVRTC_SUCCESS || nvrtcGetNumSupportedArchs(&count) != NVRTC_SUCCESS ||
      count < 1 || count > MOST_ARCHITECTURES || nvrtcGetSupportedArchs(known) != NVRTC_SUCCESS)
    return WEFT_CUDA_FAIL(device, WEFT_ERROR_DEVICE, "NVRTC does not say what it can compile for");
  int chosen = 0;
  WEFT_TRY(weft_choose_architecture(device->set_error, architecture, weft_nvrtc_version(), count, known, &chosen));
  load_builtins(major, minor);
  (void)snprintf(device->target, sizeof device->target, "sm_%d", architecture);
  (void)snprintf(device->flags, sizeof device->flags,
                 "--gpu-architecture=sm_%d --std=c++17 -default-device -Drestrict=__restrict__", chosen);
  (void)snprintf(device->platform, sizeof device->platform, "NVRTC %d.%d", major, minor);
  if (chosen == architecture) (void)snprintf(device->toolchain, sizeof device->toolchain, "%s", device->platform);
  else (void)snprintf(device->toolchain, sizeof device->toolchain, "NVRTC %d.%d for sm_%d", major, minor, chosen);
  return WEFT_OK;
}

static nvrtcResult create_program(const weft_build *build, nvrtcProgram *program) {
  static const char stand_ins[] = "src/device/cuda/standard/";
  int count = 0;
  while (build->headers[count].name) count++;
  const char **const names = calloc(2 * (size_t)count + 1, sizeof *names);
  if (!names) return NVRTC_ERROR_OUT_OF_MEMORY;
  const char **const texts = names + count;
  for (int i = 0; i < count; i++) {
    names[i] = build->headers[i].name;
    if (strncmp(names[i], stand_ins, strlen(stand_ins)) == 0) names[i] += strlen(stand_ins);
    texts[i] = build->headers[i].text;
  }
  // Headers are sought beside the source. A bare name would put it in the working directory, which the key ignores.
  const nvrtcResult result =
      nvrtcCreateProgram(program, build->program->source, "<weft>/kernel.cu", count, texts, names);
  free(names);
  return result;
}

static char *read_log(nvrtcProgram program) {
  size_t bytes = 0;
  char *const log = program && nvrtcGetProgramLogSize(program, &bytes) == NVRTC_SUCCESS ? calloc(bytes + 1, 1) : NULL;
  if (log) nvrtcGetProgramLog(program, log);
  return log;
}

static nvrtcResult read_cubin(nvrtcProgram program, weft_text *object) {
  size_t bytes = 0;
  const nvrtcResult result = nvrtcGetCUBINSize(program, &bytes);
  if (result != NVRTC_SUCCESS) return result;
  // A user's flag asked for something other than machine code.
  if (bytes == 0) return NVRTC_ERROR_INVALID_OPTION;
  *object = (weft_text){.data = malloc(bytes), .length = bytes, .capacity = bytes};
  return object->data ? nvrtcGetCUBIN(program, object->data) : NVRTC_ERROR_OUT_OF_MEMORY;
}

weft_status weft_nvrtc_build(weft_device *device, const weft_build *build, weft_text *object) {
  nvrtcProgram program = NULL;
  nvrtcResult result = create_program(build, &program);
  if (result == NVRTC_SUCCESS)
    result = nvrtcCompileProgram(program, build->flags.count, (const char *const *)build->flags.word);
  if (result == NVRTC_SUCCESS) result = read_cubin(program, object);

  char *const log = read_log(program);
  if (result != NVRTC_SUCCESS)
    device->set_error("%s (%s, %s; %s):\n%s", nvrtcGetErrorString(result), device->description, device->target,
                      device->toolchain, log ? log : "");
  else if (log && *log) device->log(device, WEFT_LOG_INFO, "NVRTC on %s:\n%s", build->program->label, log);
  free(log);
  if (program) nvrtcDestroyProgram(&program);
  if (result == NVRTC_SUCCESS) return WEFT_OK;
  return result == NVRTC_ERROR_OUT_OF_MEMORY ? WEFT_ERROR_MEMORY : WEFT_ERROR_COMPILE;
}
