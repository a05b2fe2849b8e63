// The forms in use: solving, assembling again, where vectors live, and what is left to MFEM or refused.
#include "tests/mfem/support.hpp"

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

  Partial<weft::BilinearForm> a(&space);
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
  Partial<weft::MixedBilinearForm> fused(&scalars, &vectors);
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
  Partial<weft::BilinearForm> fused(&space);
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
    Vector x = Random(full.Width(), 1), expected(x.Size());
    full.Mult(x, expected);
    fused.Mult(x, x);
    CompareVectors(x, expected, name + ", in place");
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

// It is far below what a lazy context compiles for. The script looks into the cache.
void SmallJob() {
  Mesh mesh = MakeMesh(Element::QUADRILATERAL, 0);
  H1_FECollection h1(2, 2);
  FiniteElementSpace space(&mesh, &h1);
  BilinearForm full(&space);
  Partial<weft::BilinearForm> fused(&space);
  Assemble(fused, {new MassIntegrator});
  const Vector x = Random(space.GetVSize(), 1);
  Vector y(x.Size());
  for (int i = 0; i < 5000; i++) fused.Mult(x, y);
  CompareForms(fused, Assemble(full, {new MassIntegrator}), "after many products");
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

  Partial<weft::BilinearForm> fused(&space);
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

void Refuses(weft_status status, const char *words, FiniteElementSpace &space, BilinearFormIntegrator *integrator) {
  Partial<weft::BilinearForm> form(&space);
  form.AddDomainIntegrator(integrator);
  Throws(status, words, [&] { form.Assemble(); });
}

struct OwnMass : MassIntegrator {};
struct OwnGradient : GradientIntegrator {};

void LeftToMfem() {
  Mesh mesh = MakeMesh(Element::QUADRILATERAL, 2);
  mesh.GeneralRefinement(Array<int>({1}), 1);
  H1_FECollection h1(2, 2);
  FiniteElementSpace space(&mesh, &h1), vectors(&mesh, &h1, 2);
  Array<int> second({0, 1});
  BilinearForm full(&space);
  Partial<BilinearForm> partial(&space);
  Partial<weft::BilinearForm> fused(&space);
  for (BilinearForm *const form : std::initializer_list<BilinearForm *>{&full, &partial, &fused}) {
    form->AddDomainIntegrator(new OwnMass, second);
    form->AddDomainIntegrator(new DiffusionIntegrator);
    form->Assemble();
  }
  ExpectLog("OwnMass (Weft: it has no kernel");
  CompareForms(fused, full, "an integrator of the program's own");
  Vector diagonal(space.GetTrueVSize()), expected(diagonal.Size());
  fused.AssembleDiagonal(diagonal);
  partial.AssembleDiagonal(expected);
  CompareVectors(diagonal, expected, "its diagonal, with hanging nodes");

  MixedBilinearForm full_mixed(&space, &vectors);
  Partial<weft::MixedBilinearForm> mixed(&space, &vectors);
  CompareProducts(Assemble(mixed, {new GradientIntegrator, new OwnGradient}),
                  Assemble(full_mixed, {new GradientIntegrator, new OwnGradient}), "in a mixed form");
  ExpectLog("OwnGradient (Weft: it has no kernel");
  CompareProducts(fused.SpMat(), full, "the sparse matrix of such a form");
  ExpectLog("needs its sparse matrix");
}

#if MFEM_VERSION >= 40900
void Absolute() {
  Mesh mesh = MakeMesh(Element::QUADRILATERAL, 2);
  H1_FECollection h1(2, 2);
  FiniteElementSpace space(&mesh, &h1);
  Partial<BilinearForm> own(&space), drop_in(&space);
  Partial<weft::BilinearForm> fused(&space);
  const Array<int> none;
  const Vector x = Random(space.GetVSize(), 1);
  const auto product = [&](BilinearForm &form) {
    OperatorPtr A;
    Vector y(x.Size());
    form.FormSystemMatrix(none, A);
    A->AbsMult(x, y);
    return y;
  };
  const Vector expected = product(Assemble(own, {new DiffusionIntegrator}));
  CompareVectors(product(Assemble(drop_in, {new weft::DiffusionIntegrator})), expected, "integrator");
  CompareVectors(product(Assemble(fused, {new DiffusionIntegrator})), expected, "form");
  ExpectLog("MFEM runs AbsMult");
}
#endif

void Refusals() {
  constexpr weft_status invalid = WEFT_ERROR_ARGUMENT;
  Mesh mesh = MakeMesh(Element::QUADRILATERAL, 0), mixed = MakeMixedMesh(2, 0);
  H1_FECollection h1(2, 2);
  FiniteElementSpace space(&mesh, &h1), vectors(&mesh, &h1, 2);
  FiniteElementSpace elsewhere(&mixed, &h1);
  VectorConstantCoefficient three(Vector({1.0, 2.0, 3.0}));
  QuadratureSpace points(&mesh, 1);
  QuadratureFunction values(&points);
  QuadratureFunctionCoefficient given(values);

  Refuses(invalid, "use its vector version", vectors, new MassIntegrator);
  Refuses(invalid, "not that of what it multiplies, 2", space, new DiffusionIntegrator(three));
  Refuses(invalid, "a rule of 1 points, and the integrator another of 9", space, new MassIntegrator(given));

  weft::GradientIntegrator gradient;
  weft::MassIntegrator mass;
  Throws(invalid, "test space with vdim 2, not 1 and 1", [&] { gradient.AssemblePA(space, space); });
  Throws(invalid, "different meshes", [&] { gradient.AssemblePA(elsewhere, vectors); });
  Throws(invalid, "one shape and order; use Weft's form", [&] { mass.AssemblePA(elsewhere); });

  Array<int> too_short({1});
  Partial<weft::BilinearForm> marked(&space), form(&space);
  marked.AddDomainIntegrator(new MassIntegrator, too_short);
  Throws(invalid, "element 1 has attribute 2, but the marker has size 1", [&] { marked.Assemble(); });

  Vector x = Random(space.GetVSize(), 1), y(x.Size()), small(3);
  Throws(invalid, "call Assemble", [&] { form.Mult(x, y); });
  Assemble(form, {new MassIntegrator});
  Throws(invalid, "the output has size 3, but the operator needs 99", [&] { form.Mult(x, small); });
  form.Update();
  Throws(invalid, "also after Update", [&] { form.Mult(x, y); });

  for (int v = 0; v < mesh.GetNV(); v++) mesh.GetVertex(v)[0] *= -1;
  form.AddDomainIntegrator(new OwnMass);
  Throws(invalid, "element 0 is inverted", [&] { form.Assemble(); });
  ExpectLog("MFEM runs");
}

} // namespace

void AddBehaviourCases(Cases &cases) {
  cases.insert({
    {"solve", [] { Poisson(Element::TETRAHEDRON, false); }},
        {"solve-hanging", [] { Poisson(Element::HEXAHEDRON, true); }}, {"rectangular", Rectangular},
        {"changes", Changes}, {"small-job", SmallJob}, {"in-place", InPlace}, {"refusals", Refusals},
        {"left-to-mfem", LeftToMfem},
#if MFEM_VERSION >= 40900
        {"absolute", Absolute},
#endif
  });
}
