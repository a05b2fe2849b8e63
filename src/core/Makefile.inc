libweft_la_SOURCES += \
  src/core/basis.c src/core/basis.h \
  src/core/basis_rows.c \
  src/core/builtin.c src/core/builtin.h \
  src/core/context.c src/core/context.h \
  src/core/function.c src/core/function.h \
  src/core/lanes.c src/core/lanes.h \
  src/core/line_table.c src/core/line_table.h \
  src/core/memo.c src/core/memo.h \
  src/core/memory.c \
  src/core/offsets.c src/core/offsets.h \
  src/core/orientation.c src/core/orientation.h \
  src/core/point_data.c src/core/point_data.h \
  src/core/restriction.c src/core/restriction.h \
  src/core/stage.c \
  src/core/upload.c src/core/upload.h

libweft_la_SOURCES += \
  src/core/shape/factor.c \
  src/core/shape/line.c \
  src/core/shape/piola.c src/core/shape/piola.h src/core/shape/piola_simplex.c \
  src/core/shape/pyramid.c \
  src/core/shape/rules.c \
  src/core/shape/shape.c src/core/shape/shape.h \
  src/core/shape/moments.c \
  src/core/shape/simplex.c

libweft_la_SOURCES += \
  src/core/fused/banks.c src/core/fused/banks.h \
  src/core/fused/dense.c src/core/fused/dense.h \
  src/core/fused/fallback_16.c \
  src/core/fused/fallback_4.c \
  src/core/fused/fallback_8.c \
  src/core/fused/fused.h \
  src/core/fused/lazy.c \
  src/core/fused/mapping.c src/core/fused/mapping.h \
  src/core/fused/ordered.c src/core/fused/ordered.h \
  src/core/fused/plan.c \
  src/core/fused/ports.c \
  src/core/fused/prepare.c \
  src/core/fused/prepared.h \
  src/core/fused/run.c \
  src/core/fused/schedule.h src/core/fused/schedule_colours.c \
  src/core/fused/schedule_footprints.c src/core/fused/schedule_footprints.h src/core/fused/schedule_run.c \
  src/core/fused/schedule_zeros.c src/core/fused/schedule_zeros.h \
  src/core/fused/source.c \
  src/core/fused/tables.c

libweft_la_SOURCES += \
  src/core/operator/apply.c \
  src/core/operator/coo.c \
  src/core/operator/diagonal.c \
  src/core/operator/operator.c src/core/operator/operator.h \
  src/core/operator/request.c \
  src/core/operator/standalone.c \
  src/core/operator/steps.c src/core/operator/steps.h \
  src/core/operator/watch.c

libweft_la_SOURCES += \
  src/core/form/derived.c \
  src/core/form/fit.c src/core/form/fit.h \
  src/core/form/fit_tables.c \
  src/core/form/form.c src/core/form/form.h \
  src/core/form/geometry.c src/core/form/geometry.h \
  src/core/form/jacobian.c \
  src/core/form/moments.c src/core/form/moments.h \
  src/core/form/pairing.c src/core/form/pairing.h \
  src/core/form/quantities.c src/core/form/quantities.h \
  src/core/form/recipes.c src/core/form/recipes.h \
  src/core/form/source.c src/core/form/source.h \
  src/core/form/stages.c src/core/form/stages.h

nodist_libweft_la_SOURCES += src/core/form/table.c
CLEANFILES += src/core/form/table.c
EXTRA_DIST += src/core/form/table.awk

src/core/form/table.c: src/core/form/table.awk Makefile
	$(AM_V_GEN)$(MKDIR_P) src/core/form && \
	  $(AWK) -f $(top_srcdir)/src/core/form/table.awk $(form_sources) >$@.tmp && mv $@.tmp $@

libweft_la_SOURCES += \
  src/core/launch/convert.c \
  src/core/launch/launch.c \
  src/core/launch/source.c src/core/launch/source.h

libweft_la_SOURCES += src/core/form/face_form.c src/core/side.c src/core/side.h
