// The texts that hold users' kernels, and the program that calls one of them.
#ifndef WEFT_CORE_LAUNCH_SOURCE_H
#define WEFT_CORE_LAUNCH_SOURCE_H

#include "base/text.h"
#include "device/device.h"

// A list, with the text that was added last at its head.
typedef struct weft_kernel_text weft_kernel_text;

// Puts the text at the head, and says whether that changed the list.
weft_status weft_kernel_texts_add(weft_kernel_text **texts, const char *label, const char *source, bool *changed);
void weft_kernel_texts_free(weft_kernel_text *texts);

// Compiles the first text that defines the kernel, with an entry that passes it arguments of these kinds. On a CPU the
// entry takes a weft_cpu_run_ and an array of weft_slot_, and on a GPU a weft_gpu_call_.
weft_status weft_kernel_texts_compile(const weft_kernel_text *texts, weft_device *device, const char *name, int count,
                                      const weft_argument *arguments, weft_compiled **compiled);

#endif
