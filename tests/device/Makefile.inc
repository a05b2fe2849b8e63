device_tests = tests/device/context tests/device/memory tests/device/compile
check_PROGRAMS += $(device_tests)
TESTS += $(device_tests)

device_support = tests/device/support.c tests/device/support.h
tests_device_memory_SOURCES = tests/device/memory.c $(device_support)
tests_device_memory_LDADD = $(internal_ldadd)
tests_device_compile_SOURCES = tests/device/compile.c $(device_support)
tests_device_compile_LDADD = $(internal_ldadd)
