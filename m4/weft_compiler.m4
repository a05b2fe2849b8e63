# WEFT_CFLAGS_ACCEPTED(VARIABLE, FLAGS)
# Substitutes VARIABLE with those of FLAGS that the C compiler takes without a warning.
AC_DEFUN([WEFT_CFLAGS_ACCEPTED], [
  $1=
  weft_saved_CFLAGS=$CFLAGS
  for weft_flag in $2; do
    AC_MSG_CHECKING([whether $CC accepts $weft_flag])
    CFLAGS="$weft_saved_CFLAGS -Werror $weft_flag"
    AC_COMPILE_IFELSE([AC_LANG_SOURCE([extern int probe;])],
      [AC_MSG_RESULT([yes]); $1="[$]$1 $weft_flag"],
      [AC_MSG_RESULT([no])])
  done
  CFLAGS=$weft_saved_CFLAGS
  AC_SUBST([$1])
])

# WEFT_SYSTEM_LIBRARY(FUNCTION, LIBRARY)
# Adds LIBRARY to WEFT_SYSTEM_LIBS unless libc has FUNCTION. The probe declares the function wrongly on purpose, which
# a user's -Werror must not turn into a failure.
AC_DEFUN([WEFT_SYSTEM_LIBRARY], [
  weft_saved_CFLAGS=$CFLAGS
  weft_saved_LIBS=$LIBS
  CFLAGS="$CFLAGS -w"
  AC_SEARCH_LIBS([$1], [$2], [], [AC_MSG_ERROR([no library has $1])])
  AS_IF([test "x$LIBS" != "x$weft_saved_LIBS"], [WEFT_SYSTEM_LIBS="$WEFT_SYSTEM_LIBS -l$2"])
  CFLAGS=$weft_saved_CFLAGS
  LIBS=$weft_saved_LIBS
])
