/* On a GPU the fused kernel starts beside the launch that zeroes its output, and waits for that only when it comes to
 * its sums. Not a public interface. */
#ifndef WEFT_DETAIL_ZEROING_H
#define WEFT_DETAIL_ZEROING_H

#if defined __CUDA_ARCH__ && __CUDA_ARCH__ >= 900
#define WEFT_OVERLAP_(step) asm volatile("griddepcontrol." step ";" ::: "memory")
#else
#define WEFT_OVERLAP_(step) ((void)0)
#endif

#define WEFT_LET_NEXT_LAUNCH_START() WEFT_OVERLAP_("launch_dependents")
#define WEFT_AWAIT_ZEROS() WEFT_OVERLAP_("wait")

#endif
