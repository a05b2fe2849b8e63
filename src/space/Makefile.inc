libweft_la_SOURCES += \
  src/space/corners.c \
  src/space/evaluate.c \
  src/space/faces.c src/space/faces.h \
  src/space/locate.c src/space/locate.h src/space/outline.c \
  src/space/field.c \
  src/space/formats/output.c src/space/formats/output.h \
  src/space/formats/vtu.c \
  src/space/nodes.c \
  src/space/piola.c src/space/piola.h \
  src/space/piola_block.c \
  src/space/piola_transfer.c src/space/piola_transfer.h \
  src/space/sides.c \
  src/space/space.c src/space/space.h \
  src/space/transfer.c \
  src/space/unknowns.c src/space/unknowns.h
