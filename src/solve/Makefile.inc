libweft_la_SOURCES += \
  src/solve/cg.c src/solve/cg.h \
  src/solve/flexible.c src/solve/flexible.h \
  src/solve/multigrid.c src/solve/multigrid.h \
  src/solve/solve.c \
  src/solve/solver.c src/solve/solver.h \
  src/solve/vector.c src/solve/vector.h \
  src/solve/verdict.c src/solve/verdict.h \
  src/solve/work.c src/solve/work.h
