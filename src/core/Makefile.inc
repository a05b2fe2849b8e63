libweft_la_SOURCES += \
  src/core/basis.c \
  src/core/basis.h \
  src/core/builtin.c \
  src/core/builtin.h \
  src/core/form.c \
  src/core/form.h \
  src/core/form_derived.c \
  src/core/function.c \
  src/core/function.h \
  src/core/fused/banks.c src/core/fused/banks.h \
  src/core/fused/cache.c \
  src/core/fused/cache.h \
  src/core/fused/dense.c \
  src/core/fused/dense.h \
  src/core/fused/fallback_4.c \
  src/core/fused/fallback_8.c \
  src/core/fused/fused.h \
  src/core/fused/mapping.c \
  src/core/fused/mapping.h \
  src/core/fused/ordered.c \
  src/core/fused/ordered.h \
  src/core/fused/plan.c \
  src/core/fused/prepare.c \
  src/core/fused/prepared.h \
  src/core/fused/run.c \
  src/core/fused/schedule.c \
  src/core/fused/schedule.h \
  src/core/fused/source.c \
  src/core/fused/tables.c \
  src/core/geometry.c \
  src/core/geometry.h \
  src/core/geometry_fit.c \
  src/core/geometry_fit.h \
  src/core/geometry_tables.c \
  src/core/operator.c \
  src/core/operator.h \
  src/core/operator_apply.c \
  src/core/operator_coo.c \
  src/core/operator_diagonal.c \
  src/core/operator_request.c \
  src/core/point_data.c \
  src/core/point_data.h \
  src/core/offsets.c src/core/offsets.h src/core/restriction.c \
  src/core/restriction.h \
  src/core/standalone.c \
  src/core/upload.c \
  src/core/upload.h

weftdetail_HEADERS += include/weft/detail/view.h

# The lanes headers serve the library's own kernels only, and are not installed.
kernel_sources += \
  include/weft/detail/view.h \
  include/weft/detail/lanes.h include/weft/detail/lanes_cpu.h include/weft/detail/lanes_cuda.h \
  include/weft/detail/zeroing.h \
  include/weft/detail/reciprocal.h kernels/cells.h kernels/multilinear.h \
  kernels/builtin.h kernels/contract.h kernels/dense.h kernels/field.h kernels/fused.h kernels/metric.h \
  kernels/ordered_sum.h kernels/plan.h kernels/point.h kernels/prefetch.h kernels/restriction.h kernels/tensor.h \
  include/weft/detail/tiles.h kernels/streamed.h
