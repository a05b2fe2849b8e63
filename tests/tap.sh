# shellcheck shell=sh
# The shell twin of tap.h. A .test script starts with
#   . "${top_srcdir:?}/tests/tap.sh"
# and ends with tap_done. It gets $scratch, a directory that is removed on exit.

tap_checks=0
tap_failures=0
tap_prefix=
scratch=$(mktemp -d "${TMPDIR:-/tmp}/weft-test.XXXXXX") || exit 1
trap 'chmod -R u+rwX "$scratch"; rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM

# tap_report STATUS NAME passes if STATUS is 0.
tap_report() {
  tap_checks=$((tap_checks + 1))
  if [ "$1" -eq 0 ]; then
    printf 'ok %d - %s\n' "$tap_checks" "$tap_prefix$2"
  else
    tap_failures=$((tap_failures + 1))
    printf 'not ok %d - %s\n' "$tap_checks" "$tap_prefix$2"
    return 1
  fi
}

# tap_ok NAME COMMAND... passes if the command succeeds. Its output is left in $scratch/stdout and $scratch/stderr.
tap_ok() {
  tap_name=$1
  shift
  tap_run "$@"
  tap_report $? "$tap_name" || tap_show_output
}

# tap_fails NAME WORDS COMMAND... passes if the command fails, not by a signal, with WORDS on its standard error.
tap_fails() {
  tap_name=$1 tap_words=$2
  shift 2
  tap_run "$@"
  tap_status=$?
  [ $tap_status -gt 0 ] && [ $tap_status -lt 126 ] && grep -qF -- "$tap_words" "$scratch/stderr"
  tap_report $? "$tap_name" || { tap_note "status $tap_status; expected \"$tap_words\""; tap_show_output; }
}

# tap_equal NAME GOT EXPECTED
tap_equal() {
  [ "$2" = "$3" ]
  tap_report $? "$1" || tap_note "got \"$2\", expected \"$3\""
}

# tap_near NAME GOT EXPECTED TOLERANCE passes if |GOT - EXPECTED| <= TOLERANCE * max(1, |EXPECTED|).
tap_near() {
  LC_ALL=C awk -v got="$2" -v expected="$3" -v tolerance="$4" '
    function abs(x) { return x < 0 ? -x : x }
    BEGIN {
      number = "^[-+]?[0-9.]+([eE][-+]?[0-9]+)?$"
      scale = abs(expected) > 1 ? abs(expected) : 1
      exit !(got ~ number && expected ~ number && abs(got - expected) <= tolerance * scale)
    }'
  tap_report $? "$1" || tap_note "got \"$2\", expected $3"
}

# tap_skip NAME REASON
tap_skip() { tap_report 0 "$1 # SKIP $2"; }

# tap_no_gpu NAME REASON is a skip, or a failure under WEFT_REQUIRE_CUDA=1.
tap_no_gpu() {
  if [ "${WEFT_REQUIRE_CUDA:-}" = 1 ]; then tap_report 1 "$1: $2"; else tap_skip "$1" "$2"; fi
}

tap_note() { printf '%s\n' "$*" | sed 's/^/# /'; }

tap_full() { [ "${WEFT_TEST_FULL:-}" = 1 ]; }

# tap_each_context BODY PROBE... runs the function BODY with WEFT_DEVICE and WEFT_JIT set for each kind of context, as
# in tap.h. PROBE is a command that succeeds if the device in WEFT_DEVICE opens.
tap_each_context() {
  tap_body=$1
  shift
  for tap_kind in cpu fallback cuda; do
    [ "${WEFT_TEST_CONTEXT:-$tap_kind}" = $tap_kind ] || continue
    tap_prefix="$tap_kind: "
    export WEFT_DEVICE=cpu WEFT_JIT=require
    case $tap_kind in
      fallback) WEFT_JIT=off ;;
      cuda) WEFT_DEVICE=cuda ;;
    esac
    if [ $tap_kind != cuda ] || tap_run "$@"; then
      "$tap_body"
    else
      tap_no_gpu "the device opens" "$(head -n 1 "$scratch/stderr")"
    fi
  done
  unset WEFT_DEVICE WEFT_JIT
  tap_prefix=
}

tap_done() {
  if [ $tap_checks -gt 0 ]; then echo "1..$tap_checks"; else echo "1..0 # SKIP nothing was selected"; fi
  exit $((tap_failures > 0))
}

# The files are replaced afterwards, so that a command may read the output of the one before.
tap_run() {
  "$@" >"$scratch/stdout.new" 2>"$scratch/stderr.new"
  set -- $?
  mv "$scratch/stdout.new" "$scratch/stdout"
  mv "$scratch/stderr.new" "$scratch/stderr"
  return "$1"
}

tap_show_output() {
  tail -n 30 "$scratch/stdout" "$scratch/stderr" | sed 's/^/# /'
  return 1
}
