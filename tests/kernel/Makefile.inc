kernel_tests = tests/kernel/macros tests/kernel/macros_by_name tests/kernel/launch
check_PROGRAMS += $(kernel_tests)
TESTS += $(kernel_tests) tests/kernel/header.test
EXTRA_DIST += tests/kernel/header.test

tests_kernel_macros_SOURCES = tests/kernel/macros.c tests/kernel/kernels.h
tests_kernel_macros_by_name_SOURCES = $(tests_kernel_macros_SOURCES)
tests_kernel_macros_by_name_CPPFLAGS = $(AM_CPPFLAGS) -DBY_NAME
tests_kernel_launch_SOURCES = tests/kernel/launch.c

if HAVE_NVCC
check_PROGRAMS += tests/kernel/macros_nvcc
TESTS += tests/kernel/macros_nvcc
tests_kernel_macros_nvcc_SOURCES =
tests_kernel_macros_nvcc_LDADD = tests/kernel/macros_nvcc.o $(LDADD) $(nvcc_libs)
CLEANFILES += tests/kernel/macros_nvcc.o

tests/kernel/macros_nvcc.o: $(tests_kernel_macros_SOURCES) $(nvcc_headers)
	$(nvcc_compile) $(srcdir)/tests/kernel/macros.c
endif
