EXTRA_DIST += src/plugins/petsc/exports.map packaging/libweft-petsc.abi

if HAVE_PETSC
petsc_cppflags = $(AM_CPPFLAGS) $(PETSC_CPPFLAGS)
petsc_ldadd = libweft-petsc.la libweft.la $(PETSC_LIBS) $(WEFT_SYSTEM_LIBS)

lib_LTLIBRARIES += libweft-petsc.la
weftinclude_HEADERS += include/weft/petsc.h
pkgconfig_DATA += src/plugins/petsc/weft-petsc.pc
libweft_petsc_la_SOURCES = \
  src/plugins/petsc/context.c src/plugins/petsc/convert.c src/plugins/petsc/lifetime.c src/plugins/petsc/mat.c \
  src/plugins/petsc/overlap.c src/plugins/petsc/plex.c src/plugins/petsc/plugin.h src/plugins/petsc/updates.c
libweft_petsc_la_CPPFLAGS = $(petsc_cppflags)
libweft_petsc_la_LIBADD = libweft.la $(PETSC_LIBS)
libweft_petsc_la_LDFLAGS = -version-info 1:0:1 -no-undefined -Wl,-rpath,'$$ORIGIN' \
  -Wl,--version-script=$(srcdir)/src/plugins/petsc/exports.map

bin_PROGRAMS += weft-petsc
weft_petsc_CPPFLAGS = $(petsc_cppflags)
weft_petsc_LDADD = $(petsc_ldadd)
weft_petsc_LDFLAGS = -Wl,-rpath,'$$ORIGIN/$(BINDIR_TO_LIBDIR)'
weft_petsc_SOURCES = \
  $(command_sources) \
  src/solve/verdict.c src/solve/verdict.h \
  src/plugins/petsc/command/auxiliary.c \
  src/plugins/petsc/command/bench.c src/plugins/petsc/command/blocks.c \
  src/plugins/petsc/command/closure.c src/plugins/petsc/command/cycle.c \
  src/plugins/petsc/command/hiptmair.c \
  src/plugins/petsc/command/krylov.c src/plugins/petsc/command/krylov.h src/plugins/petsc/command/krylov_solve.c \
  src/plugins/petsc/command/level.c src/plugins/petsc/command/level.h \
  src/plugins/petsc/command/main.c \
  src/plugins/petsc/command/numbering.c \
  src/plugins/petsc/command/output.c \
  src/plugins/petsc/command/plex.h src/plugins/petsc/command/plex_balance.c \
  src/plugins/petsc/command/plex_create.c src/plugins/petsc/command/plex_refine.c \
  src/plugins/petsc/command/preconditioner.h src/plugins/petsc/command/probes.c \
  src/plugins/petsc/command/ranks.c src/plugins/petsc/command/ranks.h \
  src/plugins/petsc/command/share.c src/plugins/petsc/command/share.h src/plugins/petsc/command/share_read.c \
  src/plugins/petsc/command/scales.c src/plugins/petsc/command/solve.c src/plugins/petsc/command/stand_ins.c \
  src/plugins/petsc/command/subspaces.c
endif
