kernel_sources += \
  kernels/algebra/gauge.h \
  kernels/algebra/vector.h \
  $(form_sources) \
  kernels/fused/contract.h \
  kernels/fused/dense.h \
  kernels/fused/field.h \
  kernels/fused/kernel.h \
  kernels/fused/lines.h \
  kernels/fused/ordered_sum.h \
  kernels/fused/plan.h \
  kernels/fused/point.h \
  kernels/fused/prefetch.h \
  kernels/fused/restriction.h \
  kernels/fused/streamed.h \
  kernels/fused/tensor.h \
  kernels/fused/zero.h \
  kernels/geometry/affine.h \
  kernels/geometry/cells.h \
  kernels/geometry/hexahedron.h \
  kernels/geometry/metric.h \
  kernels/geometry/multilinear.h \
  kernels/identity.h \
  kernels/problem/formula.h \
  kernels/problem/sample.h \
  kernels/recipe.h
