# shellcheck shell=sh
# What the tests of the command share. They run in the scratch directory.
# shellcheck source=tests/tap.sh
. "${top_srcdir:?}/tests/tap.sh"

cd "$scratch" || exit 1
cp "$top_srcdir"/examples/meshes/*.msh . || exit 1
export LC_ALL=C

weft() { "${top_builddir:?}/weft" "$@"; }

# box SHAPE [SHAPE] writes SHAPE.msh or SHAPE-SHAPE.msh.
box() { awk -v soft="$1" -v hard="${2:-$1}" -f "$top_srcdir/tests/command/box.awk" >"$1${2:+-$2}.msh"; }

# run ARGUMENT... runs weft for the values in its JSON. A failure leaves none, and its message becomes a note.
run() { tap_run weft "$@" --json || { tap_note "$(cat stderr)" && : >stdout; }; }

# value KEY reads the latest run's output.
value() { sed -n "s/.*[{ ]\"$1\": \"\{0,1\}\([^,\"}]*\).*/\1/p" stdout; }

# holds NAME A B CONDITION passes if awk finds the condition true of the numbers a and b.
holds() {
  awk -v a="$2" -v b="$3" "BEGIN { exit !(a ~ /^-?[0-9]/ && b ~ /^-?[0-9]/ && ($4)) }"
  tap_report $? "$1" || tap_note "a = $2, b = $3, but not $4"
}

# lists NAME KEY EXPECTED... compares the numbers in all the lists that have a key, end to end.
lists() {
  name=$1 got=$(grep -o "\"$2\": \[[^]]*" stdout | sed 's/.*\[//; s/,//g' | tr '\n' ' ')
  shift 2
  awk -v got="$got" -v expected="$*" 'BEGIN {
    count = split(expected, e)
    if (split(got, g) != count) exit 1
    for (i = 1; i <= count; i++) if (g[i] !~ /^-?[0-9]/ || (g[i] - e[i]) ^ 2 > 1e-16 * (1 + e[i] ^ 2)) exit 1
  }'
  tap_report $? "$name" || tap_note "got $got, expected $*"
}

# refuses CODE WORDS ARGUMENT... passes if weft exits with the code, says the words, and prints no result.
refuses() {
  code=$1 words=$2
  shift 2
  tap_run weft "$@"
  [ $? -eq "$code" ] && grep -qF -- "$words" stderr && [ ! -s stdout ]
  tap_report $? "exit $code: $words" || tap_show_output
}

each_context() { tap_each_context "$1" weft info; }

# Runs checks that would compile many kernels on the fallback alone, except in the full tests.
widely() {
  if tap_full; then
    each_context "$1"
  elif [ "${WEFT_TEST_CONTEXT:-fallback}" = fallback ]; then
    WEFT_TEST_CONTEXT=fallback each_context "$1"
  fi
}
