// A GPU, shared with the host program: each call pushes the primary context and pops it again.
#include "device/cuda/module.h"

#include "base/error.h"

#include <stdio.h>
#include <string.h>

static const weft_driver_functions *const driver = &weft_driver;

static weft_status check(const weft_device *device, CUresult result, const char *action) {
  if (result == CUDA_SUCCESS) return WEFT_OK;
  return WEFT_CUDA_FAIL(device, result == CUDA_ERROR_OUT_OF_MEMORY ? WEFT_ERROR_MEMORY : WEFT_ERROR_DEVICE,
                        "%s failed on %s: %s (%s; %s; %s)", action, device->name, weft_cuda_error_text(result),
                        weft_cuda_error_name(result), device->description, device->toolchain);
}

static CUresult leave(CUresult result) {
  CUcontext popped = NULL;
  driver->cuCtxPopCurrent(&popped);
  return result;
}

// Evaluates `call` with the device's context current.
#define IN_CONTEXT(device, call)                                                                                       \
  (driver->cuCtxPushCurrent((device)->cuda_context) == CUDA_SUCCESS ? leave(call) : CUDA_ERROR_INVALID_CONTEXT)

static CUdeviceptr address(const void *pointer) { return (CUdeviceptr)(uintptr_t)pointer; }

static CUresult read_properties(weft_device *device, CUdevice gpu, int *architecture) {
  int major = 0, minor = 0;
  const struct {
    CUdevice_attribute name;
    int *value;
  } attributes[] = {{CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major},
                    {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor},
                    {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &device->properties.multiprocessors},
                    {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, &device->properties.resident_threads},
                    {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, &device->properties.resident_blocks},
                    {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, &device->properties.registers},
                    {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &device->properties.shared_bytes}};
  CUresult result = driver->cuDeviceGetName(device->description, sizeof device->description, gpu);
  for (size_t i = 0; i < sizeof attributes / sizeof *attributes && result == CUDA_SUCCESS; i++)
    result = driver->cuDeviceGetAttribute(attributes[i].value, attributes[i].name, gpu);
  *architecture = 10 * major + minor;
  return result;
}

static weft_status open_gpu(weft_device *device, int ordinal) {
  int count = 0, architecture = 0, version = 0;
  WEFT_TRY(weft_cuda_count(device->set_error, &count));
  if (ordinal >= count)
    return WEFT_CUDA_FAIL(device, WEFT_ERROR_DEVICE, "the driver offers only %d GPU%s", count, count > 1 ? "s" : "");
  device->properties.is_gpu = true;
  device->properties.ordinal = ordinal;
  (void)snprintf(device->name, sizeof device->name, "cuda:%d", ordinal);

  CUdevice gpu = 0;
  WEFT_TRY(check(device, driver->cuDriverGetVersion(&version), "reading the driver's version"));
  WEFT_TRY(weft_nvrtc_load(device->set_error));
  WEFT_TRY(weft_check_driver(device->set_error, version, weft_nvrtc.version));
  WEFT_TRY(check(device, driver->cuDeviceGet(&gpu, ordinal), "finding the GPU"));
  WEFT_TRY(check(device, read_properties(device, gpu, &architecture), "reading the GPU's properties"));
  device->can_overlap = architecture >= 90;
  WEFT_TRY(weft_nvrtc_open(device, architecture));
  const size_t used = strlen(device->toolchain);
  (void)snprintf(device->toolchain + used, sizeof device->toolchain - used, ", driver for CUDA %d.%d", version / 1000,
                 version % 1000 / 10);
  CUcontext context = NULL;
  WEFT_TRY(check(device, driver->cuDevicePrimaryCtxRetain(&context, gpu), "opening the primary context"));
  device->cuda_context = context;
  return WEFT_OK;
}

static void close_gpu(weft_device *device) {
  CUdevice gpu = 0;
  if (driver->cuDeviceGet(&gpu, device->properties.ordinal) == CUDA_SUCCESS) driver->cuDevicePrimaryCtxRelease(gpu);
}

static weft_status synchronize(weft_device *device) {
  return check(device, IN_CONTEXT(device, driver->cuStreamSynchronize(device->stream)), "waiting for the stream");
}

// ---- Memory ----

static weft_status allocate(weft_device *device, size_t bytes, void **pointer) {
  CUdeviceptr memory = 0;
  const CUresult result = IN_CONTEXT(device, driver->cuMemAlloc(&memory, bytes));
  size_t unused = 0, total = 0;
  if (result == CUDA_ERROR_OUT_OF_MEMORY && IN_CONTEXT(device, driver->cuMemGetInfo(&unused, &total)) == CUDA_SUCCESS)
    return WEFT_CUDA_FAIL(device, WEFT_ERROR_MEMORY, "out of memory: %zu bytes on %s, which has %zu of %zu free", bytes,
                          device->name, unused, total);
  WEFT_TRY(check(device, result, "allocating"));
  *pointer = (void *)(uintptr_t)memory;
  return WEFT_OK;
}

static void release(weft_device *device, void *pointer) {
  (void)IN_CONTEXT(device, driver->cuMemFree(address(pointer)));
}

static weft_status copy(weft_device *device, void *to, weft_memory to_memory, const void *from, weft_memory from_memory,
                        size_t bytes) {
  CUstream stream = device->stream;
  if (to_memory == from_memory)
    return check(device, IN_CONTEXT(device, driver->cuMemcpyDtoDAsync(address(to), address(from), bytes, stream)),
                 "copying");
  const CUresult result =
      IN_CONTEXT(device, to_memory == WEFT_MEMORY_HOST ? driver->cuMemcpyDtoHAsync(to, address(from), bytes, stream)
                                                       : driver->cuMemcpyHtoDAsync(address(to), from, bytes, stream));
  WEFT_TRY(check(device, result, to_memory == WEFT_MEMORY_HOST ? "copying to the host" : "copying from the host"));
  return synchronize(device);
}

// A failure costs only speed.
static void pin(weft_device *device, void *host, size_t bytes) {
  (void)IN_CONTEXT(device, bytes ? driver->cuMemHostRegister(host, bytes, 0) : driver->cuMemHostUnregister(host));
}

// The driver sets words of 32 bits at most. Strided sets write the two halves of the first entries, and copies, which
// run at the memory's speed, then double what is done.
static CUresult fill_halves(CUdeviceptr start, size_t count, const uint32_t halves[2], CUstream stream) {
  const size_t most_strided = 1 << 15;
  size_t done = count < most_strided ? count : most_strided;
  CUresult result = driver->cuMemsetD2D32Async(start, 8, halves[0], 1, done, stream);
  if (result == CUDA_SUCCESS) result = driver->cuMemsetD2D32Async(start + 4, 8, halves[1], 1, done, stream);
  for (; done < count && result == CUDA_SUCCESS; done *= 2)
    result = driver->cuMemcpyDtoDAsync(start + 8 * done, start, 8 * (2 * done < count ? done : count - done), stream);
  return result;
}

static CUresult fill_words(CUdeviceptr start, size_t count, const void *word, size_t word_bytes, CUstream stream) {
  if (word_bytes == 1) return driver->cuMemsetD8Async(start, *(const unsigned char *)word, count, stream);
  uint32_t halves[2] = {0};
  memcpy(halves, word, word_bytes);
  if (word_bytes == 8 && halves[0] != halves[1]) return fill_halves(start, count, halves, stream);
  return driver->cuMemsetD32Async(start, halves[0], count * word_bytes / 4, stream);
}

static weft_status fill(weft_device *device, void *pointer, size_t count, const void *word, size_t word_bytes) {
  return check(device, IN_CONTEXT(device, fill_words(address(pointer), count, word, word_bytes, device->stream)),
               "filling");
}

static bool can_reach(weft_device *device, const void *pointer) {
  // Both stay 0 for memory that the driver does not know.
  unsigned type = 0;
  CUdeviceptr seen = 0;
  CUpointer_attribute names[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_POINTER};
  void *values[] = {&type, &seen};
  const CUresult result = IN_CONTEXT(device, driver->cuPointerGetAttributes(2, names, values, address(pointer)));
  // A failed driver is for the next call to report.
  if (result != CUDA_SUCCESS || (type != 0 && seen == address(pointer))) return true;
  // Memory that a graph allocates does not exist while the graph is captured.
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  (void)IN_CONTEXT(device, driver->cuStreamIsCapturing(device->stream, &capture));
  return capture != CU_STREAM_CAPTURE_STATUS_NONE;
}

// ---- Kernels ----

static CUresult load_function(const weft_device *device, const weft_program *program, const weft_text *object,
                              weft_compiled *compiled) {
  CUmodule module = NULL;
  CUresult result = driver->cuModuleLoadData(&module, object->data);
  if (result != CUDA_SUCCESS) return result;
  CUfunction function = NULL;
  result = driver->cuModuleGetFunction(&function, module, program->entry);
  int registers = 0, local_bytes = 0;
  const struct {
    CUfunction_attribute name;
    int *value;
  } attributes[] = {{CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &compiled->most_threads},
                    {CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, &compiled->static_shared_bytes},
                    {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, &compiled->granted_shared_bytes},
                    {CU_FUNC_ATTRIBUTE_NUM_REGS, &registers},
                    {CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, &local_bytes}};
  for (size_t i = 0; i < sizeof attributes / sizeof *attributes && result == CUDA_SUCCESS; i++)
    result = driver->cuFuncGetAttribute(attributes[i].value, attributes[i].name, function);
  if (result != CUDA_SUCCESS) {
    driver->cuModuleUnload(module);
    return result;
  }
  compiled->object = module;
  compiled->function = function;
  device->log(device, WEFT_LOG_INFO, "%s uses %d registers and %d bytes of local memory a thread", program->label,
              registers, local_bytes);
  return CUDA_SUCCESS;
}

static weft_status load(weft_device *device, const weft_program *program, const weft_text *object,
                        weft_compiled *compiled) {
  const CUresult result = IN_CONTEXT(device, load_function(device, program, object, compiled));
  if (result == CUDA_ERROR_NOT_FOUND)
    return WEFT_CUDA_FAIL(device, WEFT_ERROR_COMPILE, "it exports no function %s", program->entry);
  return check(device, result, "loading the kernel");
}

static void unload(weft_device *device, weft_compiled *compiled) {
  // The kernel may still run, on a stream that the program has since destroyed.
  (void)IN_CONTEXT(device, driver->cuCtxSynchronize());
  (void)IN_CONTEXT(device, driver->cuModuleUnload(compiled->object));
}

// A kernel gets more than 48 kB only by asking.
static CUresult grant_shared_bytes(weft_compiled *compiled, int bytes) {
  if (bytes <= compiled->granted_shared_bytes) return CUDA_SUCCESS;
  const CUresult result =
      driver->cuFuncSetAttribute(compiled->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes);
  if (result == CUDA_SUCCESS) compiled->granted_shared_bytes = bytes;
  return result;
}

static CUresult launch_function(const weft_device *device, weft_compiled *compiled, const weft_grid *grid,
                                const void *arguments) {
  const CUresult result = grant_shared_bytes(compiled, grid->shared_bytes);
  if (result != CUDA_SUCCESS) return result;
  void *parameters[] = {(void *)arguments};
  CUlaunchAttribute overlap = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                               .value.programmaticStreamSerializationAllowed = 1};
  const CUlaunchConfig launch = {.gridDimX = (unsigned)grid->blocks,
                                 .gridDimY = 1,
                                 .gridDimZ = 1,
                                 .blockDimX = (unsigned)grid->threads[0],
                                 .blockDimY = (unsigned)grid->threads[1],
                                 .blockDimZ = 1,
                                 .sharedMemBytes = (unsigned)grid->shared_bytes,
                                 .hStream = device->stream,
                                 .attrs = &overlap,
                                 .numAttrs = grid->overlaps && device->can_overlap};
  return driver->cuLaunchKernelEx(&launch, compiled->function, parameters, NULL);
}

static weft_status launch(weft_device *device, weft_compiled *compiled, const weft_grid *grid, const void *arguments) {
  return check(device, IN_CONTEXT(device, launch_function(device, compiled, grid, arguments)), "a launch");
}

static weft_status occupancy(weft_device *device, weft_compiled *compiled, int threads, int shared_bytes, int *blocks) {
  CUresult result = IN_CONTEXT(device, grant_shared_bytes(compiled, shared_bytes));
  if (result == CUDA_SUCCESS)
    result = IN_CONTEXT(device, driver->cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, compiled->function, threads,
                                                                                    (size_t)shared_bytes));
  return check(device, result, "finding a kernel's occupancy");
}

const weft_backend weft_gpu_backend = {.open = open_gpu,
                                       .close = close_gpu,
                                       .allocate = allocate,
                                       .free = release,
                                       .build = weft_nvrtc_build,
                                       .load = load,
                                       .unload = unload,
                                       .copy = copy,
                                       .fill = fill,
                                       .pin = pin,
                                       .synchronize = synchronize,
                                       .can_reach = can_reach,
                                       .launch = launch,
                                       .occupancy = occupancy};
