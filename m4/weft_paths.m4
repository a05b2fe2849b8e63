# WEFT_RELATIVE_PATH(VARIABLE, FROM, TO)
# Substitutes VARIABLE with the way from one installation directory to another, such as ../lib.
AC_DEFUN([WEFT_RELATIVE_PATH], [
  $1=$(
    test "x$prefix" = xNONE && prefix=$ac_default_prefix
    test "x$exec_prefix" = xNONE && exec_prefix=$prefix
    weft_from=$2 weft_to=$3
    for weft_depth in 1 2 3; do eval "weft_from=\"$weft_from\" weft_to=\"$weft_to\""; done
    realpath --canonicalize-missing --no-symlinks --relative-to="${weft_from:-/}" "${weft_to:-/}"
  ) || AC_MSG_ERROR([Weft needs the realpath of GNU coreutils])
  AC_SUBST([$1])
])
