# WEFT_TRY_PETSC
# Sets weft_have_petsc if a program links with PETSC_CFLAGS and PETSC_LIBS.
AC_DEFUN([WEFT_TRY_PETSC], [
  weft_saved_CPPFLAGS=$CPPFLAGS
  weft_saved_LIBS=$LIBS
  CPPFLAGS="$CPPFLAGS $PETSC_CFLAGS"
  LIBS="$PETSC_LIBS $LIBS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[
#include <petscmat.h>
#if PETSC_VERSION_LT(3, 18, 0) || defined(PETSC_USE_COMPLEX) || !defined(PETSC_USE_REAL_DOUBLE) || defined(PETSC_HAVE_MPIUNI)
#error Weft needs PETSc 3.18 or later, with MPI and real doubles
#endif
    ]], [[return (int)PetscFinalize() + MPI_Finalize();]])], [weft_have_petsc=yes])
  CPPFLAGS=$weft_saved_CPPFLAGS
  LIBS=$weft_saved_LIBS
])

# WEFT_WITH_PETSC
# Handles --with-petsc[=DIR]. Substitutes PETSC_CFLAGS and PETSC_LIBS, which include MPI's, PETSC_CPPFLAGS for Weft's
# own sources, and PETSC_MPIEXEC, and defines the conditional HAVE_PETSC.
AC_DEFUN([WEFT_WITH_PETSC], [
  AC_ARG_WITH([petsc],
    [AS_HELP_STRING([--with-petsc@<:@=DIR@:>@],
      [build the PETSc plug-in and weft-petsc, for the PETSc in DIR or else the one that pkg-config knows])],
    [], [with_petsc=no])
  AC_ARG_VAR([PETSC_CFLAGS], [compiler flags for PETSc, in place of pkg-config's])
  AC_ARG_VAR([PETSC_LIBS], [linker flags for PETSc, in place of pkg-config's])
  AC_ARG_VAR([PETSC_MPICC], [the compiler wrapper of PETSc's MPI, which is only asked for its flags])
  AC_ARG_VAR([PETSC_MPIEXEC], [the launcher of PETSc's MPI, for the tests])

  weft_have_petsc=no
  weft_petsc_summary=no
  AS_IF([test "x$with_petsc" != xno], [
    AC_MSG_CHECKING([for PETSc and its MPI])
    AS_CASE([$with_petsc],
      [yes], [weft_petsc_package=PETSc],
      [weft_petsc_package=`ls "$with_petsc"/lib*/pkgconfig/PETSc.pc 2>/dev/null | sed 1q`])
    weft_petsc_config="${PKG_CONFIG:-pkg-config} ${weft_petsc_package:-$with_petsc/PETSc.pc}"
    test -n "$PETSC_CFLAGS" || PETSC_CFLAGS=`$weft_petsc_config --cflags-only-I 2>&AS_MESSAGE_LOG_FD`
    AS_IF([test -z "$PETSC_LIBS"], [
      PETSC_LIBS=`$weft_petsc_config --libs 2>&AS_MESSAGE_LOG_FD`
      test "x$with_petsc" = xyes ||
        PETSC_LIBS="$PETSC_LIBS -Wl,-rpath,`$weft_petsc_config --variable=libdir 2>&AS_MESSAGE_LOG_FD`"])
    test -n "$PETSC_MPICC" || PETSC_MPICC=`$weft_petsc_config --variable=ccompiler 2>&AS_MESSAGE_LOG_FD`
    WEFT_TRY_PETSC
    AS_IF([test $weft_have_petsc = no], [
      for weft_flag in `${PETSC_MPICC:-mpicc} -show 2>&AS_MESSAGE_LOG_FD`; do
        AS_CASE([$weft_flag],
          [-I*], [PETSC_CFLAGS="$PETSC_CFLAGS $weft_flag"],
          [-L*|-l*|-Wl,*], [PETSC_LIBS="$PETSC_LIBS $weft_flag"])
      done
      WEFT_TRY_PETSC])
    AC_MSG_RESULT([$weft_have_petsc])
    AS_IF([test $weft_have_petsc = no],
      [AC_MSG_ERROR([--with-petsc=$with_petsc: found no PETSc of version 3.18 or later with MPI and real doubles.
On Debian or Ubuntu, install petsc-dev and openmpi-bin. Otherwise name the directory that holds lib/pkgconfig/PETSc.pc,
or set PETSC_CFLAGS and PETSC_LIBS. config.log has the details.])])

    # The launcher beside the wrapper belongs to the same MPI.
    weft_mpi_path=`command -v "${PETSC_MPICC:-mpicc}" | sed 's,/@<:@^/@:>@*$,,'`
    test -n "$PETSC_MPIEXEC" || test ! -x "$weft_mpi_path/mpiexec" || PETSC_MPIEXEC=$weft_mpi_path/mpiexec
    PETSC_CPPFLAGS=`echo " $PETSC_CFLAGS" | sed 's, -I, -isystem ,g'`
    weft_petsc_summary="yes, tested with ${PETSC_MPIEXEC:-no launcher}"
    AC_CONFIG_FILES([src/plugins/petsc/weft-petsc.pc])])

  AC_SUBST([PETSC_CPPFLAGS])
  AM_CONDITIONAL([HAVE_PETSC], [test $weft_have_petsc = yes])
])
