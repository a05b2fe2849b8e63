libweft_la_SOURCES += \
  src/fem/mesh/array.c src/fem/mesh/array.h \
  src/fem/mesh/arrays.c \
  src/fem/mesh/bodies.c src/fem/mesh/bodies.h \
  src/fem/mesh/boxes.c src/fem/mesh/boxes.h \
  src/fem/mesh/build.c \
  src/fem/mesh/cell.c src/fem/mesh/cell.h \
  src/fem/mesh/check.h \
  src/fem/mesh/conformity.c \
  src/fem/mesh/contact.c \
  src/fem/mesh/curve.c src/fem/mesh/curve.h \
  src/fem/mesh/draft.c src/fem/mesh/draft.h \
  src/fem/mesh/field.c \
  src/fem/mesh/foreign.c src/fem/mesh/foreign.h \
  src/fem/mesh/gmsh.c \
  src/fem/mesh/jacobian.c src/fem/mesh/jacobian.h \
  src/fem/mesh/mesh.c src/fem/mesh/mesh.h \
  src/fem/mesh/mfem.c src/fem/mesh/mfem.h \
  src/fem/mesh/mfem_nodes.c \
  src/fem/mesh/node_order.c src/fem/mesh/node_order.h \
  src/fem/mesh/numbering.c src/fem/mesh/numbering.h \
  src/fem/mesh/output.c src/fem/mesh/output.h \
  src/fem/mesh/patch.c src/fem/mesh/patch.h \
  src/fem/mesh/plane.c \
  src/fem/mesh/quality.c \
  src/fem/mesh/read.c \
  src/fem/mesh/refine.c \
  src/fem/mesh/region.c \
  src/fem/mesh/sampler.c src/fem/mesh/sampler.h \
  src/fem/mesh/scanner.c src/fem/mesh/scanner.h \
  src/fem/mesh/space.c src/fem/mesh/space.h \
  src/fem/mesh/table.c src/fem/mesh/table.h \
  src/fem/mesh/transfer.c \
  src/fem/mesh/vtu.c

EXTRA_DIST += examples/meshes/ball-tet2.msh examples/meshes/bend-hex2.msh examples/meshes/plate-quad3.msh
