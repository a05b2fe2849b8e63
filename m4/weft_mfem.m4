# WEFT_MFEM_VARIABLE(NAME)
# Prints a variable of MFEM's config.mk. Its values refer to one another, so make reads them. Those of a build
# tree also refer to MFEM_DIR.
AC_DEFUN([WEFT_MFEM_VARIABLE], [printf 'include %s\nweft-print:\n\t@echo $($1)\n' "$weft_mfem_config" |
  MAKEFLAGS= ${MAKE-make} -s -f - weft-print MFEM_DIR="$weft_mfem_dir" 2>&AS_MESSAGE_LOG_FD])

# WEFT_MFEM_FLAGS(WORDS)
# Sorts the words of a command into weft_mfem_cppflags and weft_mfem_libs. It drops the rest, which is meant for the
# compiler that built MFEM, and directories that were only on the machine that did.
AC_DEFUN([WEFT_MFEM_FLAGS], [
  weft_previous=
  for weft_word in $1; do
    test "x$weft_previous" = x-isystem && weft_word=-I$weft_word
    weft_previous=$weft_word
    AS_CASE([$weft_word], [-Xlinker=*], [weft_word=-Wl,${weft_word@%:@-Xlinker=}])
    AS_CASE([$weft_word],
      [-I/usr/include], [],
      [-I*], [
        weft_word="-isystem ${weft_word@%:@-I}"
        AS_CASE([" $weft_mfem_cppflags "], [*" $weft_word "*], [continue])
        test -d "${weft_word@%:@-isystem }" && weft_mfem_cppflags="$weft_mfem_cppflags $weft_word"],
      [-L*|-Wl,-rpath,*], [
        AS_CASE([" $weft_mfem_libs "], [*" $weft_word "*], [continue])
        test -d "/${weft_word@%:@*/}" && weft_mfem_libs="$weft_mfem_libs $weft_word"],
      [-l*|-pthread|-fopenmp|/*.a|/*.so], [weft_mfem_libs="$weft_mfem_libs $weft_word"])
  done
])

# WEFT_READ_MFEM(PREFIX)
# Takes the flags and the launcher from the MFEM that is installed, or was built, in PREFIX.
AC_DEFUN([WEFT_READ_MFEM], [
  weft_mfem_dir=$1
  for weft_mfem_config in "$1/share/mfem/config.mk" "$1/config/config.mk"; do
    test -f "$weft_mfem_config" && break
  done
  AS_IF([test ! -f "$weft_mfem_config"],
    [AC_MSG_ERROR([--with-mfem: $1 has neither share/mfem/config.mk nor config/config.mk.
Name MFEM's prefix with --with-mfem=DIR, or set MFEM_CPPFLAGS and MFEM_LIBS.])])
  weft_mfem_words=`WEFT_MFEM_VARIABLE([MFEM_FLAGS]); WEFT_MFEM_VARIABLE([MFEM_LIBS])`
  weft_mfem_mpi=`WEFT_MFEM_VARIABLE([MFEM_USE_MPI])`
  AS_IF([test "x$weft_mfem_mpi" = xYES], [
    # The MPI beside MFEM comes before the one in PATH. Only the wrapper's flags are used, with Weft's own compiler.
    weft_wrapper=`WEFT_MFEM_VARIABLE([MFEM_HOST_CXX])`
    weft_launcher=`WEFT_MFEM_VARIABLE([MFEM_MPIEXEC])`
    weft_mfem_words="$weft_mfem_words `PATH=$1/bin:$PATH; $weft_wrapper -show 2>&AS_MESSAGE_LOG_FD`"
    test -x "$1/bin/$weft_launcher" && weft_launcher=$1/bin/$weft_launcher
    : "${MFEM_MPIEXEC:=$weft_launcher}"])
  WEFT_MFEM_FLAGS([$weft_mfem_words])
  # CUDA's compiler links its run-time library unasked.
  weft_mfem_cuda=`WEFT_MFEM_VARIABLE([MFEM_USE_CUDA])`
  AS_IF([test "x$weft_mfem_cuda" = xYES && test -n "$CUDA_LIBDIR"],
    [weft_mfem_libs="$weft_mfem_libs -L$CUDA_LIBDIR -Wl,-rpath,$CUDA_LIBDIR -lcudart"])
  : "${MFEM_CPPFLAGS:=$weft_mfem_cppflags}" "${MFEM_LIBS:=$weft_mfem_libs}"
])

# WEFT_WITH_MFEM
# Handles --with-mfem[=DIR]. Substitutes MFEM_CPPFLAGS, MFEM_LIBS and MFEM_MPIEXEC, and defines the conditionals
# HAVE_MFEM and HAVE_SHARED_MFEM.
AC_DEFUN([WEFT_WITH_MFEM], [
  AC_REQUIRE([AC_PROG_CXX])
  AC_ARG_WITH([mfem],
    [AS_HELP_STRING([--with-mfem@<:@=DIR@:>@], [build the MFEM plug-in, for the MFEM in DIR (default: no)])],
    [], [with_mfem=no])
  AC_ARG_VAR([MFEM_CPPFLAGS], [preprocessor flags for MFEM and its MPI, in place of those in its config.mk])
  AC_ARG_VAR([MFEM_LIBS], [linker flags for MFEM and its MPI, likewise])
  AC_ARG_VAR([MFEM_MPIEXEC], [the launcher of MFEM's MPI, used only for tests])

  weft_mfem_summary=no
  weft_mfem_shared=no
  AS_IF([test "x$with_mfem" != xno], [
    weft_mfem_cppflags=
    weft_mfem_libs=
    AS_CASE([$with_mfem],
      [yes], [weft_mfem_summary=${MFEM_DIR:-${CONDA_PREFIX:-/usr/local}}],
      [/*], [weft_mfem_summary=$with_mfem],
      [weft_mfem_summary=`pwd`/$with_mfem])
    AS_IF([test "x$with_mfem" = xyes && test -n "$MFEM_LIBS"],
      [weft_mfem_summary="from MFEM_CPPFLAGS and MFEM_LIBS"], [WEFT_READ_MFEM([$weft_mfem_summary])])

    AC_LANG_PUSH([C++])
    weft_saved_CPPFLAGS=$CPPFLAGS
    weft_saved_CXXFLAGS=$CXXFLAGS
    weft_saved_LIBS=$LIBS
    CPPFLAGS="$CPPFLAGS $MFEM_CPPFLAGS"
    CXXFLAGS="-std=c++17 $CXXFLAGS"
    LIBS="$MFEM_LIBS $LIBS"
    AC_MSG_CHECKING([for MFEM])
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[
#include <mfem.hpp>
static_assert(MFEM_VERSION >= 40800 && sizeof(mfem::real_t) == 8, "MFEM 4.8 or later, in double precision");
      ]], [[return mfem::Mesh::MakeCartesian1D(1).GetNE();]])],
      [AC_MSG_RESULT([$weft_mfem_summary])],
      [AC_MSG_FAILURE([--with-mfem: $CXX cannot build a C++17 program with MFEM 4.8 or later, in double precision, from
  MFEM_CPPFLAGS=$MFEM_CPPFLAGS
  MFEM_LIBS=$MFEM_LIBS])])
    AC_PREPROC_IFELSE([AC_LANG_SOURCE([[
#include <mfem.hpp>
#ifndef MFEM_SHARED_BUILD
#error static
#endif
      ]])], [weft_mfem_shared=yes])
    CPPFLAGS=$weft_saved_CPPFLAGS
    CXXFLAGS=$weft_saved_CXXFLAGS
    LIBS=$weft_saved_LIBS
    AC_LANG_POP([C++])
    AC_CONFIG_FILES([weft-mfem.pc:src/plugins/mfem/weft-mfem.pc.in])],
    [MFEM_LIBS=])

  AM_CONDITIONAL([HAVE_MFEM], [test "x$with_mfem" != xno])
  AM_CONDITIONAL([HAVE_SHARED_MFEM], [test "$weft_mfem_shared" = yes])
])
