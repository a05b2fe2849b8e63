# Prints the unit box with two cells a side as a Gmsh 2.2 file. The sides x = 0 and x = 1 are the groups "left" and
# "right", and the halves between them are "soft" and "hard".
# usage: awk -v soft=SHAPE -v hard=SHAPE -f box.awk

# Corner c of the cube at (i, j, k) has the bits of c as its steps in x, y and z.
function add(type, group, corners,    count, corner, line, n, c) {
  count = split(corners, corner, " ")
  line = ++elements " " type " 2 " group " " group
  for (n = 1; n <= count; n++) {
    c = corner[n]
    line = line " " (1 + i + c % 2 + 3 * (j + int(c / 2) % 2) + 9 * (k + int(c / 4)))
  }
  lines[elements] = line
}

function add_all(description, group, shift,    count, parts, n) {
  count = split(description, parts, ",")
  i += shift
  for (n = 2; n <= count; n++) add(parts[1], group, parts[n])
  i -= shift
}

BEGIN {
  cells["segment"] = "1,0 1"
  sides["segment"] = "15,0"
  cells["quadrilateral"] = "3,0 1 3 2"
  cells["triangle"] = "2,0 1 3,0 3 2"
  sides["quadrilateral"] = sides["triangle"] = "1,0 2"
  cells["hexahedron"] = "5,0 1 3 2 4 5 7 6"
  cells["prism"] = "6,0 1 3 4 5 7,0 3 2 4 7 6"
  sides["hexahedron"] = sides["prism"] = "3,0 2 6 4"
  cells["tetrahedron"] = "4,0 1 3 7,0 5 1 7,0 3 2 7,0 2 6 7,0 4 5 7,0 6 4 7"
  sides["tetrahedron"] = "2,0 2 6,0 6 4"
  dimension = soft == "segment" ? 1 : soft == "quadrilateral" || soft == "triangle" ? 2 : 3

  for (cube = 0; cube < 2 ^ dimension; cube++) {
    i = cube % 2; j = int(cube / 2) % 2; k = int(cube / 4)
    add_all(cells[i ? hard : soft], 11 + i, 0)
    add_all(sides[i ? hard : soft], 1 + i, i)
  }
  print "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n4"
  print dimension - 1, "1 \"left\"\n" dimension - 1, "2 \"right\""
  print dimension, "11 \"soft\"\n" dimension, "12 \"hard\"\n$EndPhysicalNames\n$Nodes\n" 3 ^ dimension
  for (n = 0; n < 3 ^ dimension; n++) print n + 1, n % 3 / 2, int(n / 3) % 3 / 2, int(n / 9) / 2
  print "$EndNodes\n$Elements\n" elements
  for (n = 1; n <= elements; n++) print lines[n]
  print "$EndElements"
}
