# shellcheck shell=sh
# What the tests of the PETSc plug-in share, besides that of the command's tests.
# shellcheck source=tests/command/support.sh
. "${top_srcdir:?}/tests/command/support.sh"

configured() { sed -n "s/^$1 = *//p" "${top_builddir:?}/Makefile"; }
launcher=${WEFT_TEST_MPIEXEC:-$(configured PETSC_MPIEXEC)}
if [ ! -x "$top_builddir/weft-petsc" ]; then
  echo "1..0 # SKIP configured without --with-petsc" && exit
elif [ -z "$launcher" ]; then
  echo "1..0 # SKIP no MPI launcher was found; configure with PETSC_MPIEXEC=..." && exit
fi

# These let Open MPI run more ranks than cores, as root, through shared memory alone. Other launchers ignore them.
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_odls_base_sigkill_timeout=0
export OMP_NUM_THREADS=1

# on RANKS PROGRAM ARGUMENT... A hang is a failure.
# shellcheck disable=SC2086
on() { timeout 600 $launcher -n "$@" </dev/null; }

# From here on, `run` and `refuses` start weft-petsc on $ranks ranks, or weft itself if that is "serial".
ranks=serial
weft() {
  if [ "$ranks" = serial ]; then "$top_builddir/weft" "$@"; else on "$ranks" "$top_builddir/weft-petsc" "$@"; fi
}
each_context() { tap_each_context "$1" "$top_builddir/weft" info; }

keys() { grep -o '"[a-z_0-9]*":' stdout | xargs; }
# The numbers of the reactions and the probes.
listed() { grep -o '\[[^]{]*]' stdout | tr '[],\n' '    '; }

# agrees NAME RANKS ARGUMENT... compares the results on each number of RANKS with the serial ones. One cycle of
# GAMG is a rougher coarse solve than the serial one, and may take twice the iterations.
agrees() {
  name=$1 list=$2 ranks=serial
  shift 2
  run solve "$@" --tol 1e-12 ${serial_coarse:+--coarse "$serial_coarse"}
  sizes=$(value elements),$(value dofs),$(value zero_mean) names=$(keys)
  numbers="$(value volume) $(value energy) $(value l2_error)" most=$(($(value iterations) * 2 + 6)) forces=$(listed)
  for ranks in $list; do
    run solve "$@" --tol 1e-12
    tap_equal "$name, $ranks ranks: keys and sizes" \
      "$(keys) $(value elements),$(value dofs),$(value zero_mean)" "$names $sizes"
    echo "$numbers $(value volume) $(value energy) $(value l2_error)" |
      awk '{ for (i = 1; i <= 3; i++) if (NF != 6 || !(($i / $(i + 3) - 1) ^ 2 <= 1e-18)) { print; exit 1 } }' >numbers
    tap_report $? "$name, $ranks ranks: volume, energy and L2 error to 1e-9" || tap_note "$(cat numbers)"
    echo "$forces $(listed)" |
      awk '{ for (i = 1; i <= NF / 2; i++) if (NF % 2 || !(($i - $(i + NF / 2)) ^ 2 <= 1e-18 * (1 + $i ^ 2))) exit 1 }'
    tap_report $? "$name, $ranks ranks: reactions and probes to 1e-9" || tap_note "$forces against $(listed)"
    holds "$name, $ranks ranks: the preconditioner works" "$(value iterations)" "$most" "a <= b"
  done
}
