#include "device/cuda/nvrtc_library.h"

#include "device/cuda/generations.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

weft_nvrtc_library weft_nvrtc;

static void *open_newest(const char *directory) {
  static const char *const names[] = {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2", "libnvrtc.so"};
  void *library = NULL;
  for (size_t i = 0; i < sizeof names / sizeof *names && !library; i++) {
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s%s%s", directory, *directory ? "/" : "", names[i]);
    library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  }
  return library;
}

static void *open_library(weft_error_function set_error) {
  const char *const chosen = getenv("WEFT_NVRTC");
  if (chosen && *chosen) {
    void *const library = dlopen(chosen, RTLD_LAZY | RTLD_LOCAL);
    if (!library) set_error("cannot load the NVRTC that WEFT_NVRTC names: %s", dlerror());
    return library;
  }
  void *library = *WEFT_CUDA_LIBDIR ? open_newest(WEFT_CUDA_LIBDIR) : NULL;
  if (!library) library = open_newest("");
  if (!library)
    set_error("NVRTC, which compiles the kernels, was not found: install weft-fem[cuda] with pip, or a CUDA toolkit, "
              "or give the path of libnvrtc in WEFT_NVRTC");
  return library;
}

static bool resolve(void *library, const char *symbol, void *function) {
  void *const address = dlsym(library, symbol);
  memcpy(function, &address, sizeof address);
  return address != NULL;
}

static bool resolve_all(void *library, weft_nvrtc_library *found) {
#define RESOLVE(name) resolve(library, #name, &found->name)
  return RESOLVE(nvrtcGetErrorString) && RESOLVE(nvrtcVersion) && RESOLVE(nvrtcGetNumSupportedArchs) &&
         RESOLVE(nvrtcGetSupportedArchs) && RESOLVE(nvrtcCreateProgram) && RESOLVE(nvrtcCompileProgram) &&
         RESOLVE(nvrtcGetProgramLogSize) && RESOLVE(nvrtcGetProgramLog) && RESOLVE(nvrtcGetCUBINSize) &&
         RESOLVE(nvrtcGetCUBIN) && RESOLVE(nvrtcDestroyProgram);
}

// NVRTC opens this library by name, and would not find it beside itself.
static void load_builtins(const char *nvrtc, int major, int minor) {
  const char *const slash = strrchr(nvrtc, '/');
  if (!slash) return;
  char path[PATH_MAX];
  (void)snprintf(path, sizeof path, "%.*s/libnvrtc-builtins.so.%d.%d", (int)(slash - nvrtc), nvrtc, major, minor);
  (void)dlopen(path, RTLD_LAZY | RTLD_LOCAL);
}

static void load(weft_error_function set_error) {
  void *const library = open_library(set_error);
  struct link_map *file = NULL;
  if (!library) return;
  const char *const path = dlinfo(library, RTLD_DI_LINKMAP, &file) == 0 ? file->l_name : "libnvrtc";
  weft_nvrtc_library found = {0};
  int major = 0, minor = 0;
  if (resolve_all(library, &found) && found.nvrtcVersion(&major, &minor) == NVRTC_SUCCESS)
    found.version = 1000 * major + 10 * minor;
  if (found.version < WEFT_OLDEST_CUDA) {
    set_error("%s is not NVRTC 11.8 or later; WEFT_NVRTC names another", path);
    dlclose(library);
    return;
  }
  load_builtins(path, major, minor);
  weft_nvrtc = found;
}

// A failure is not remembered, since a user of an interpreter may install NVRTC and try again.
weft_status weft_nvrtc_load(weft_error_function set_error) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&lock);
  if (!weft_nvrtc.version) load(set_error);
  const bool is_loaded = weft_nvrtc.version != 0;
  pthread_mutex_unlock(&lock);
  return is_loaded ? WEFT_OK : WEFT_ERROR_DEVICE;
}
