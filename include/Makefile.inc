weftincludedir = $(includedir)/weft
weftdetaildir = $(weftincludedir)/detail

include_HEADERS = include/weft.h
weftinclude_HEADERS = include/weft/fem.h include/weft/forall.h include/weft/mesh.h include/weft/solve.h
weftinclude_HEADERS += include/weft/faces.h include/weft/problem.h

# Users' kernels include these, whether they are compiled ahead of time or by the library.
loop_headers = \
  include/weft/detail/batches.h \
  include/weft/detail/batches_cpu.h \
  include/weft/detail/batches_gpu.h \
  include/weft/detail/entry.h \
  include/weft/detail/loops_cpu.h \
  include/weft/detail/loops_gpu.h \
  include/weft/detail/parameters.h \
  include/weft/detail/run.h \
  include/weft/detail/view.h
weftdetail_HEADERS = $(loop_headers)
kernel_sources += include/weft/forall.h $(loop_headers)

# Pointwise functions include these.
weftinclude_HEADERS += include/weft/function.h include/weft/matrix.h
weftdetail_HEADERS += include/weft/detail/reciprocal.h
kernel_sources += include/weft/function.h include/weft/matrix.h include/weft/detail/reciprocal.h

# Only the host code of WEFT_LAUNCH includes these.
weftdetail_HEADERS += \
  include/weft/detail/arguments.h \
  include/weft/detail/launch.h \
  include/weft/detail/launch_cuda.h \
  include/weft/detail/support.h

# These serve the library's own kernels only, and are not installed.
kernel_sources += \
  include/weft/detail/dual.h \
  include/weft/detail/entries.h \
  include/weft/detail/lanes.h \
  include/weft/detail/lanes_cpu.h \
  include/weft/detail/lanes_cuda.h \
  include/weft/detail/tiles.h \
  include/weft/detail/zeroing.h
