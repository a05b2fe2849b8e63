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
