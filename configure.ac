AC_PREREQ([2.69])
AC_INIT([Weft], [0.2.0], [], [weft])
AC_CONFIG_SRCDIR([include/weft.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Werror])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AC_PROG_AWK
AC_ARG_VAR([PYTHON], [the interpreter for the tests of the Python package])
AC_CHECK_PROGS([PYTHON], [python3 python], [false])
AM_PROG_AR
LT_INIT([dlopen disable-static])

AM_CONDITIONAL([BUILD_SHARED], [test "x$enable_shared" = xyes])

AC_OPENMP
AS_IF([test "x$ac_cv_prog_c_openmp" = xunsupported || test "x$enable_openmp" = xno],
  [AC_MSG_ERROR([Weft needs a C compiler with OpenMP (with clang, install libomp-dev)])])

WEFT_SYSTEM_LIBS=
WEFT_SYSTEM_LIBRARY([sqrt], [m])
WEFT_SYSTEM_LIBRARY([dlopen], [dl])
WEFT_SYSTEM_LIBRARY([pthread_once], [pthread])
AC_SUBST([WEFT_SYSTEM_LIBS])

# What a client must link besides Weft depends on the kind of library.
AS_IF([test "x$enable_shared" = xyes],
  [WEFT_LIBRARY_KIND=SHARED WEFT_LIBRARY_FILE=libweft.so WEFT_CLIENT_LIBS=],
  [WEFT_LIBRARY_KIND=STATIC WEFT_LIBRARY_FILE=libweft.a WEFT_CLIENT_LIBS=`echo $OPENMP_CFLAGS $WEFT_SYSTEM_LIBS`])
AC_SUBST([WEFT_LIBRARY_KIND])
AC_SUBST([WEFT_LIBRARY_FILE])
AC_SUBST([WEFT_CLIENT_LIBS])

# Pointwise functions with branches or sqrt vectorise only without errno and traps. GCC has a note, which no pragma
# silences, on passing wide vectors; kernels pass them only to functions of the same file. The parameter lets it move a
# branch on the precision out of a kernel's loop.
WEFT_CFLAGS_ACCEPTED([BASE_CFLAGS], [-std=c11 -fvisibility=hidden -fno-math-errno -fno-trapping-math -Wno-psabi \
  --param=max-unswitch-insns=200])

WEFT_WITH_CHOLMOD
WEFT_WITH_CUDA
WEFT_WITH_MFEM
WEFT_WITH_LIBCEED
WEFT_WITH_PETSC

WEFT_RELATIVE_PATH([BINDIR_TO_LIBDIR], [$bindir], [$libdir])
WEFT_RELATIVE_PATH([LIBDIR_TO_PREFIX], [$libdir], [$prefix])
WEFT_RELATIVE_PATH([LIBDIR_TO_INCLUDEDIR], [$libdir], [$includedir])
AM_CONDITIONAL([CAN_RUN_PROGRAMS], [test "x$cross_compiling" != xyes])

AC_CONFIG_FILES([Makefile packaging/weft.pc packaging/weft-config.cmake packaging/weft-config-version.cmake
  packaging/weft-libceed.cmake packaging/weft-mfem.cmake packaging/weft-petsc.cmake])
AC_OUTPUT

AC_MSG_NOTICE([Weft $PACKAGE_VERSION
  prefix:   $prefix
  compiler: $CC $CFLAGS
  OpenMP:   ${OPENMP_CFLAGS:-no flag needed}
  CHOLMOD:  $weft_cholmod_summary
  MFEM:     $weft_mfem_summary
  libCEED:  $weft_libceed_summary
  PETSc:    $weft_petsc_summary
  CUDA:     $weft_cuda_summary])
