check_LTLIBRARIES += tests/operator/libreference.la
tests_operator_libreference_la_SOURCES = \
  tests/operator/composite.c \
  tests/operator/composite.h \
  tests/operator/fixture.c \
  tests/operator/fixture.h \
  tests/operator/fixture_checks.c \
  tests/operator/pointwise.h \
  tests/operator/reference.h \
  tests/operator/reference_basis.c \
  tests/operator/reference_form.c \
  tests/operator/reference_mesh.c \
  tests/operator/reference_support.c
tests_operator_libreference_la_LDFLAGS =
operator_ldadd = tests/operator/libreference.la $(LDADD)

# The longest come first, so that parallel runs end together.
operator_tests = \
  tests/operator/forms \
  tests/operator/fields \
  tests/operator/vectors \
  tests/operator/geometry \
  tests/operator/factors \
  tests/operator/jacobians \
  tests/operator/physical \
  tests/operator/precision \
  tests/operator/languages \
  tests/operator/orders \
  tests/operator/dense \
  tests/operator/trials \
  tests/operator/ranges \
  tests/operator/blocks \
  tests/operator/batches \
  tests/operator/partial \
  tests/operator/basis \
  tests/operator/properties \
  tests/operator/nvrtc \
  tests/operator/threads \
  tests/operator/teams \
  tests/operator/restriction \
  tests/operator/function \
  tests/operator/views \
  tests/operator/spans \
  tests/operator/allocations \
  tests/operator/errors \
  tests/operator/watch \
  tests/operator/huge \
  tests/operator/shape
check_PROGRAMS += $(operator_tests)
TESTS += $(operator_tests) tests/operator/formulas.test
EXTRA_DIST += tests/operator/formulas.test

tests_operator_forms_LDADD = $(operator_ldadd)
tests_operator_vectors_SOURCES = tests/operator/vectors.c tests/operator/reference_vector.c tests/operator/reference_vector.h
tests_operator_vectors_LDADD = $(operator_ldadd)
tests_operator_fields_LDADD = $(operator_ldadd)
tests_operator_geometry_LDADD = $(operator_ldadd)
tests_operator_dense_LDADD = $(operator_ldadd)
tests_operator_factors_LDADD = $(operator_ldadd)
tests_operator_jacobians_LDADD = $(operator_ldadd)
tests_operator_physical_LDADD = $(operator_ldadd)
tests_operator_precision_LDADD = $(operator_ldadd)
tests_operator_languages_LDADD = $(operator_ldadd)
tests_operator_orders_LDADD = $(operator_ldadd)
tests_operator_trials_LDADD = $(operator_ldadd)
tests_operator_ranges_LDADD = $(operator_ldadd)
tests_operator_blocks_LDADD = tests/operator/libreference.la $(internal_ldadd)
tests_operator_partial_LDADD = $(operator_ldadd)
tests_operator_basis_LDADD = $(operator_ldadd)
tests_operator_properties_LDADD = $(operator_ldadd)
tests_operator_nvrtc_LDADD = $(operator_ldadd)
tests_operator_threads_LDADD = $(operator_ldadd)
tests_operator_batches_LDADD = $(internal_ldadd)
tests_operator_teams_LDADD = $(internal_ldadd)
tests_operator_restriction_LDADD = $(operator_ldadd)
tests_operator_function_LDADD = $(operator_ldadd)
tests_operator_views_LDADD = $(operator_ldadd)
tests_operator_spans_LDADD = $(operator_ldadd)
tests_operator_errors_LDADD = $(operator_ldadd)
tests_operator_huge_LDADD = $(operator_ldadd)
tests_operator_shape_LDADD = $(operator_ldadd)
tests_operator_allocations_LDADD = tests/operator/libreference.la $(internal_ldadd)
tests_operator_allocations_LDFLAGS = $(AM_LDFLAGS) \
  -Wl,--wrap=calloc,--wrap=realloc,--wrap=posix_memalign,--wrap=weft_device_allocate
