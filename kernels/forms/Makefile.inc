# The table of forms. A file's name is its form's.
form_sources = \
  kernels/forms/advection.h \
  kernels/forms/convection.h \
  kernels/forms/diffusion.h \
  kernels/forms/divergence.h \
  kernels/forms/elasticity.h \
  kernels/forms/gradient.h \
  kernels/forms/mass.h
