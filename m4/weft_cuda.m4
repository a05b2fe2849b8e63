# WEFT_TRY_CUDA(ROOT)
# Sets weft_cuda_libdir if a program with cuda.h and NVRTC links from the toolkit in ROOT. Nothing is run. The
# module links neither NVRTC nor the driver, and opens both at run time.
AC_DEFUN([WEFT_TRY_CUDA], [
  for weft_libdir in "$1/lib64" "$1/lib" "$1"/targets/*/lib "$1"/lib/*-linux-gnu; do
    test -z "$weft_cuda_libdir" && test -f "$weft_libdir/libnvrtc.so" || continue
    for weft_includedir in "$1/include" "$weft_libdir/../include"; do
      test -f "$weft_includedir/cuda.h" && test -f "$weft_includedir/nvrtc.h" && break
    done
    test -f "$weft_includedir/cuda.h" && test -f "$weft_includedir/nvrtc.h" || continue
    AS_IF([test "$weft_includedir" = /usr/include],
      [weft_include_flag=], [weft_include_flag="-isystem $weft_includedir"])
    weft_saved_CPPFLAGS=$CPPFLAGS
    weft_saved_LIBS=$LIBS
    CPPFLAGS="$CPPFLAGS $weft_include_flag"
    LIBS="-L$weft_libdir -lnvrtc $LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[
#include <cuda.h>
#include <nvrtc.h>
#if CUDA_VERSION < 11080
#error Weft needs CUDA 11.8 or later
#endif
      ]], [[size_t bytes; return (int)nvrtcGetCUBINSize(0, &bytes);]])],
      [weft_cuda_root=$1; weft_cuda_libdir=$weft_libdir; CUDA_CPPFLAGS=$weft_include_flag])
    CPPFLAGS=$weft_saved_CPPFLAGS
    LIBS=$weft_saved_LIBS
  done
])

# WEFT_WITH_CUDA
# Handles --with-cuda[=DIR]: without it the toolkit is optional, and with it a missing toolkit stops configure.
# --with-cuda-headers=DIR builds the module from cuda.h alone, and leaves CUDA_ROOT and CUDA_LIBDIR empty.
# Substitutes CUDA_ROOT, CUDA_CPPFLAGS, CUDA_LIBDIR, NVCC and WEFT_HAVE_CUDA (0 or 1), and defines the conditionals
# HAVE_CUDA and HAVE_NVCC.
AC_DEFUN([WEFT_WITH_CUDA], [
  AC_ARG_WITH([cuda],
    [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@], [build for CUDA, with the toolkit in DIR (default: if one is found)])],
    [], [with_cuda=probe])
  AC_ARG_WITH([cuda-headers],
    [AS_HELP_STRING([--with-cuda-headers=DIR], [build for CUDA with no toolkit, from the cuda.h in DIR])])
  AC_ARG_VAR([NVCC], [the CUDA compiler, used only for examples and tests])

  weft_cuda_root=
  weft_cuda_libdir=
  WEFT_HAVE_CUDA=1
  test "x$with_cuda" != xprobe || test "x${with_cuda_headers:-no}" = xno || with_cuda=headers
  AC_MSG_CHECKING([for the CUDA toolkit])
  AS_CASE([$with_cuda],
    [no|headers], [set --],
    [yes|probe], [
      weft_nvcc_root=`command -v nvcc 2>/dev/null | sed 's,/bin/nvcc$,,'`
      set -- "$CUDA_HOME" "$CUDA_PATH" "$weft_nvcc_root" /usr/local/cuda /opt/cuda /usr],
    [/*], [set -- "$with_cuda"],
    [set -- "`pwd`/$with_cuda"])
  for weft_root
  do
    test -n "$weft_root" || continue
    WEFT_TRY_CUDA([$weft_root])
  done
  AC_MSG_RESULT([${weft_cuda_root:-no}])

  AS_IF([test -n "$weft_cuda_root"], [
      weft_cuda_summary=$weft_cuda_root
      AC_PATH_PROG([NVCC], [nvcc], [], [$weft_cuda_root/bin])],
    [test "x$with_cuda" = xheaders], [
      test -f "$with_cuda_headers/cuda.h" || AC_MSG_ERROR([--with-cuda-headers=$with_cuda_headers: found no cuda.h])
      CUDA_CPPFLAGS="-isystem $with_cuda_headers" weft_cuda_summary="yes, with the NVRTC that is found at run time"],
    [test "x$with_cuda" = xno], [WEFT_HAVE_CUDA=0 weft_cuda_summary="no (--without-cuda)"],
    [test "x$with_cuda" = xprobe],
      [WEFT_HAVE_CUDA=0 weft_cuda_summary="no (no toolkit found; name one with --with-cuda=DIR)"],
    [AC_MSG_ERROR([--with-cuda=$with_cuda: found no CUDA toolkit of version 11.8 or later.
Weft needs include/cuda.h, include/nvrtc.h, and libnvrtc.so in lib64, lib or targets/*/lib.])])

  AC_SUBST([CUDA_ROOT], [$weft_cuda_root])
  AC_SUBST([CUDA_LIBDIR], [$weft_cuda_libdir])
  AC_SUBST([CUDA_CPPFLAGS])
  AC_SUBST([WEFT_HAVE_CUDA])
  AM_CONDITIONAL([HAVE_CUDA], [test $WEFT_HAVE_CUDA = 1])
  AM_CONDITIONAL([HAVE_NVCC], [test -n "$weft_cuda_root" && test -n "$NVCC"])
])
