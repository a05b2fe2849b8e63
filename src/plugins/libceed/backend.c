// Registering, opening and closing the back ends.
#include "plugins/libceed/backend.h"

#include "plugins/libceed/assemble.h"
#include "plugins/libceed/source.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char cpu_resource[] = "/cpu/self/weft", gpu_resource[] = "/gpu/cuda/weft";

// Behind all of libCEED's own, so that a plain /cpu/self or /gpu/cuda keeps its meaning.
enum { PRIORITY = 1000 };

static Ceed root_of(Ceed ceed) {
  Ceed root = NULL;
  (void)CeedGetParent(ceed, &root);
  BORROW(Ceed, root);
  return root;
}

backend *backend_of(Ceed ceed) {
  const char *resource = "";
  backend *self = NULL;
  (void)CeedGetResource(root_of(ceed), &resource);
  if (strcmp(resource, cpu_resource) == 0 || strcmp(resource, gpu_resource) == 0)
    (void)CeedGetData(root_of(ceed), (void *)&self);
  return self;
}

void backend_log(const backend *self, const char *format, ...) {
  if (!self->log) return;
  char line[2048];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);
  // One write keeps the lines of several processes apart.
  (void)fprintf(self->log, "weft: %s\n", line);
  (void)fflush(self->log);
}

static void log_context(void *self, weft_log_level level, const char *message) {
  backend_log(self, "%s%s", level == WEFT_LOG_WARNING ? "warning: " : "", message);
}

static int forward_error(Ceed ceed, const char *file, int line, const char *function, int code, const char *format,
                         va_list *arguments) {
  char message[4096];
  (void)vsnprintf(message, sizeof message, format, *arguments);
  return CeedErrorImpl(root_of(ceed), file, line, function, code, "%s", message);
}

// libCEED cannot tell us the delegate's handler to restore. It is the root's, so forwarding comes to the same.
void backend_mute_delegate(const backend *self, bool muted) {
  (void)CeedSetErrorHandler(self->delegate, muted ? CeedErrorReturn : forward_error);
}

static int destroy(Ceed ceed) {
  backend *self = NULL;
  CeedCall(CeedGetData(ceed, (void *)&self));
  weft_release(self->context);
  if (self->log && self->log != stderr) (void)fclose(self->log);
  free(self->include_path);
  free(self);
  return CEED_ERROR_SUCCESS;
}

static int open_log(backend *self) {
  const char *const path = getenv("WEFT_CEED_LOG");
  if (!path || !*path) return CEED_ERROR_SUCCESS;
  self->log = strcmp(path, "-") == 0 ? stderr : fopen(path, "ae");
  CeedCheck(self->log, self->ceed, CEED_ERROR_BACKEND, "Weft: WEFT_CEED_LOG: cannot open %s: %s", path,
            strerror(errno));
  return CEED_ERROR_SUCCESS;
}

// Gives -1 if the resource names no GPU.
static int parse_device(const backend *self, const char *resource, int *device) {
  static const char key[] = ":device_id=";
  const char *const option = strchr(resource, ':');
  *device = -1;
  if (!option) return CEED_ERROR_SUCCESS;
  const char *const digits = self->is_gpu && strncmp(option, key, strlen(key)) == 0 ? option + strlen(key) : "";
  const size_t count = strspn(digits, "0123456789");
  CeedCheck(count > 0 && count < 5 && !digits[count], self->ceed, CEED_ERROR_BACKEND,
            "Weft: cannot use '%s' in %s: the only option is %sN, on a GPU", option, resource, key);
  *device = (int)strtol(digits, NULL, 10);
  return CEED_ERROR_SUCCESS;
}

// The file of the libCEED in use, which need not be the one that we were built with.
static const char *libceed_file(void) {
  Dl_info library = {0};
  return dladdr(CeedMemTypes[0], &library) ? library.dli_fname : "";
}

// Asking libCEED for a back end that it lacks would end the program, so we look for the CUDA runtime that it links.
static void find_cuda(backend *self, int *device) {
  void *const library = dlopen(libceed_file(), RTLD_LAZY | RTLD_NOLOAD);
  int (*get_device)(int *) = NULL;
  *(void **)&get_device = dlsym(library ? library : RTLD_DEFAULT, "cudaGetDevice");
  if (get_device) self->memory = CEED_MEM_DEVICE;
  if (*device < 0 && (!get_device || get_device(device) != 0)) *device = 0;
  if (library) (void)dlclose(library);
}

// A library from PyPI has moved since it was built, and cannot find even its own gallery of QFunctions.
static int find_headers(backend *self) {
  const char *const file = libceed_file(), *const slash = strrchr(file, '/'), *users = NULL;
  char beside[PATH_MAX], header[PATH_MAX + sizeof "ceed/types.h"];
  (void)snprintf(beside, sizeof beside, "%.*s/../include/", slash ? (int)(slash - file) : 0, file);
  (void)snprintf(header, sizeof header, "%sceed/types.h", beside);
  const char *const directory = slash && access(header, R_OK) == 0 ? beside : WEFT_CEED_INCLUDEDIR "/";
  CeedCall(CeedAddJitSourceRoot(self->ceed, directory));
  CALL_WEFT(self, weft_context_get_info(self->context, "include_path", &users));
  char *path = NULL;
  CHECK_MEMORY(self->ceed, asprintf(&path, "%s%s%s", users, *users ? ":" : "", directory) >= 0);
  self->include_path = path;
  return CEED_ERROR_SUCCESS;
}

static bool is_set(const char *variable) {
  const char *const value = getenv(variable);
  return value && *value;
}

static int open_context(backend *self, int device) {
  char name[32] = "cpu";
  const char *deterministic = NULL, *jit = NULL;
  if (self->is_gpu) (void)snprintf(name, sizeof name, "cuda:%d", device);
  CALL_WEFT(self, weft_context_create(name, &self->context));
  CALL_WEFT(self, weft_context_set_log(self->context, log_context, self));
  CALL_WEFT(self, weft_context_get_info(self->context, "deterministic", &deterministic));
  CALL_WEFT(self, weft_context_get_info(self->context, "jit", &jit));
  const bool keeps_bits = strcmp(deterministic, "1") == 0, asks_for_lazy = strcmp(jit, "lazy") == 0;
  self->is_lazy = !self->is_gpu && !keeps_bits && !is_set("WEFT_PRECOMPILE") && (asks_for_lazy || !is_set("WEFT_JIT"));
  self->never_compiles = !self->is_gpu && strcmp(jit, "off") == 0;
  // We decide what is worth compiling. Weft's own estimate knows nothing of libCEED's speed.
  if (asks_for_lazy) CALL_WEFT(self, weft_context_set_option(self->context, "jit", "auto"));
  return CeedSetDeterministic(self->ceed, keeps_bits || !self->is_gpu);
}

static int open_delegate(backend *self, int device) {
  char resource[64] = "/cpu/self";
#if !AFTER_0_12
  // In PyPI's build that would be the AVX back end, which has instructions that only AVX-512 machines know.
  (void)snprintf(resource, sizeof resource, "/cpu/self/opt/blocked");
#endif
  if (self->memory == CEED_MEM_DEVICE) (void)snprintf(resource, sizeof resource, "/gpu/cuda/ref:device_id=%d", device);
  CeedCall(CeedInit(resource, &self->delegate));
  CeedCall(CeedSetDelegate(self->ceed, self->delegate));
  BORROW(Ceed, self->delegate);
  const char *chosen = NULL;
  CeedCall(CeedGetResource(self->delegate, &chosen));
  backend_log(self, "%s delegates to %s%s", self->is_gpu ? gpu_resource : cpu_resource, chosen,
              self->is_gpu && self->memory == CEED_MEM_HOST ? "; this libCEED has no CUDA, so applies copy vectors"
                                                            : "");
#if AFTER_0_12
  return CeedSetOperatorFallbackCeed(self->ceed, self->delegate);
#else
  return CeedSetOperatorFallbackResource(self->ceed, resource);
#endif
}

static int open_backend(const char *resource, Ceed ceed) {
  backend *const self = calloc(1, sizeof *self);
  CHECK_MEMORY(ceed, self);
  *self = (backend){.ceed = ceed, .is_gpu = strncmp(resource, "/g", 2) == 0, .memory = CEED_MEM_HOST};
  (void)CeedSetData(ceed, self);
  CeedCall(CeedSetBackendFunction(ceed, "Ceed", ceed, "Destroy", destroy));
  int device = -1;
  CeedCall(parse_device(self, resource, &device));
  CeedCall(open_log(self));
  if (self->is_gpu) find_cuda(self, &device);
  CeedCall(open_context(self, device));
  CeedCall(find_headers(self));
  CeedCall(source_set_flags(self));
  CeedCall(assemble_add_kernels(self));
  CeedCall(open_delegate(self, device));
#if AFTER_0_12
  CeedCall(CeedSetBackendFunction(ceed, "Ceed", ceed, "OperatorCreateAtPoints", operator_create));
#endif
  return CeedSetBackendFunction(ceed, "Ceed", ceed, "OperatorCreate", operator_create);
}

static pthread_once_t registration = PTHREAD_ONCE_INIT;
static int registration_error;

static void register_backends(void) {
  registration_error = CeedRegister(cpu_resource, open_backend, PRIORITY);
  if (!registration_error) registration_error = CeedRegister(gpu_resource, open_backend, PRIORITY);
}

int weft_ceed_register(void) {
  pthread_once(&registration, register_backends);
  return registration_error;
}

// LD_PRELOAD also loads us into every program that this one starts, so this does no more than fill in a table.
__attribute__((constructor)) static void register_on_load(void) { (void)weft_ceed_register(); }
