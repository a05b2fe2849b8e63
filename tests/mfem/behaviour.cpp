// The forms in use: solving, assembling again, where vectors live, and what is refused.
#include "tests/mfem/support.hpp"

#include <cstring>

using namespace mfem;

namespace {

// A quadratic lies in the space on these meshes, whose cells are affine. The hanging nodes need a prolongation.
void Poisson(Element::Type type, bool hanging) {
  Mesh mesh = Mesh::MakeCartesian3D(2, 2, 2, type);
  if (hanging) mesh.GeneralRefinement(Array<int>({0}), 1);
  H1_FECollection h1(2, 3);
  FiniteElementSpace space(&mesh, &h1);
  FunctionCoefficient exact([](const Vector &x) { return 1 + x(0) * x(0) + 2 * x(1) * x(1) - x(0) * x(2); });
  ConstantCoefficient source(-6);
  LinearForm b(&space);
  b.AddDomainIntegrator(new DomainLFIntegrator(source));
  b.Assemble();
  GridFunction expected(&space), u(&space);
  expected.ProjectCoefficient(exact);
  u = expected;

  weft::BilinearForm a(&space);
  a.SetAssemblyLevel(AssemblyLevel::PARTIAL);
  Solve(CGSolver(), Assemble(a, {new DiffusionIntegrator}), u, b, "form");
  CompareVectors(u, expected, "the solution is the polynomial");
}

void Rectangular() {
  Mesh mesh = MakeMesh(Element::QUADRILATERAL, 0);
  H1_FECollection h1(2, 2);
  FiniteElementSpace scalars(&mesh, &h1), vectors(&mesh, &h1, 2);
  Array<int> trial, test;
  scalars.GetBoundaryTrueDofs(trial);
  vectors.GetBoundaryTrueDofs(test);
  MixedBilinearForm full(&scalars, &vectors);
  weft::MixedBilinearForm fused(&scalars, &vectors);
  OperatorPtr A[2];
  Vector x = Random(scalars.GetVSize(), 1), b[] = {Random(vectors.GetVSize(), 2), Random(vectors.GetVSize(), 2)};
  Vector X[2], B[2];
  Assemble(full, {new GradientIntegrator}).FormRectangularLinearSystem(trial, test, x, b[0], A[0], X[0], B[0]);
  Assemble(fused, {new GradientIntegrator}).FormRectangularLinearSystem(trial, test, x, b[1], A[1], X[1], B[1]);
  CompareProducts(*A[1], *A[0], "the constrained gradient");
  CompareVectors(B[1], B[0], "its right-hand side");
}

void Changes() {
  Mesh mesh = MakeMesh(Element::QUADRILATERAL, 0);
  H1_FECollection h1(2, 2);
  FiniteElementSpace space(&mesh, &h1);
  ConstantCoefficient c(1);
  BilinearForm partial(&space);
  weft::BilinearForm fused(&space);
  partial.SetAssemblyLevel(AssemblyLevel::PARTIAL);
  Assemble(partial, {new weft::DiffusionIntegrator(c)});
  Assemble(fused, {new DiffusionIntegrator(c)});
  const auto compare = [&](const std::string &name) {
    BilinearForm full(&space);
    Assemble(full, {new DiffusionIntegrator(c)});
    CompareProducts(Assemble(fused, {}), full, name + ", form");
    CompareProducts(Assemble(partial, {}), full, name + ", integrator");
    for (const double a : {1.0, -0.5}) {
      const Vector x = Random(full.Width(), 1);
      Vector y = Random(full.Height(), 2), expected = y;
      fused.AddMult(x, y, a);
      full.AddMult(x, expected, a);
      CompareVectors(y, expected, name + ", AddMult");
    }
  };
  c.constant = 3;
  mesh.Transform(Bend);
  compare("a new coefficient and a moved mesh");
  mesh.UniformRefinement();
  space.Update();
  partial.Update();
  fused.Update();
  compare("a refined mesh");
}

bool OnDeviceOnly(const Vector &vector) {
  return vector.GetMemory().DeviceIsValid() && !vector.GetMemory().HostIsValid();
}

// MFEM marks a host copy as valid whenever it makes one.
void InPlace() {
  const char *device = nullptr;
  TAP_MUST(weft_context_get_info(weft::GetContext(), "device", &device));
  const bool cuda = Device::Allows(Backend::CUDA_MASK);
  tap_ok(device == (cuda ? "cuda:" + std::to_string(Device::GetId()) : "cpu"), "Weft runs on MFEM's device, %s",
         device);
  if (!cuda && !Device::Allows(Backend::DEBUG_DEVICE)) return tap_skip("MFEM has no device memory", "no host copies");

  Mesh mesh = MakeMesh(Element::QUADRILATERAL, 2);
  H1_FECollection h1(2, 2);
  FiniteElementSpace space(&mesh, &h1);
  QuadratureSpace points(&mesh, 7);
  QuadratureFunction values(&points);
  GridFunction field(&space);
  Vector x = Random(space.GetVSize(), 1), y(x.Size()), diagonal(x.Size());
  values = Random(values.Size(), 2);
  field = Random(field.Size(), 3);
  for (Vector *const vector : std::initializer_list<Vector *>{&x, &values, &field}) vector->ReadWrite();
  QuadratureFunctionCoefficient given(values);
  GridFunctionCoefficient nodal(&field);

  weft::BilinearForm fused(&space);
  Assemble(fused, {new MassIntegrator(given, &points.GetIntRule(0)), new DiffusionIntegrator(nodal)});
  tap_ok(OnDeviceOnly(values) && OnDeviceOnly(field), "assembly makes no host copy of the coefficients");
  fused.Mult(x, y);
  fused.AssembleDiagonal(diagonal);
  tap_ok(OnDeviceOnly(x) && OnDeviceOnly(y) && OnDeviceOnly(diagonal), "the form makes no host copy of a vector");

  weft::MassIntegrator integrator;
  integrator.AssemblePA(space);
  Vector in = Random(9 * mesh.GetNE(), 4), out = in;
  in.ReadWrite();
  integrator.AddMultPA(in, out);
  tap_ok(OnDeviceOnly(in) && OnDeviceOnly(out), "nor does an integrator");

  BilinearForm full(&space);
  Vector expected(x.Size());
  Assemble(full, {new MassIntegrator(given, &points.GetIntRule(0)), new DiffusionIntegrator(nodal)}).Mult(x, expected);
  CompareVectors(y, expected, "the product is right");
  tap_ok(!OnDeviceOnly(y), "reading it has made a host copy, which this test sees");
}

void Throws(weft_status status, const char *words, const std::function<void()> &action) {
  try {
    action();
    tap_ok(false, "an error says \"%s\"", words);
  } catch (const weft::Error &error) {
    if (!tap_ok(error.GetStatus() == status && std::strstr(error.what(), words), "an error says \"%s\"", words))
      tap_note("%s", error.what());
  }
}

void Refuses(weft_status status, const char *words, FiniteElementSpace &space, BilinearFormIntegrator *integrator) {
  weft::BilinearForm form(&space);
  form.AddDomainIntegrator(integrator);
  Throws(status, words, [&] { form.Assemble(); });
}

struct OwnMass : MassIntegrator {};

void Refusals() {
  constexpr weft_status unsupported = WEFT_ERROR_UNSUPPORTED, invalid = WEFT_ERROR_ARGUMENT;
  Mesh mesh = MakeMesh(Element::QUADRILATERAL, 0), mixed = MakeMixedMesh(2, 0);
  H1_FECollection h1(2, 2);
  L2_FECollection l2(1, 2);
  FiniteElementSpace space(&mesh, &h1), vectors(&mesh, &h1, 2), broken(&mesh, &l2);
  FiniteElementSpace elsewhere(&mixed, &h1);
  VectorConstantCoefficient two(Vector({1.0, 2.0})), three(Vector({1.0, 2.0, 3.0}));
  QuadratureSpace points(&mesh, 1);
  QuadratureFunction values(&points);
  QuadratureFunctionCoefficient given(values);

  Refuses(unsupported, "mfem::ConvectionIntegrator is not supported", space, new ConvectionIntegrator(two));
  Refuses(unsupported, "OwnMass is not supported", space, new OwnMass);
  Refuses(unsupported, "scalar coefficient only", vectors, new VectorMassIntegrator(two));
  Refuses(invalid, "use VectorMassIntegrator", vectors, new MassIntegrator);
  Refuses(invalid, "not the dimension of space, 2", space, new DiffusionIntegrator(three));
  Refuses(invalid, "a rule of 1 points, and the integrator another of 9", space, new MassIntegrator(given));

  weft::GradientIntegrator gradient;
  weft::MassIntegrator mass;
  Throws(invalid, "test space with vdim 2, not 1 and 1", [&] { gradient.AssemblePA(space, space); });
  Throws(invalid, "different meshes", [&] { gradient.AssemblePA(elsewhere, vectors); });
  Throws(unsupported, "one space for trial and test", [&] { mass.AssemblePA(space, broken); });
  Throws(unsupported, "one shape and order; use Weft's form", [&] { mass.AssemblePA(elsewhere); });

  Array<int> too_short({1});
  weft::BilinearForm marked(&space), faces(&broken), boundary(&broken), form(&space);
  marked.AddDomainIntegrator(new MassIntegrator, too_short);
  Throws(invalid, "element 1 has attribute 2, but the marker has size 1", [&] { marked.Assemble(); });
  faces.AddInteriorFaceIntegrator(new DGDiffusionIntegrator(-1, 1));
  Throws(unsupported, "face integrators", [&] { faces.Assemble(); });
  boundary.AddBoundaryIntegrator(new MassIntegrator);
  Throws(unsupported, "needs a continuous space", [&] { boundary.Assemble(); });

  Vector x = Random(space.GetVSize(), 1), y(x.Size()), small(3);
  Throws(unsupported, "always PARTIAL", [&] { form.SetAssemblyLevel(AssemblyLevel::FULL); });
  Throws(invalid, "call Assemble", [&] { form.Mult(x, y); });
  Assemble(form, {new MassIntegrator});
  Throws(invalid, "the output has size 3, but the operator needs 99", [&] { form.Mult(x, small); });
  Throws(invalid, "overlap", [&] { form.Mult(x, x); });
  form.Update();
  Throws(invalid, "also after Update", [&] { form.Mult(x, y); });

  std::istringstream text("MFEM NURBS mesh v1.0\ndimension 1 elements 1 1 1 0 1 boundary 2 1 0 0 2 0 1 edges 1 0 0 1 "
                          "vertices 2 knotvectors 1 1 2 0 0 1 1 weights 1 1\n"
                          "FiniteElementSpace\nFiniteElementCollection: NURBS1\nVDim: 1\nOrdering: 1\n\n0 1\n");
  Mesh spline(text);
  Refuses(unsupported, "NURBS", *spline.GetNodes()->FESpace(), new MassIntegrator);
}

// The map types other than VALUE and INTEGRAL, and elements that live on faces.
void OtherElements() {
  Mesh mesh = MakeMesh(Element::QUADRILATERAL, 0);
  for (const char *const name : {"ND_2D_P1", "RT_2D_P1", "ND_R2D_2D_P1", "RT_R2D_2D_P1", "H1_Trace_2D_P2",
                                 "ND_Trace_2D_P2", "RT_Trace_2D_P2", "DG_Iface_2D_P2"}) {
    const std::unique_ptr<FiniteElementCollection> collection(FiniteElementCollection::New(name));
    FiniteElementSpace space(&mesh, collection.get());
    Refuses(WEFT_ERROR_UNSUPPORTED, "needs scalar elements", space, new MassIntegrator);
  }
}

} // namespace

void AddBehaviourCases(Cases &cases) {
  cases.insert({
      {"solve", [] { Poisson(Element::TETRAHEDRON, false); }},
      {"solve-hanging", [] { Poisson(Element::HEXAHEDRON, true); }},
      {"rectangular", Rectangular},
      {"changes", Changes},
      {"in-place", InPlace},
      {"refusals", Refusals},
      {"other-elements", OtherElements},
  });
}
