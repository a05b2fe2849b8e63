// Compiles to machine code for one architecture, which any driver of NVRTC's major version can load.
#include "device/cuda/module.h"

#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

weft_status weft_nvrtc_open(weft_device *device, int architecture) {
  enum { MOST_ARCHITECTURES = 256 };
  WEFT_TRY(weft_nvrtc_load(device->set_error));
  const int major = weft_nvrtc.version / 1000, minor = weft_nvrtc.version % 1000 / 10;
  int count = 0, known[MOST_ARCHITECTURES] = {0};
  if (weft_nvrtc.nvrtcGetNumSupportedArchs(&count) != NVRTC_SUCCESS || count < 1 || count > MOST_ARCHITECTURES ||
      weft_nvrtc.nvrtcGetSupportedArchs(known) != NVRTC_SUCCESS)
    return WEFT_CUDA_FAIL(device, WEFT_ERROR_DEVICE, "NVRTC does not say what it can compile for");
  int chosen = 0;
  WEFT_TRY(weft_choose_architecture(device->set_error, architecture, weft_nvrtc.version, count, known, &chosen));
  (void)snprintf(device->target, sizeof device->target, "sm_%d", architecture);
  (void)snprintf(device->flags, sizeof device->flags,
                 "--gpu-architecture=sm_%d --std=c++17 -default-device -Drestrict=__restrict__", chosen);
  (void)snprintf(device->platform, sizeof device->platform, "NVRTC %d.%d", major, minor);
  if (chosen == architecture) (void)snprintf(device->toolchain, sizeof device->toolchain, "%s", device->platform);
  else (void)snprintf(device->toolchain, sizeof device->toolchain, "NVRTC %d.%d for sm_%d", major, minor, chosen);
  return WEFT_OK;
}

static int create_program(const weft_build *build, weft_nvrtc_program **program) {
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
  const int result =
      weft_nvrtc.nvrtcCreateProgram(program, build->program->source, "<weft>/kernel.cu", count, texts, names);
  free(names);
  return result;
}

static char *read_log(weft_nvrtc_program *program) {
  size_t bytes = 0;
  char *const log =
      program && weft_nvrtc.nvrtcGetProgramLogSize(program, &bytes) == NVRTC_SUCCESS ? calloc(bytes + 1, 1) : NULL;
  if (log) weft_nvrtc.nvrtcGetProgramLog(program, log);
  return log;
}

static int read_cubin(weft_nvrtc_program *program, weft_text *object) {
  size_t bytes = 0;
  const int result = weft_nvrtc.nvrtcGetCUBINSize(program, &bytes);
  if (result != NVRTC_SUCCESS) return result;
  // A user's flag asked for something other than machine code.
  if (bytes == 0) return NVRTC_ERROR_INVALID_OPTION;
  *object = (weft_text){.data = malloc(bytes), .length = bytes, .capacity = bytes};
  return object->data ? weft_nvrtc.nvrtcGetCUBIN(program, object->data) : NVRTC_ERROR_OUT_OF_MEMORY;
}

weft_status weft_nvrtc_build(weft_device *device, const weft_build *build, weft_text *object) {
  weft_nvrtc_program *program = NULL;
  int result = create_program(build, &program);
  if (result == NVRTC_SUCCESS)
    result = weft_nvrtc.nvrtcCompileProgram(program, build->flags.count, (const char *const *)build->flags.word);
  if (result == NVRTC_SUCCESS) result = read_cubin(program, object);

  char *const log = read_log(program);
  if (result != NVRTC_SUCCESS)
    device->set_error("%s (%s, %s; %s):\n%s", weft_nvrtc.nvrtcGetErrorString(result), device->description,
                      device->target, device->toolchain, log ? log : "");
  else if (log && *log) device->log(device, WEFT_LOG_INFO, "NVRTC on %s:\n%s", build->program->label, log);
  free(log);
  if (program) weft_nvrtc.nvrtcDestroyProgram(&program);
  if (result == NVRTC_SUCCESS) return WEFT_OK;
  return result == NVRTC_ERROR_OUT_OF_MEMORY ? WEFT_ERROR_MEMORY : WEFT_ERROR_COMPILE;
}
