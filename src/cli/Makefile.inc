# What every program with options and reports needs.
command_base_sources = \
  src/base/unicode.c src/base/unicode.h \
  src/cli/clock.c src/cli/command.h src/cli/context.c src/cli/failure.c src/cli/mesh_input.c \
  src/cli/options.c src/cli/options.h \
  src/cli/report.c src/cli/report.h

# What weft-petsc shares with weft.
command_sources = \
  $(command_base_sources) \
  src/cli/dispatch.c \
  src/cli/solve.h src/cli/solve_options.c src/cli/solve_result.c \
  src/cli/tags.c

bin_PROGRAMS += weft
weft_LDADD = libweft.la $(WEFT_SYSTEM_LIBS)
weft_LDFLAGS =
weft_SOURCES = \
  $(command_sources) \
  src/cli/apply.c \
  src/cli/bench.c src/cli/bench.h src/cli/bench_kernel.c src/cli/bench_mesh.c src/cli/bench_operator.c \
  src/cli/bench_gradient.c src/cli/bench_jacobian.c src/cli/bench_parts.c src/cli/bench_physics.c \
  src/cli/bench_faces.c src/cli/bench_physics_points.h src/cli/bench_user.c \
  src/cli/info.c \
  src/cli/main.c \
  src/cli/precompile.c \
  src/cli/solve.c
