# shellcheck shell=bash
# What .ci/run and the scripts of its steps share. A script starts with
#   source "$(dirname "$0")/common.sh"
# and is then at the top of the source tree. It builds in $build, and exits with 0, 1, or 77 if it skipped.
set -uo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 1

root=$PWD
build=$root/build-ci-$(basename "$0")
warnings="-Wall -Wextra -Werror"
# Every report is fatal. Kernels take minutes to compile with these checks, unless their inlining is left to the compiler.
sanitizers="-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -Dalways_inline=unused"
jobs=${WEFT_CI_JOBS:-$(nproc)}
# libtool runs for each file of a dozen builds, and takes twice as long in bash.
export CONFIG_SHELL=/bin/sh
export CCACHE_DIR=$root/build-ci-objects
python=$root/build-ci-python-env/bin/python
# These programs predate the format and tidy checks, and never change.
# shellcheck disable=SC2034 # the steps use it
without_clients=':!tests/release-0.1/clients'

sources() { git -C "$root" ls-files -- "$@"; }

# skip REASON ends the script.
skip() {
  echo "skipped: $*"
  exit 77
}

# need PACKAGE... installs from Debian whatever is missing. A step whose tool is still missing fails by itself.
need() (
  local package missing=() as_root=()
  command -v apt-get >/dev/null || return 0
  exec 9<"$root/.ci/common.sh" && flock 9 # steps run side by side, and apt cannot
  for package; do
    command -v "$package" >/dev/null || dpkg -s "$package" >/dev/null 2>&1 || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo -n)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends "${missing[@]}"
)

# need_conda DIR PACKAGE... makes DIR an environment of conda-forge's packages, unless it is that already.
need_conda() {
  [[ $(cat "$1/weft-packages" 2>/dev/null) != "${*:2}" ]] || return 0
  command -v micromamba >/dev/null || skip "micromamba is needed to install ${*:2}"
  micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}" &&
    echo "${*:2}" >"$1/weft-packages"
}

# need_python makes $python, with what the Python tests, examples and checks use. PyPI's PyTorch brings gigabytes of
# CUDA, so conda-forge's for the CPU is taken where micromamba is.
need_python() (
  local environment=${python%/bin/python}
  local packages=(build cffi matplotlib meshio mypy numpy pytest ruff scipy scipy-stubs torch types-cffi)
  exec 8<"$root/.ci/run" && flock 8
  [[ $(cat "$environment/weft-python" 2>/dev/null) != "${packages[*]}" ]] || return 0
  if command -v micromamba >/dev/null; then
    need_conda "$environment" python=3.11 pip matplotlib-base scipy 'pytorch=*=cpu_generic*'
  else
    need python3-venv
    python3 -m venv "$environment"
  fi && "$python" -m pip install --quiet --no-compile --root-user-action ignore "${packages[@]}" &&
    "$python" -c 'import matplotlib, meshio, scipy, torch' && echo "${packages[*]}" >"$environment/weft-python"
)

# configure_build OPTION... configures $build afresh. Warnings are errors, unless the options set the flags. Steps
# that leave the compiler and its flags alone share the library's objects.
configure_build() {
  local compiler=gcc
  [[ " $*" == *" CFLAGS="* ]] || { need ccache && compiler="ccache gcc"; }
  [[ -x configure ]] || ./bootstrap || return
  rm -rf "$build" && mkdir "$build" &&
    (cd "$build" && ../configure --quiet CC="$compiler" CFLAGS="-O1 $warnings" CXXFLAGS="-O1 $warnings" "$@")
}

# make_build ARGUMENT... runs make in $build.
make_build() { VERBOSE=1 make -C "$build" --no-print-directory -j "$jobs" "$@"; }

# check_only TEST... builds and runs these tests, and no other test's program.
check_only() {
  local test compiled=()
  for test; do [[ $test == *.test ]] || compiled+=("$test"); done
  make_build check-TESTS TESTS="$*" check_PROGRAMS="${compiled[*]}"
}

# check_abi LIBRARY [--update] compares $build's library, which needs -g, with packaging/LIBRARY.abi. Additions pass,
# and removals and changes fail. --update writes the baseline anew, for a release.
check_abi() {
  local baseline=packaging/$1.abi current=$build/$1.abi
  need abigail-tools
  abidw --headers-dir include --drop-private-types --drop-undefined-syms --exported-interfaces-only --no-architecture \
    --no-corpus-path --no-comp-dir-path --no-elf-needed --no-show-locs --short-locs --no-parameter-names \
    --type-id-style hash --out-file "$current" "$build/.libs/$1.so" || return 1
  if [[ ${2:-} == --update ]]; then
    cp "$current" "$baseline"
  elif ! abidiff --no-added-syms "$baseline" "$current"; then
    echo "This breaks programs that were built for the last release. Add a new call instead." >&2
    return 1
  fi
}

# sanitized COMMAND... runs the tests of a build with $sanitizers, and of its kernels. Any report is a failure.
sanitized() (
  # A test that expects a command to fail could pass over a report, so each one aborts, and those of ASan also go to
  # files. One test runs as another user.
  reports=$(mktemp -d) && chmod 1777 "$reports" || exit 1
  trap 'rm -rf "$reports"' EXIT
  export ASAN_OPTIONS="log_path=$reports/asan:detect_leaks=1:allocator_may_return_null=1:abort_on_error=1:${ASAN_OPTIONS:-}"
  export UBSAN_OPTIONS="log_path=$reports/ubsan:print_stacktrace=1:abort_on_error=1"
  export WEFT_CFLAGS="-O1 -g1 $sanitizers"
  "$@"
  status=$?
  grep -rqE 'ERROR|runtime error' "$reports" || exit $status
  grep -rlE 'ERROR|runtime error' "$reports" | head -n 5 | xargs head -n 40
  exit 1
)

# configured VARIABLE prints its value in $build's Makefile.
configured() { sed -n "s/^$1 = *//p" "$build/Makefile"; }

# tidy FLAG... runs clang-tidy on the C and C++ files that standard input lists, with FLAGS after the library's own.
tidy() {
  local flags
  read -ra flags <<<"-fopenmp -D_GNU_SOURCE $warnings -Iinclude -Isrc -I."
  need clang-tidy libomp-dev </dev/null
  # shellcheck disable=SC2016
  xargs -P "$jobs" -I {} bash -c '[[ $0 == *.c ]] && std=c11 || std=c++17; clang-tidy --quiet "$0" -- -std=$std "$@"' \
    {} "${flags[@]}" "$@" 2>&1 | sed '/^[0-9]* warnings* generated\.$/d'
}
