// Every basis type and map type of MFEM's on every shape, and its other collections of scalar elements.
#include "tests/mfem/support.hpp"

using namespace mfem;

namespace {

constexpr int kOrder = 2;

// MFEM's elements of one order and basis type share their polynomials, and each use leaves them scaled for its own map
// type. So before Weft assembles, an element of the other map type is used.
void UseOtherMapType(const FiniteElementSpace &space) {
  const auto *const l2 = dynamic_cast<const L2_FECollection *>(space.FEColl());
  if (!l2) return;
  const FiniteElement &own = *space.GetFE(0);
  const L2_FECollection other(own.GetOrder(), 1, l2->GetBasisType(),
                              own.GetMapType() == FiniteElement::VALUE ? FiniteElement::INTEGRAL
                                                                       : FiniteElement::VALUE);
  Vector values(own.GetOrder() + 1);
  other.FiniteElementForGeometry(Geometry::SEGMENT)->CalcShape(Geometries.GetCenter(Geometry::SEGMENT), values);
}

// `disturbed` is the space whose tables are under test.
template <class Own, class DropIn>
void CheckSquare(const std::string &name, FiniteElementSpace &space, const FiniteElementSpace &disturbed,
                 Coefficient &c) {
  BilinearForm full(&space), partial(&space);
  Partial<weft::BilinearForm> fused(&space);
  partial.SetAssemblyLevel(AssemblyLevel::PARTIAL);
  Assemble(full, {new Own(c)});
  UseOtherMapType(disturbed);
  CompareForms(Assemble(fused, {new Own(c)}), full, name + ", form");
  UseOtherMapType(disturbed);
  CompareForms(Assemble(partial, {new DropIn(c)}), full, name + ", integrator");
}

// MFEM's mixed form gathers a continuous space in lexicographic order, and aborts where there is none.
bool MixedFormGathers(const FiniteElementSpace &space) {
  const auto *const nodal = dynamic_cast<const NodalFiniteElement *>(space.GetFE(0));
  return space.IsDGSpace() || UsesTensorBasis(space) || (nodal && nodal->GetLexicographicOrdering().Size() > 0);
}

void CheckGradient(const std::string &name, FiniteElementSpace &trial, FiniteElementSpace &test, Coefficient &c) {
  MixedBilinearForm full(&trial, &test), partial(&trial, &test);
  Partial<weft::MixedBilinearForm> fused(&trial, &test);
  Assemble(full, {new GradientIntegrator(c)});
  UseOtherMapType(trial);
  CompareProducts(Assemble(fused, {new GradientIntegrator(c)}), full, name + ", form");
  if (!MixedFormGathers(trial)) return;
  partial.SetAssemblyLevel(AssemblyLevel::PARTIAL);
  UseOtherMapType(trial);
  CompareProducts(Assemble(partial, {new weft::GradientIntegrator(c)}), full, name + ", integrator");
}

void CheckBoundary(const std::string &name, FiniteElementSpace &space, Coefficient &c) {
  BilinearForm full(&space);
  Partial<weft::BilinearForm> fused(&space);
  for (BilinearForm *const form : {&full, static_cast<BilinearForm *>(&fused)}) {
    form->AddBoundaryIntegrator(new MassIntegrator(c));
    form->AddBoundaryIntegrator(new DiffusionIntegrator);
  }
  CompareForms(Assemble(fused, {}), Assemble(full, {}), name + " on the boundary");
}

// The collection in each of its roles: trial space, test space and coefficient.
void InEachRole(Mesh &mesh, const FiniteElementCollection &collection) {
  const int dimension = mesh.Dimension();
  const std::string name = collection.Name();
  H1_FECollection h1(1, dimension);
  FiniteElementSpace space(&mesh, &collection), vectors(&mesh, &collection, dimension), linear(&mesh, &h1);
  FunctionCoefficient c(Smooth);
  CheckSquare<MassIntegrator, weft::MassIntegrator>(name + " mass", space, space, c);
  CheckSquare<DiffusionIntegrator, weft::DiffusionIntegrator>(name + " diffusion", space, space, c);
  CheckSquare<VectorMassIntegrator, weft::VectorMassIntegrator>(name + " vector mass", vectors, space, c);
  CheckSquare<VectorDiffusionIntegrator, weft::VectorDiffusionIntegrator>(name + " vector diffusion", vectors, space,
                                                                          c);
  // MFEM has no rule for the gradient of a refined element.
  if (space.GetFE(0)->Space() != FunctionSpace::rQk) CheckGradient(name + " gradient", space, vectors, c);
  if (dimension > 1 && collection.GetContType() == FiniteElementCollection::CONTINUOUS) CheckBoundary(name, space, c);

  GridFunction field(&space);
  field = Random(field.Size(), 6);
  GridFunctionCoefficient nodal(&field);
  CheckSquare<MassIntegrator, weft::MassIntegrator>(name + " coefficient", linear, space, nodal);
}

// By least squares: MFEM's own projection onto Bernstein pyramids is so rough that it inverts cells.
void FitPositions(GridFunction &positions) {
  VectorFunctionCoefficient identity(positions.VectorDim(), [](const Vector &x, Vector &y) { y = x; });
  LinearForm moments(positions.FESpace());
  BilinearForm inverse_mass(positions.FESpace());
  const IntegrationRule &rule = IntRules.Get(positions.FESpace()->GetFE(0)->GetGeomType(), 4 * kOrder);
  moments.AddDomainIntegrator(new VectorDomainLFIntegrator(identity));
  (*moments.GetDLFI())[0]->SetIntRule(&rule);
  moments.Assemble();
  auto *const mass = new VectorMassIntegrator;
  mass->SetIntRule(&rule);
  Assemble(inverse_mass, {new InverseIntegrator(mass)}).Mult(moments, positions);
}

// The collection as that of the mesh's nodes.
void AsGeometry(const Mesh &straight, const FiniteElementCollection &collection) {
  Mesh mesh(straight);
  H1_FECollection h1(1, mesh.Dimension());
  FiniteElementSpace nodes(&mesh, &collection, mesh.Dimension());
  GridFunction positions(&nodes);
  if (nodes.IsDGSpace()) FitPositions(positions);
  else mesh.GetNodes(positions);
  mesh.NewNodes(positions);
  positions.Add(1e-6, Random(nodes.GetVSize(), 7)); // more would invert some of MFEM's L2 pyramids
  FiniteElementSpace linear(&mesh, &h1);
  FunctionCoefficient c(Smooth);
  CheckSquare<DiffusionIntegrator, weft::DiffusionIntegrator>(collection.Name() + std::string(" nodes"), linear, nodes,
                                                              c);
}

// MFEM builds serendipity elements on quadrilaterals alone.
bool HasH1(int basis, Element::Type type) {
  if (basis == BasisType::Serendipity) return type == Element::QUADRILATERAL;
  return basis == BasisType::Positive || FiniteElement::IsClosedType(basis);
}

void BasisTypes(Element::Type type) {
  Mesh mesh = MakeMesh(type, 0);
  for (int basis = 0; basis < BasisType::NumBasisTypes; basis++) {
    if (HasH1(basis, type)) {
      const H1_FECollection h1(kOrder + 1, mesh.Dimension(), basis);
      InEachRole(mesh, h1);
      if (basis != BasisType::Serendipity) AsGeometry(mesh, h1); // MFEM cannot project a mesh onto these
    }
    if (basis != BasisType::Positive && !FiniteElement::IsOpenType(basis)) continue; // MFEM has no such L2 elements
    for (const int map : {FiniteElement::VALUE, FiniteElement::INTEGRAL})
      InEachRole(mesh, L2_FECollection(kOrder, mesh.Dimension(), basis, map));
    AsGeometry(mesh, L2_FECollection(kOrder, mesh.Dimension(), basis));
  }
}

template <class... Collections> void Each(Element::Type type) {
  Mesh mesh = MakeMesh(type, 0);
  (InEachRole(mesh, Collections()), ...);
}

void FixedOrders() {
  for (const Element::Type type :
       {Element::TRIANGLE, Element::QUADRILATERAL, Element::TETRAHEDRON, Element::HEXAHEDRON})
    Each<LinearFECollection, QuadraticFECollection, CubicFECollection, RefinedLinearFECollection>(type);
  for (const Element::Type type : {Element::TRIANGLE, Element::QUADRILATERAL})
    Each<CrouzeixRaviartFECollection, Const2DFECollection, LinearDiscont2DFECollection,
         GaussLinearDiscont2DFECollection, QuadraticDiscont2DFECollection, GaussQuadraticDiscont2DFECollection,
         CubicDiscont2DFECollection>(type);
  Each<QuadraticPosFECollection, P1OnQuadFECollection, QuadraticPosDiscont2DFECollection>(Element::QUADRILATERAL);
  for (const Element::Type type : {Element::TETRAHEDRON, Element::HEXAHEDRON})
    Each<LinearNonConf3DFECollection, Const3DFECollection, LinearDiscont3DFECollection, QuadraticDiscont3DFECollection>(
        type);
}

} // namespace

void AddBasisCases(Cases &cases) {
  cases.insert({
      {"bases-segments", [] { BasisTypes(Element::SEGMENT); }},
      {"bases-quadrilaterals", [] { BasisTypes(Element::QUADRILATERAL); }},
      {"bases-triangles", [] { BasisTypes(Element::TRIANGLE); }},
      {"bases-hexahedra", [] { BasisTypes(Element::HEXAHEDRON); }},
      {"bases-tetrahedra", [] { BasisTypes(Element::TETRAHEDRON); }},
      {"bases-prisms", [] { BasisTypes(Element::WEDGE); }},
      {"bases-pyramids", [] { BasisTypes(Element::PYRAMID); }},
      {"fixed-orders", FixedOrders},
  });
}
