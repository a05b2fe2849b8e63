forall_details = \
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
