# WEFT_WITH_LIBCEED
# Handles --with-libceed[=DIR], which is off by default. Substitutes LIBCEED_INCLUDEDIR, LIBCEED_LIBDIR and
# LIBCEED_CPPFLAGS, defines the conditional HAVE_LIBCEED, and sets weft_libceed_summary.
AC_DEFUN([WEFT_WITH_LIBCEED], [
  AC_ARG_WITH([libceed],
    [AS_HELP_STRING([--with-libceed@<:@=DIR@:>@],
      [build the libCEED back ends, for the libCEED in DIR or the one that pkg-config or Python has])],
    [], [with_libceed=no])

  weft_libceed_summary=no
  AS_IF([test "x$with_libceed" != xno], [
    AC_MSG_CHECKING([for libCEED])
    weft_root=$with_libceed
    # The pkg-config file in PyPI's package names a directory of the machine that built it.
    AS_IF([test "x$weft_root" = xyes], [
      weft_root=`${PKG_CONFIG:-pkg-config} --variable=prefix ceed 2>/dev/null`
      test -f "$weft_root/include/ceed/backend.h" || weft_root=`python3 -c 'import importlib.util as u
print(*u.find_spec("libceed").submodule_search_locations)' 2>/dev/null`])
    test -n "$weft_root" && weft_root=`cd "$weft_root" 2>/dev/null && pwd`
    LIBCEED_INCLUDEDIR=$weft_root/include
    LIBCEED_LIBDIR=
    for weft_libdir in "$weft_root/lib" "$weft_root/lib64" "$weft_root"/lib/*-linux-gnu; do
      test -z "$LIBCEED_LIBDIR" && test -f "$weft_libdir/libceed.so" && LIBCEED_LIBDIR=$weft_libdir
    done
    AS_IF([test -z "$weft_root" || test -z "$LIBCEED_LIBDIR" || test ! -f "$LIBCEED_INCLUDEDIR/ceed/backend.h"],
      [AC_MSG_RESULT([no])
       AC_MSG_ERROR([--with-libceed=$with_libceed: found no libCEED.
Name a directory that has include/ceed/backend.h and lib/libceed.so, or run: pip install libceed==0.12.0])])
    AS_IF([test "$LIBCEED_INCLUDEDIR" = /usr/include],
      [LIBCEED_CPPFLAGS=], [LIBCEED_CPPFLAGS="-isystem $LIBCEED_INCLUDEDIR"])

    # A libCEED with CUDA names the driver, which the building machine may lack.
    weft_saved_CPPFLAGS=$CPPFLAGS
    weft_saved_LIBS=$LIBS
    CPPFLAGS="$CPPFLAGS $LIBCEED_CPPFLAGS"
    LIBS="-L$LIBCEED_LIBDIR -lceed -Wl,--allow-shlib-undefined $LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[
#include <ceed/backend.h>
#if !CEED_VERSION_GE(0, 12, 0)
#error Weft needs libCEED 0.12 or later
#endif
_Static_assert(sizeof(CeedScalar) == sizeof(double), "Weft needs libCEED in double precision");
      ]], [[return CeedRegister("", 0, 0);]])],
      [AC_MSG_RESULT([$weft_root])],
      [AC_MSG_RESULT([no])
       AC_MSG_ERROR([cannot use the libCEED in $weft_root: Weft needs 0.12 or later, in double precision (see config.log)])])
    CPPFLAGS=$weft_saved_CPPFLAGS
    LIBS=$weft_saved_LIBS
    weft_libceed_summary=$weft_root
    AC_CONFIG_FILES([src/plugins/libceed/weft-libceed.pc])])

  AC_SUBST([LIBCEED_INCLUDEDIR])
  AC_SUBST([LIBCEED_LIBDIR])
  AC_SUBST([LIBCEED_CPPFLAGS])
  AM_CONDITIONAL([HAVE_LIBCEED], [test "x$with_libceed" != xno])
])
