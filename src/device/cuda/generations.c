#include "device/cuda/generations.h"

static int major_of(int version) { return version / 1000; }

static int minor_of(int version) { return version % 1000 / 10; }

// A driver loads the machine code of any toolkit up to its own major version.
weft_status weft_check_driver(weft_error_function set_error, int driver, int nvrtc) {
  if (driver < WEFT_OLDEST_CUDA)
    set_error("the NVIDIA driver is for CUDA %d.%d, and Weft needs one for %d.%d or later", major_of(driver),
              minor_of(driver), major_of(WEFT_OLDEST_CUDA), minor_of(WEFT_OLDEST_CUDA));
  else if (major_of(driver) < major_of(nvrtc))
    set_error("the NVIDIA driver is for CUDA %d.%d, and cannot load the code of NVRTC %d.%d: update the driver, or "
              "use the NVRTC of a CUDA %d toolkit, through WEFT_NVRTC%s",
              major_of(driver), minor_of(driver), major_of(nvrtc), minor_of(nvrtc), major_of(driver),
              major_of(driver) == 12 ? " or weft-fem[cuda12]" : "");
  else return WEFT_OK;
  return WEFT_ERROR_DEVICE;
}

// Machine code also runs on later minor versions of its architecture. The first of a family stands in, since some of
// the others are embedded GPUs, whose code serves them alone.
weft_status weft_choose_architecture(weft_error_function set_error, int gpu, int nvrtc, int count, const int *known,
                                     int *chosen) {
  *chosen = 0;
  for (int i = 0; i < count; i++)
    if (known[i] == gpu || known[i] == gpu / 10 * 10) *chosen = known[i];
  if (*chosen == 0 && gpu >= WEFT_OLDEST_ARCHITECTURE)
    set_error(
        "NVRTC %d.%d does not know sm_%d; it has sm_%d to sm_%d, so name the NVRTC of %s CUDA toolkit in WEFT_NVRTC",
        major_of(nvrtc), minor_of(nvrtc), gpu, known[0], known[count - 1], gpu < known[0] ? "an older" : "a newer");
  else if (gpu < WEFT_OLDEST_ARCHITECTURE)
    set_error("Weft does not know sm_%d: the oldest GPU that it runs on is sm_%d (Pascal)", gpu,
              WEFT_OLDEST_ARCHITECTURE);
  else return WEFT_OK;
  return WEFT_ERROR_DEVICE;
}

void weft_assume_limits(int architecture, weft_device_properties *properties) {
  // Each row holds up to the next.
  static const struct {
    int first, shared_kilobytes, threads, blocks;
  } rows[] = {{60, 48, 2048, 32},   {70, 96, 2048, 32},   {75, 64, 1024, 16}, {80, 163, 2048, 32}, {86, 99, 1536, 16},
              {87, 163, 1536, 16},  {88, 99, 1536, 16},   {89, 99, 1536, 24}, {90, 227, 2048, 32}, {101, 227, 1536, 24},
              {102, 227, 2048, 32}, {110, 227, 1536, 24}, {120, 99, 1536, 24}};
  size_t row = 0;
  while (row + 1 < sizeof rows / sizeof *rows && rows[row + 1].first <= architecture) row++;
  properties->shared_bytes = 1024 * rows[row].shared_kilobytes;
  properties->resident_threads = rows[row].threads;
  properties->resident_blocks = rows[row].blocks;
  properties->registers = 65536;
}
