// For NVRTC, which has no standard headers.
#pragma once

typedef unsigned long size_t;
typedef long ptrdiff_t;

#ifndef NULL
#define NULL 0L
#endif
#ifndef offsetof
#define offsetof(type, member) ((size_t)(&((type *)0)->member))
#endif
