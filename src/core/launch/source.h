// The texts that hold users' kernels, and the program that calls one of them.
#ifndef WEFT_CORE_LAUNCH_SOURCE_H
#define WEFT_CORE_LAUNCH_SOURCE_H

#include "base/text.h"
#include "device/device.h"

// A list, with the text that was added last at its head.
typedef struct weft_kernel_text weft_kernel_text;

// Puts the text at the head. One that the list has already costs no allocation.
weft_status weft_kernel_texts_add(weft_kernel_text **texts, weft_device *device, const char *label, const char *source);
void weft_kernel_texts_free(weft_kernel_text *texts);

// Reads every text's headers afresh, and gives the first that defines the kernel.
weft_status weft_kernel_texts_find(weft_kernel_text *texts, weft_device *device, const char *name,
                                   const weft_kernel_text **found);
// As of the latest search, or of the text's first addition.
bool weft_kernel_text_defines(const weft_kernel_text *text, const char *name);

// Compiles the text with an entry that passes the kernel arguments of these kinds. On a CPU the entry takes a
// weft_cpu_run_ and an array of weft_slot_, and on a GPU a weft_gpu_call_.
weft_status weft_kernel_text_compile(const weft_kernel_text *text, weft_device *device, const char *name, int count,
                                     const weft_argument *arguments, weft_compiled **compiled);

#endif
