# shellcheck shell=sh
# Scalar problems that mislead a solver, or that are not what was meant. Both weft and weft-petsc must pass these.

# grid FILE NX NY LENGTH HEIGHT [SHIFT] writes quadrilaterals between the groups "left" and "right". With SHIFT a second
# grid with nodes of its own starts at that x, and has the right side. The cell groups are "first" and "second".
grid() {
  awk -v nx="$2" -v ny="$3" -v length_x="$4" -v height="$5" -v shift="${6:-}" '
    function node(copy, i, j) { return 1 + i + (nx + 1) * (j + (ny + 1) * copy) }
    BEGIN {
      copies = shift == "" ? 1 : 2
      print "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n5\n1 1 \"left\"\n1 2 \"right\"\n1 5 \"unused\""
      print "2 3 \"first\"\n2 4 \"second\"\n$EndPhysicalNames\n$Nodes\n" copies * (nx + 1) * (ny + 1)
      for (c = 0; c < copies; c++) for (j = 0; j <= ny; j++) for (i = 0; i <= nx; i++)
        printf "%d %.17g %.17g 0\n", node(c, i, j), c * shift + length_x * i / nx, height * j / ny
      print "$EndNodes\n$Elements\n" copies * nx * ny + 2 * ny
      for (c = 0; c < copies; c++) for (j = 0; j < ny; j++) for (i = 0; i < nx; i++)
        print ++n, 3, 2, 3 + c, 3 + c, node(c, i, j), node(c, i + 1, j), node(c, i + 1, j + 1), node(c, i, j + 1)
      for (j = 0; j < ny; j++) {
        print ++n, 1, 2, 1, 1, node(0, 0, j), node(0, 0, j + 1)
        print ++n, 1, 2, 2, 2, node(copies - 1, nx, j), node(copies - 1, nx, j + 1)
      }
      print "$EndElements"
    }' >"$1"
}

# warns WORDS ARGUMENT... passes if weft succeeds, and has the words once on standard error and in its JSON.
warns() {
  words=$1
  shift
  run "$@"
  [ "$(grep -cF -- "$words" stderr)" = 1 ] && sed 's/.*"warnings"//' stdout | grep -qF -- "$words"
  tap_report $? "warning: $words" || tap_show_output
}

# is_quiet NAME passes if the latest run succeeded without a warning.
is_quiet() {
  grep -qF '"warnings": []' stdout && ! grep -q warning stderr
  tap_report $? "$1" || tap_show_output
}

grid square.msh 12 6 1 1
grid apart.msh 2 2 1 1 1.5
grid patch.msh 2 2 0.3 0.7

# A soft ring that is one cell thick has no nodes of its own at order 1. By symmetry, the island in it is at 0.5.
check_thin_ring() {
  radius='max(abs(x - 0.5), abs(y - 0.5) / 2)'
  soft="if(abs($radius - 1/8) < 1/24, 1e-10, 1)"
  set -- solve square.msh --order 1 --probe 0.5,0.5 "$@"
  island() { sed -n 's/.*"u": \[\([^],]*\).*/\1/p' stdout; }
  run "$@" --diffusion "$soft" --dirichlet left=0 --dirichlet right=1
  tap_near "an island in a thin ring" "$(island)" 0.5 1e-7
  run "$@" --diffusion "$soft, 2 * $soft" --robin left=1e3 --robin right=1e3 --neumann right=1e3
  tap_near "  with a matrix, between penalties" "$(island)" 0.5 1e-7
  run "$@" --physics elasticity --young "$soft" --poisson 0.3 --dirichlet left=0 --dirichlet right=1,0
  tap_near "  in elasticity" "$(island)" 0.5 1e-7
  # With only a reaction in the ring, the island's level hardly depends on how small that is.
  run "$@" --diffusion "$soft > 0.5" --reaction "($soft < 0.5) * 1e-12" --dirichlet left=0 --dirichlet right=1
  weakly=$(island)
  run "$@" --diffusion "$soft > 0.5" --reaction "($soft < 0.5) * 1e-4" --dirichlet left=0 --dirichlet right=1
  tap_near "  held by a reaction alone" "$weakly" "$(island)" 1e-4
  warns "may be wholly wrong" "$@" --diffusion "$soft ^ 3" --dirichlet left=0 --dirichlet right=1
  # The gradient of a potential that is constant on the island has no curl, and hardly any mass.
  field='if(x < 0.5, -1, 1)'
  run "$@" --physics maxwell --reaction "$soft" --rhs "$soft * $field, 0" --dirichlet "$field, 0" --exact "$field, 0"
  holds "  and in H(curl)" "$(value l2_error)" 1e-6 "a < b"
}

check_verdicts() {
  for preconditioner in "$@"; do
    options="square.msh --order 2 --preconditioner $preconditioner"
    middle='abs(x - 0.5) < 1/6'
    # shellcheck disable=SC2086
    {
      # The energy is 1 over the layers' resistances in series.
      run solve $options --diffusion "if($middle, 0.03, 400)" --dirichlet left=300 --dirichlet right=301
      tap_near "$preconditioner: copper and foam at 300 K" "$(value energy)" 0.08998650202469629 1e-8
      holds "  and the scaled residual is reported" "$(value scaled_residual)" "$(value residual)" "a > 0 && a <= 1e-8 && b <= 1e-8"
      is_quiet "  without a warning"
      run solve $options --dirichlet left=1e7 --rhs 2e-2 --exact '1e7 + 2e-2 * (x - x^2 / 2)'
      holds "$preconditioner: a large constant" "$(value l2_error)" 1e-7 "a < b"
      [ "$preconditioner" = none ] && continue
      check_thin_ring --preconditioner "$preconditioner"
      run solve $options --diffusion "if($middle, 1e-11, 1e-2)" --dirichlet left=120 --dirichlet right=100 \
        --exact '120 - 60 * min(max(x - 1/3, 0), 1/3)'
      holds "$preconditioner: clay in gravel" "$(value l2_error)" 1e-6 "a < b"
      run solve $options --diffusion "if($middle, 1e10, 1)" --dirichlet left=0 --dirichlet right=1 \
        --exact '1.5 * (min(x, 1/3) + max(x - 2/3, 0))'
      holds "$preconditioner: a stiff layer that floats" "$(value l2_error)" 1e-7 "a < b"
      run solve $options --robin left=1e10 --neumann left=1e10 --dirichlet right=0 --exact 1-x
      holds "$preconditioner: a penalty" "$(value l2_error)" 1e-7 "a < b"
      run solve $options --diffusion 1e9 --reaction 1 --rhs x --neumann left=-1e9 --neumann right=1e9 --exact x
      holds "$preconditioner: a body that is barely held" "$(value l2_error)" 1e-5 "a < b"
      run solve apart.msh --order 2 --refine 2 --preconditioner "$preconditioner" --dirichlet left=0 --dirichlet right=1e8 --rhs 1
      tap_near "$preconditioner: a constant on one of two parts" "$(value energy)" 0.666666667 1e-5
      run solve $options --diffusion "if($middle, 1e8, 1)" --neumann left=-1 --neumann right=1
      tap_near "$preconditioner: a contrast with nothing fixed" "$(value energy)" 0.66666667 1e-7
    }
  done
  for level in 0 1e-14 1e-11; do
    run solve patch.msh --order 1 --dirichlet "x + 3 * y - 1.2 + $level" --exact "x + 3 * y - 1.2 + $level"
    holds "fixed values that cancel to $level at the only free node" "$(value l2_error)" 1e-15 "a < b"
    is_quiet "  without a warning"
  done
  warns "rounding limits the accuracy" solve square.msh --order 2 --dirichlet '1e12 + x' --exact '1e12 + x'
  holds "  and says how far" "$(value rounding_error)" "$(value l2_error)" "a > b / 0.29 / 10 && a < 0.01"
  warns "rounding limits the accuracy" solve square.msh --order 2 --dirichlet 1e20 --rhs 1
  run solve square.msh --order 2 --dirichlet 300 --exact 300
  is_quiet "a constant solution needs no warning"
  holds "  and is right to rounding" "$(value l2_error)" 1e-11 "a < b"
  run solve square.msh --order 2 --robin 1e-3 --neumann 0.3 --exact 300
  is_quiet "nor does one that the load holds"
  warns "add up to 0.019, which has been taken out" solve square.msh --order 2 --rhs 1 --neumann right=-0.981
  for hold in "--reaction 1" "--convection 1,0"; do
    # shellcheck disable=SC2086
    run solve square.msh --order 1 --diffusion 'exp(-90 * x)' $hold --rhs 1+y --dirichlet left=0 --preconditioner jacobi
    is_quiet "a soft material is no concern beside $hold"
  done
  run solve square.msh --order 2 --dirichlet 0 --rhs 1 --preconditioner jacobi --atol 1e-4
  holds "--atol ends a solve early" "$(value residual)" 1e-4 "a > b && a < 100 * b"
}

check_meanings() {
  grid touching.msh 2 2 1 1 1
  ends="--order 2 --dirichlet left=0 --dirichlet right=3"
  # shellcheck disable=SC2086
  {
    warns "two parts of the mesh touch or overlap near (1," solve touching.msh $ends
    run solve apart.msh $ends
    is_quiet "parts that lie apart and are held need no warning"
    refuses 2 "--neumann: group 5 has a name in the mesh file, but no elements" solve square.msh $ends --neumann unused=1
    refuses 2 "--rhs: group 4 has a name in the mesh file, but no elements" solve square.msh $ends --rhs second=1
    warns "--neumann on 'left' has no effect" solve square.msh $ends --neumann left=1
    warns "--dirichlet on 'left' has no effect, since a later" solve square.msh --order 1 --dirichlet left=1 --dirichlet 0
    run solve apart.msh $ends --exact first=0 --exact second=3
    holds "tagged formulas of --exact may cover the cells" "$(value l2_error)" 1e-7 "a < b"
    refuses 2 "--exact leaves out 4 of the 8 cells" solve apart.msh $ends --exact first=0 --exact 3=0
  }
  warns "in 2 parts, and nothing holds 1 of them" solve apart.msh --order 2 --dirichlet left=1
  refuses 2 "against its net load of 2" solve apart.msh --order 2 --dirichlet left=1 --rhs 2
  grep -q "nothing holds the one with cell [5-8] " stderr
  tap_report $? "  which names a cell of that part"
  run solve apart.msh --order 2 --dirichlet left=1 --rhs 2 --reaction second=1
  is_quiet "a reaction holds a part"

  # shellcheck disable=SC2016
  printf '%s\n' '$MeshFormat' '2.2 0 8' '$EndMeshFormat' '$Nodes' 4 '1 0 0 0' '2 1 0 0' '3 0 1 0' '4 0 0 1' '$EndNodes' \
    '$Elements' 4 '1 2 2 1 1 1 3 2' '2 2 2 1 1 1 2 4' '3 2 2 1 1 2 3 4' '4 2 2 1 1 1 4 3' '$EndElements' >closed.msh
  refuses 2 "--dirichlet reaches nothing: the mesh is closed" solve closed.msh --order 2 --dirichlet 5

  cp square.msh kept.msh
  ln -sf kept.msh link.vtu
  refuses 2 "is the input mesh" solve kept.msh --order 1 --dirichlet 0 --output ./link.vtu
  tap_ok "  which stays as it was" cmp square.msh kept.msh
}
