libweft_la_SOURCES += \
  src/mesh/array.c src/mesh/array.h \
  src/mesh/arrays.c \
  src/mesh/bodies.c src/mesh/bodies.h \
  src/mesh/boxes.c src/mesh/boxes.h \
  src/mesh/build.c \
  src/mesh/cell.c src/mesh/cell.h \
  src/mesh/check.h \
  src/mesh/collapse.c \
  src/mesh/conformity.c \
  src/mesh/contact.c \
  src/mesh/curve.c src/mesh/curve.h \
  src/mesh/draft.c src/mesh/draft.h \
  src/mesh/formats/foreign.c src/mesh/formats/foreign.h \
  src/mesh/formats/gmsh.c src/mesh/formats/gmsh.h \
  src/mesh/formats/gmsh_entities.c \
  src/mesh/formats/gmsh_periodic.c \
  src/mesh/formats/inflate.c src/mesh/formats/inflate.h \
  src/mesh/formats/mfem.c src/mesh/formats/mfem.h \
  src/mesh/formats/mfem_inline.c \
  src/mesh/formats/mfem_nodes.c \
  src/mesh/formats/mfem_periodic.c \
  src/mesh/formats/mfem_sets.c \
  src/mesh/formats/node_order.c src/mesh/formats/node_order.h \
  src/mesh/formats/read.c src/mesh/formats/read.h \
  src/mesh/formats/scanner.c src/mesh/formats/scanner.h \
  src/mesh/formats/vtk.h \
  src/mesh/formats/vtk_cells.c \
  src/mesh/formats/vtk_legacy.c \
  src/mesh/formats/vtk_lists.c \
  src/mesh/formats/vtk_values.c \
  src/mesh/formats/vtk_xml.c \
  src/mesh/faces.c src/mesh/faces.h \
  src/mesh/images.c \
  src/mesh/jacobian.c src/mesh/jacobian.h \
  src/mesh/mesh.c src/mesh/mesh.h \
  src/mesh/move.c \
  src/mesh/numbering.c src/mesh/numbering.h \
  src/mesh/owners.c \
  src/mesh/patch.c src/mesh/patch.h \
  src/mesh/periodic.c \
  src/mesh/place.c \
  src/mesh/plane.c \
  src/mesh/quality.c \
  src/mesh/refine.c \
  src/mesh/split_parts.c src/mesh/split_parts.h \
  src/mesh/region.c \
  src/mesh/sampler.c src/mesh/sampler.h \
  src/mesh/seams.c src/mesh/seams.h \
  src/mesh/table.c src/mesh/table.h

EXTRA_DIST += examples/meshes/ball-tet2.msh examples/meshes/bend-hex2.msh examples/meshes/plate-quad3.msh
