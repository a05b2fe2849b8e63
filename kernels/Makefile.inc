kernel_sources += \
  kernels/builtin.h \
  kernels/cells.h \
  kernels/contract.h \
  kernels/dense.h \
  kernels/field.h \
  kernels/formula.h \
  kernels/fused.h \
  kernels/gauge.h \
  kernels/metric.h \
  kernels/multilinear.h \
  kernels/ordered_sum.h \
  kernels/plan.h \
  kernels/point.h \
  kernels/prefetch.h \
  kernels/restriction.h \
  kernels/sample.h \
  kernels/streamed.h \
  kernels/tensor.h \
  kernels/vector.h
