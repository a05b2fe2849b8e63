fault_tests = tests/fault/allocations tests/fault/full_gpu tests/fault/interrupt tests/fault/limits \
  tests/fault/repeats tests/fault/surroundings
fault_scripts = tests/fault/command.test tests/fault/locale.test
check_PROGRAMS += $(fault_tests)
TESTS += $(fault_tests) $(fault_scripts)
EXTRA_DIST += $(fault_scripts)

fault_tasks = tests/fault/task.c tests/fault/task.h tests/fault/task_core.c tests/fault/task_fem.c \
  tests/fault/task_problem.c tests/fault/task_solve.c $(device_support)
tests_fault_allocations_SOURCES = tests/fault/allocations.c tests/fault/allocator.c tests/fault/allocator.h $(fault_tasks)
tests_fault_allocations_LDADD = $(internal_ldadd)
tests_fault_allocations_LDFLAGS = $(AM_LDFLAGS) \
  -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=posix_memalign,--wrap=realpath,--wrap=free \
  -Wl,--wrap=strdup,--wrap=iconv_open,--wrap=iconv_close,--wrap=fopen,--wrap=fdopen,--wrap=fclose \
  -Wl,--wrap=weft_device_allocate,--wrap=weft_device_free,--wrap=weft_allocate,--wrap=weft_free \
  -Wl,--wrap=weft_check_interrupt
tests_fault_full_gpu_SOURCES = tests/fault/full_gpu.c $(fault_tasks)
tests_fault_full_gpu_LDADD = $(internal_ldadd)
tests_fault_repeats_SOURCES = tests/fault/repeats.c tests/fault/allocator.c tests/fault/allocator.h
tests_fault_repeats_LDADD = $(internal_ldadd)
tests_fault_repeats_LDFLAGS = $(tests_fault_allocations_LDFLAGS)
tests_fault_interrupt_SOURCES = tests/fault/interrupt.c $(device_support)
tests_fault_interrupt_LDADD = $(internal_ldadd)
tests_fault_limits_SOURCES = tests/fault/limits.c $(mesh_support)
tests_fault_surroundings_SOURCES = tests/fault/surroundings.c $(fault_tasks)
tests_fault_surroundings_LDADD = $(internal_ldadd)
