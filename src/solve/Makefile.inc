libweft_la_SOURCES += \
  src/solve/aggregate.c \
  src/solve/aggregation.c \
  src/solve/auxiliary.c \
  src/solve/cg.c \
  src/solve/chebyshev.c src/solve/chebyshev.h \
  src/solve/cholesky.c \
  src/solve/cholmod.c \
  src/solve/coarse.c src/solve/coarse.h \
  src/solve/entries.c src/solve/entries.h \
  src/solve/gauge.c \
  src/solve/gmres.c \
  src/solve/hiptmair.c src/solve/hiptmair.h \
  src/solve/inverses.h \
  src/solve/krylov.c src/solve/krylov.h \
  src/solve/level.h \
  src/solve/line_modes.c src/solve/line_modes.h \
  src/solve/map.c src/solve/map.h \
  src/solve/map_block.c \
  src/solve/map_composed.c \
  src/solve/map_simple.c \
  src/solve/map_solver.c \
  src/solve/matrix.c src/solve/matrix.h \
  src/solve/matrix_assemble.c \
  src/solve/minres.c \
  src/solve/multigrid.c src/solve/multigrid.h \
  src/solve/newton.c \
  src/solve/point_blocks.c src/solve/point_blocks.h \
  src/solve/prepare.c \
  src/solve/schwarz.c src/solve/schwarz.h \
  src/solve/single.c src/solve/single.h \
  src/solve/softness.c src/solve/softness.h \
  src/solve/smoothing.h \
  src/solve/solve.c \
  src/solve/solver.c src/solve/solver.h \
  src/solve/spectrum.c \
  src/solve/subspaces.c src/solve/subspaces.h \
  src/solve/trial.c \
  src/solve/vector.c src/solve/vector.h \
  src/solve/verdict.c src/solve/verdict.h \
  src/solve/weights.c \
  src/solve/work.c src/solve/work.h

libweft_la_SOURCES += src/solve/inverse_mass.c
