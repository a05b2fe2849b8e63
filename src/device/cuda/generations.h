// What Weft knows about generations of GPUs and of CUDA. It needs neither the toolkit nor a GPU. An architecture is 90
// for sm_90, and a version is 11080 for CUDA 11.8.
#ifndef WEFT_DEVICE_CUDA_GENERATIONS_H
#define WEFT_DEVICE_CUDA_GENERATIONS_H

#include "device/backend.h"

// Older GPUs cannot add doubles atomically, and older drivers lack the call that launches kernels.
enum { WEFT_OLDEST_ARCHITECTURE = 60, WEFT_OLDEST_CUDA = 11080 };

// Both fail with WEFT_ERROR_DEVICE and a message.
weft_status weft_check_driver(weft_error_function set_error, int driver, int nvrtc);
// Picks, from the rising list of those that NVRTC knows, the architecture whose code will run on `gpu`.
weft_status weft_choose_architecture(weft_error_function set_error, int gpu, int nvrtc, int count, const int *known,
                                     int *chosen);

// Fills in the limits that a driver would report for a multiprocessor of this architecture.
void weft_assume_limits(int architecture, weft_device_properties *properties);

#endif
