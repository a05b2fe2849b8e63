// Every shape in one mesh: a square of quadrilaterals and a triangle of triangles, raised into hexahedra and prisms,
// with tetrahedra on top of the prisms. The area is 3/2 and the volume 2. With `curved`, the triangle is a quarter disc.
DefineConstant[ solid = 1, curved = 0 ];
Point(1) = {0, 0, 0}; Point(2) = {1, 0, 0}; Point(3) = {0, 1, 0}; Point(4) = {-1, 1, 0}; Point(5) = {-1, 0, 0};
Line(1) = {1, 2}; Line(3) = {3, 1}; Line(4) = {3, 4}; Line(5) = {4, 5}; Line(6) = {5, 1};
If (curved) Circle(2) = {2, 1, 3}; Else Line(2) = {2, 3}; EndIf
Curve Loop(1) = {1, 2, 3}; Plane Surface(1) = {1};
Curve Loop(2) = {-3, 4, 5, 6}; Plane Surface(2) = {2};
Transfinite Curve{:} = 2 + curved; Transfinite Surface{2}; Recombine Surface{2};
Mesh.MeshSizeMin = 2;
If (!curved) Transfinite Surface{1}; EndIf
If (solid)
  low[] = Extrude{0, 0, 1}{Surface{1}; Layers{1}; Recombine;};
  side[] = Extrude{0, 0, 1}{Surface{2}; Layers{1}; Recombine;};
  If (curved) top[] = Extrude{0, 0, 1}{Surface{low[0]};}; Else top[] = Extrude{0, 0, 1}{Surface{low[0]}; Layers{1};}; EndIf
  Physical Volume("lower part", 110) = {low[1], side[1]};
  Physical Volume("tower", 150) = {top[1]};
  Physical Surface("floor", 1) = {1, 2};
  Physical Surface("ceiling", 2) = {low[0]};
  Physical Curve("edge", 3) = {5};
Else
  Physical Surface("square", 110) = {2};
  Physical Surface("all", 150) = {1, 2};
  Physical Curve("left", 1) = {5};
  Physical Curve("slope", 2) = {2};
EndIf
Physical Point("tip", 7) = {2};
