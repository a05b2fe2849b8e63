device_tests = tests/device/cache tests/device/compile tests/device/context tests/device/memory
check_PROGRAMS += $(device_tests)
TESTS += $(device_tests)

device_support = tests/device/support.c tests/device/support.h
tests_device_cache_SOURCES = tests/device/cache.c $(device_support)
tests_device_cache_LDADD = $(internal_ldadd)
tests_device_compile_SOURCES = tests/device/compile.c $(device_support)
tests_device_compile_LDADD = $(internal_ldadd)
tests_device_memory_SOURCES = tests/device/memory.c $(device_support)
tests_device_memory_LDADD = $(internal_ldadd)
