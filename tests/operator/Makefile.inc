check_LTLIBRARIES += tests/operator/libreference.la
tests_operator_libreference_la_SOURCES = \
  tests/operator/reference.h \
  tests/operator/reference_basis.c \
  tests/operator/reference_form.c \
  tests/operator/reference_mesh.c \
  tests/operator/reference_support.c
tests_operator_libreference_la_LDFLAGS =
operator_ldadd = tests/operator/libreference.la $(LDADD)

operator_tests = tests/operator/shape
check_PROGRAMS += $(operator_tests)
TESTS += $(operator_tests)

tests_operator_shape_LDADD = $(operator_ldadd)
