kernel_sources += \
  kernels/algebra/cg.h \
  kernels/algebra/chebyshev.h \
  kernels/algebra/entries.h \
  kernels/algebra/gauge.h \
  kernels/algebra/gmres.h \
  kernels/algebra/krylov.h \
  kernels/algebra/minres.h \
  kernels/algebra/point_blocks.h \
  kernels/algebra/schwarz.h \
  kernels/algebra/single.h \
  kernels/algebra/sparse.h \
  kernels/algebra/vector.h \
  kernels/algebra/weights.h \
  $(form_sources) \
  kernels/forms/pairing.h \
  kernels/fused/boxed.h \
  kernels/fused/call.h \
  kernels/fused/contract.h \
  kernels/fused/dense.h \
  kernels/fused/field.h \
  kernels/fused/kernel.h \
  kernels/fused/lines.h \
  kernels/fused/ordered_sum.h \
  kernels/fused/pencil.h \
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
  kernels/geometry/piola.h \
  kernels/geometry/polynomial.h \
  kernels/geometry/quantities.h \
  kernels/convert.h \
  kernels/identity.h \
  kernels/maps.h \
  kernels/physical.h \
  kernels/tangent.h \
  kernels/problem/formula.h \
  kernels/problem/sample.h \
  kernels/recipe.h

# The forms on faces, which src/core/form/face_form.c lists.
kernel_sources += kernels/forms/penalty.h kernels/forms/upwind.h kernels/geometry/side.h
