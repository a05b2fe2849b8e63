// Every integrator, in Weft's forms and in MFEM's, on every kind of mesh, space, coefficient and rule.
#include "tests/mfem/support.hpp"

using namespace mfem;

namespace {

// MFEM's partial assembly gathers elements of one shape and order only.
bool IsUniform(const FiniteElementSpace &space) {
  return space.GetMesh()->GetNumGeometries(space.GetMesh()->Dimension()) == 1 && !space.IsVariableOrder();
}

template <class Own, class DropIn, class... Arguments>
void Square(const std::string &name, FiniteElementSpace &space, Arguments &&...arguments) {
  BilinearForm full(&space), partial(&space);
  Partial<weft::BilinearForm> fused(&space);
  Assemble(full, {new Own(arguments...)});
  CompareForms(Assemble(fused, {new Own(arguments...)}), full, name + ", form");
  if (!IsUniform(space)) return;
  partial.SetAssemblyLevel(AssemblyLevel::PARTIAL);
  CompareForms(Assemble(partial, {new DropIn(arguments...)}), full, name + ", integrator");
}

template <class... Arguments> void Mass(const std::string &name, FiniteElementSpace &space, Arguments &&...arguments) {
  Square<MassIntegrator, weft::MassIntegrator>(name + "mass", space, arguments...);
}

template <class... Arguments>
void Diffusion(const std::string &name, FiniteElementSpace &space, Arguments &&...arguments) {
  Square<DiffusionIntegrator, weft::DiffusionIntegrator>(name + "diffusion", space, arguments...);
}

void Gradient(const std::string &name, FiniteElementSpace &trial, FiniteElementSpace &test, Coefficient *c) {
  MixedBilinearForm full(&trial, &test), partial(&trial, &test);
  Partial<weft::MixedBilinearForm> fused(&trial, &test);
  Assemble(full, {new GradientIntegrator(c)});
  CompareProducts(Assemble(fused, {new GradientIntegrator(c)}), full, name + "gradient, form");
  if (!IsUniform(trial)) return;
  partial.SetAssemblyLevel(AssemblyLevel::PARTIAL);
  CompareProducts(Assemble(partial, {new weft::GradientIntegrator(c)}), full, name + "gradient, integrator");
}

void OnMesh(Mesh mesh, int order) {
  const int dimension = mesh.Dimension();
  H1_FECollection h1(order, dimension), h1_below(std::max(order - 1, 1), dimension);
  FiniteElementSpace space(&mesh, &h1), vectors(&mesh, &h1_below, dimension);
  FunctionCoefficient c(Smooth);
  Mass("", space, c);
  Diffusion("", space);
  if (dimension == mesh.SpaceDimension()) Gradient("", space, vectors, &c);
}

Mesh Periodic() {
  const Mesh box = Mesh::MakeCartesian2D(3, 4, Element::QUADRILATERAL);
  return Mesh::MakePeriodic(box, box.CreatePeriodicVertexMapping({Vector({1.0, 0.0})}));
}

Mesh Surface() {
  Mesh mesh = MakeMesh(Element::QUADRILATERAL, 0);
  mesh.SetCurvature(2, false, 3);
  mesh.Transform(Bend);
  return mesh;
}

// Nodes of order 2 that describe straight cells.
Mesh Straight() {
  Mesh mesh = MakeMesh(Element::HEXAHEDRON, 0);
  mesh.SetCurvature(2);
  return mesh;
}

// A quarter of an annulus, in 16 cells.
Mesh Nurbs() {
  std::istringstream text(
      "MFEM NURBS mesh v1.0\ndimension 2 elements 1 1 3 0 1 2 3 boundary 4 1 1 0 1 1 1 1 2 1 1 2 3 1 1 3 0 edges 4 "
      "0 0 1 0 3 2 1 0 3 1 1 2 vertices 4 patches knotvectors 2 1 2 0 0 1 1 2 3 0 0 0 1 1 1 dimension 2 "
      "controlpoints_cartesian 1 0 1 2 0 1 1 1 0.70710678118654752 2 2 0.70710678118654752 0 1 1 0 2 1\n");
  Mesh mesh(text);
  mesh.DegreeElevate(1, 2);
  mesh.UniformRefinement();
  mesh.UniformRefinement();
  return mesh;
}

void Adaptive() {
  Mesh mesh = MakeMesh(Element::QUADRILATERAL, 0);
  mesh.GeneralRefinement(Array<int>({1, 7}), 1);
  H1_FECollection h1(2, 2);
  FiniteElementSpace space(&mesh, &h1);
  Diffusion("hanging nodes, ", space);
  space.SetElementOrder(3, 3);
  space.SetElementOrder(8, 3);
  space.Update(false);
  Diffusion("variable order, ", space);
}

void Components(Element::Type type, Ordering::Type ordering) {
  Mesh mesh = MakeMesh(type, 2);
  const int dimension = mesh.Dimension();
  H1_FECollection h1(2, dimension);
  L2_FECollection l2(1, dimension);
  FiniteElementSpace scalars(&mesh, &h1), vectors(&mesh, &h1, dimension, ordering), four(&mesh, &h1, 4, ordering);
  FiniteElementSpace broken(&mesh, &l2, dimension, ordering);
  FunctionCoefficient c(Smooth);
  Square<VectorMassIntegrator, weft::VectorMassIntegrator>("vector mass", vectors, c);
  Square<VectorDiffusionIntegrator, weft::VectorDiffusionIntegrator>("vector diffusion", four, c, 4);
  VectorFunctionCoefficient diagonal(dimension, Bend);
  MatrixFunctionCoefficient matrix(dimension, Skewed);
  Square<VectorMassIntegrator, weft::VectorMassIntegrator>("vector mass by a diagonal", vectors, diagonal);
  Square<VectorMassIntegrator, weft::VectorMassIntegrator>("vector mass by a matrix", vectors, matrix);
  Square<VectorDiffusionIntegrator, weft::VectorDiffusionIntegrator>("vector diffusion by a matrix", vectors, matrix);
  Gradient("L2 ", scalars, broken, nullptr);
}

void Elements() {
  Mesh mesh = MakeMesh(Element::QUADRILATERAL, 2);
  H1_FECollection h1(2, 2), bernstein(3, 2, BasisType::Positive);
  L2_FECollection constants(0, 2), integrals(2, 2, BasisType::GaussLegendre, FiniteElement::INTEGRAL);
  FiniteElementSpace scalars(&mesh, &h1), positive(&mesh, &bernstein), flat(&mesh, &constants);
  FiniteElementSpace densities(&mesh, &integrals), fluxes(&mesh, &integrals, 2);
  Diffusion("Bernstein ", positive);
  Mass("order 0 ", flat);
  Mass("INTEGRAL ", densities);
  Gradient("INTEGRAL ", scalars, fluxes, nullptr);
}

void Rules() {
  Mesh mesh = MakeMesh(Element::QUADRILATERAL, 0);
  H1_FECollection h1(3, 2);
  FiniteElementSpace space(&mesh, &h1);
  IntegrationRules lobatto(0, Quadrature1D::GaussLobatto);
  Diffusion("collocated ", space, &lobatto.Get(Geometry::SQUARE, 5));
  Mass("coarse ", space, &IntRules.Get(Geometry::SQUARE, 3));
  IntegrationRule x = IntRules.Get(Geometry::SEGMENT, 7), y = lobatto.Get(Geometry::SEGMENT, 5);
  const IntegrationRule uneven(x, y);
  Diffusion("a rule for each direction, ", space, &uneven);
}

void ScalarCoefficients() {
  Mesh mesh = MakeMesh(Element::QUADRILATERAL, 2);
  H1_FECollection h1(2, 2);
  FiniteElementSpace space(&mesh, &h1);
  ConstantCoefficient constant(-2.5);
  Vector pieces({3.0, 0.25});
  PWConstCoefficient piecewise(pieces);
  Mass("constant ", space, constant);
  Mass("piecewise ", space, piecewise);

  FiniteElementSpace pairs(&mesh, &h1, 2);
  GridFunction field(&space), pair(&pairs);
  field = Random(field.Size(), 6);
  pair = Random(pair.Size(), 7);
  GridFunctionCoefficient nodal(&field), second(&pair, 2);
  Mass("GridFunction ", space, nodal);
  Mass("component of a GridFunction ", space, second);

  QuadratureSpace points(&mesh, 7);
  QuadratureFunction values(&points);
  values = Random(values.Size(), 8);
  QuadratureFunctionCoefficient given(values);
  Mass("QuadratureFunction ", space, given, &points.GetIntRule(0));
}

void MatrixCoefficients() {
  Mesh mesh = MakeMesh(Element::HEXAHEDRON, 0);
  H1_FECollection h1(2, 3);
  FiniteElementSpace space(&mesh, &h1);
  FunctionCoefficient c(Smooth);
  const DenseMatrix skewed({{3.0, 1.0, 0.0}, {-0.5, 2.0, 0.25}, {0.75, 0.0, 1.0}});
  MatrixConstantCoefficient constant(skewed);
  ScalarMatrixProductCoefficient varying(c, constant);
  VectorFunctionCoefficient diagonal(3, Bend);
  Diffusion("constant matrix ", space, constant);
  Diffusion("matrix ", space, varying);
  Diffusion("diagonal ", space, diagonal);
}

// The marked integrator comes first, since MFEM's partial assembly clears all earlier terms of an unmarked diagonal.
template <class MassTerm, class DiffusionTerm, class Form>
void AddMarked(Form &form, Array<int> &marker, Coefficient &c) {
  form.AddDomainIntegrator(new MassTerm(c), marker);
  Assemble(form, {new DiffusionTerm});
}

void Markers() {
  Mesh mesh = MakeMesh(Element::QUADRILATERAL, 2);
  H1_FECollection h1(2, 2);
  FiniteElementSpace space(&mesh, &h1), vectors(&mesh, &h1, 2);
  GridFunction field(&space);
  field = Random(field.Size(), 6);
  GridFunctionCoefficient c(&field);
  Array<int> second({0, 1}), neither({0, 0}), sides({1, 0, 0, 1});

  BilinearForm full(&space);
  Partial<weft::BilinearForm> fused(&space);
  for (BilinearForm *const form : {&full, static_cast<BilinearForm *>(&fused)})
    form->AddBoundaryIntegrator(new MassIntegrator, sides);
  AddMarked<MassIntegrator, DiffusionIntegrator>(full, second, c);
  AddMarked<MassIntegrator, weft::DiffusionIntegrator>(fused, second, c);
  CompareForms(fused, full, "form");

  BilinearForm full_inside(&space), partial_inside(&space);
  partial_inside.SetAssemblyLevel(AssemblyLevel::PARTIAL);
  AddMarked<MassIntegrator, DiffusionIntegrator>(full_inside, second, c);
  AddMarked<weft::MassIntegrator, weft::DiffusionIntegrator>(partial_inside, second, c);
  CompareForms(partial_inside, full_inside, "integrators");

  second.HostRead(); // MFEM's partial assembly has moved it, and its mixed form does not fetch it back
  MixedBilinearForm full_gradient(&space, &vectors);
  Partial<weft::MixedBilinearForm> gradient(&space, &vectors);
  full_gradient.AddDomainIntegrator(new GradientIntegrator, second);
  gradient.AddDomainIntegrator(new GradientIntegrator, second);
  CompareProducts(Assemble(gradient, {}), Assemble(full_gradient, {}), "gradient");

  Partial<weft::BilinearForm> empty(&space);
  empty.AddDomainIntegrator(new MassIntegrator, neither);
  SparseMatrix zero(space.GetVSize());
  zero.Finalize();
  CompareProducts(Assemble(empty, {}), zero, "nothing marked");
}

void Boundary() {
  Mesh mesh = MakeMesh(Element::WEDGE, 2);
  H1_FECollection h1(3, 3);
  FiniteElementSpace space(&mesh, &h1);
  FunctionCoefficient c(Smooth);
  BilinearForm full(&space);
  Partial<weft::BilinearForm> fused(&space);
  for (BilinearForm *const form : {&full, static_cast<BilinearForm *>(&fused)}) {
    form->AddBoundaryIntegrator(new MassIntegrator(c));
    form->AddBoundaryIntegrator(new DiffusionIntegrator);
  }
  CompareForms(Assemble(fused, {}), Assemble(full, {}), "triangles and quadrilaterals");
}

// What Weft's integrators leave to MFEM's must not see Weft's data.
void Inherited() {
  Mesh mesh = MakeMesh(Element::QUADRILATERAL, 0);
  H1_FECollection h1(2, 2);
  FiniteElementSpace space(&mesh, &h1);
  BilinearForm full(&space), legacy(&space), element(&space), partial(&space);
  element.SetAssemblyLevel(AssemblyLevel::ELEMENT);
  partial.SetAssemblyLevel(AssemblyLevel::PARTIAL);
  Assemble(full, {new MassIntegrator, new DiffusionIntegrator});
  CompareProducts(Assemble(legacy, {new weft::MassIntegrator, new weft::DiffusionIntegrator}), full, "LEGACY");
  CompareProducts(Assemble(element, {new weft::MassIntegrator, new weft::DiffusionIntegrator}), full, "ELEMENT");

  BilinearForm robin(&space);
  robin.AddBoundaryIntegrator(new MassIntegrator);
  partial.AddBoundaryIntegrator(new weft::MassIntegrator);
  Assemble(robin, {new MassIntegrator, new DiffusionIntegrator});
  CompareForms(Assemble(partial, {new MassIntegrator, new weft::DiffusionIntegrator}), robin,
               "on the boundary, and beside MFEM's");
}

} // namespace

void AddMatrixCases(Cases &cases) {
  cases.insert({
      {"segments", [] { OnMesh(MakeMesh(Element::SEGMENT, 0), 5); }},
      {"quadrilaterals", [] { OnMesh(MakeMesh(Element::QUADRILATERAL, 0), 1); }},
      {"curved-quadrilaterals", [] { OnMesh(MakeMesh(Element::QUADRILATERAL, 3), 7); }},
      {"hexahedra", [] { OnMesh(MakeMesh(Element::HEXAHEDRON, 0), 4); }},
      {"straight-hexahedra", [] { OnMesh(Straight(), 2); }},
      {"curved-hexahedra", [] { OnMesh(MakeMesh(Element::HEXAHEDRON, 2), 3); }},
      {"triangles", [] { OnMesh(MakeMesh(Element::TRIANGLE, 0), 4); }},
      {"tetrahedra", [] { OnMesh(MakeMesh(Element::TETRAHEDRON, 0), 3); }},
      {"curved-tetrahedra", [] { OnMesh(MakeMesh(Element::TETRAHEDRON, 2), 2); }},
      {"prisms", [] { OnMesh(MakeMesh(Element::WEDGE, 0), 2); }},
      {"mixed-plane", [] { OnMesh(MakeMixedMesh(2, 2), 3); }},
      {"mixed-solid", [] { OnMesh(MakeMixedMesh(3, 0), 2); }},
      {"periodic", [] { OnMesh(Periodic(), 2); }},
      {"surface", [] { OnMesh(Surface(), 2); }},
      {"nurbs", [] { OnMesh(Nurbs(), 3); }},
      {"adaptive", Adaptive},
      {"by-nodes", [] { Components(Element::HEXAHEDRON, Ordering::byNODES); }},
      {"by-vdim", [] { Components(Element::HEXAHEDRON, Ordering::byVDIM); }},
      {"by-vdim-triangles", [] { Components(Element::TRIANGLE, Ordering::byVDIM); }},
      {"elements", Elements},
      {"rules", Rules},
      {"scalar-coefficients", ScalarCoefficients},
      {"matrix-coefficients", MatrixCoefficients},
      {"markers", Markers},
      {"boundary", Boundary},
      {"inherited", Inherited},
  });
}
