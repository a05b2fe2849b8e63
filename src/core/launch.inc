libweft_la_SOURCES += src/core/launch.c src/core/launch_source.c src/core/launch_source.h

forall_details = \
  include/weft/detail/entry.h \
  include/weft/detail/loops_cpu.h \
  include/weft/detail/loops_gpu.h \
  include/weft/detail/run.h
forall_launch_details = \
  include/weft/detail/arguments.h \
  include/weft/detail/launch.h \
  include/weft/detail/launch_cuda.h \
  include/weft/detail/support.h

weftinclude_HEADERS += include/weft/forall.h
weftdetail_HEADERS += $(forall_details) $(forall_launch_details)
kernel_sources += include/weft/forall.h $(forall_details)

# For tests and examples that nvcc compiles: for the GPU at hand, if there is one.
nvcc_headers = include/weft.h include/weft/forall.h $(weftdetail_HEADERS)
nvcc_compile = $(AM_V_GEN)$(MKDIR_P) $(@D) && \
  $(NVCC) -arch=$$(nvidia-smi -L >/dev/null 2>&1 && echo native || echo sm_90) -O2 -Xcompiler -Wall,-Wextra \
    -I$(top_srcdir)/include -I$(top_srcdir) $(NVCCFLAGS) -x cu -c -o $@
nvcc_libs = -L$(CUDA_LIBDIR) -lcudart_static -lstdc++ -ldl -lrt -lpthread
