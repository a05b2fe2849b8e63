// The integrators beyond mass, diffusion and gradient: on H1 vectors, H(curl) and H(div), on faces, and nonlinear.
#include "tests/mfem/support.hpp"

using namespace mfem;

namespace {

using Maker = std::function<BilinearFormIntegrator *()>;

template <class Integrator, class... Arguments> Maker Make(Arguments &&...arguments) {
  // Numbers are copied, and coefficients are not.
  return [held = std::tuple<Arguments...>(std::forward<Arguments>(arguments)...)] {
    return std::apply([](auto &...each) { return new Integrator(each...); }, held);
  };
}

// Neighbours meet in many orientations.
Mesh Turned(Element::Type type, int curvature) {
  Mesh box = MakeMesh(type, 0);
  if (type != Element::HEXAHEDRON && type != Element::QUADRILATERAL) return MakeMesh(type, curvature);
  const int turns[2][8] = {{1, 2, 3, 0, 5, 6, 7, 4}, {3, 2, 6, 7, 0, 1, 5, 4}};
  Mesh mesh(box.Dimension(), box.GetNV(), 0);
  for (int v = 0; v < box.GetNV(); v++) mesh.AddVertex(box.GetVertex(v));
  for (int e = 0; e < box.GetNE(); e++) {
    Element *const element = box.GetElement(e)->Duplicate(&mesh);
    int *const corners = element->GetVertices();
    for (int step = 0; step < e; step++) {
      const std::vector<int> before(corners, corners + element->GetNVertices());
      for (size_t c = 0; c < before.size(); c++) corners[c] = before[turns[before.size() == 8 && step % 3 == 1][c]];
    }
    mesh.AddElement(element);
  }
  mesh.FinalizeMesh();
  if (curvature > 0) mesh.SetCurvature(curvature);
  mesh.Transform(Bend);
  return mesh;
}

// MFEM's matrices and its partial assembly have different default rules, so both forms get one.
struct Checker {
  const IntegrationRule *rule;

  template <class Form> Form &Fill(Form &form, const std::vector<Maker> &makers) const {
    for (const Maker &make : makers) {
      BilinearFormIntegrator *const integrator = make();
      integrator->SetIntRule(rule);
      form.AddDomainIntegrator(integrator);
    }
    return Assemble(form, {});
  }
  void Square(const std::string &name, FiniteElementSpace &space, const std::vector<Maker> &makers) const {
    BilinearForm full(&space);
    Partial<weft::BilinearForm> fused(&space);
    CompareForms(Fill(fused, makers), Fill(full, makers), name);
  }
  void Mixed(const std::string &name, FiniteElementSpace &trial, FiniteElementSpace &test, const Maker &make) const {
    MixedBilinearForm full(&trial, &test);
    Partial<weft::MixedBilinearForm> fused(&trial, &test);
    CompareProducts(Fill(fused, {make}), Fill(full, {make}), name);
  }
};

struct Spaces {
  Spaces(Mesh &mesh, int order, int open = BasisType::GaussLegendre)
      : dimension(mesh.Dimension()), h1(order, dimension), l2(order - 1, dimension),
        integral(order - 1, dimension, BasisType::GaussLegendre, FiniteElement::INTEGRAL),
        nd(order, dimension, BasisType::GaussLobatto, open), rt(order - 1, dimension, BasisType::GaussLobatto, open),
        scalars(&mesh, &h1), vectors(&mesh, &h1, dimension), broken(&mesh, &l2), densities(&mesh, &integral),
        edges(&mesh, &nd), faces(&mesh, &rt), c(Smooth), b(dimension, Bend), K(dimension, Skewed) {}

  int dimension;
  H1_FECollection h1;
  L2_FECollection l2, integral;
  ND_FECollection nd;
  RT_FECollection rt;
  FiniteElementSpace scalars, vectors, broken, densities, edges, faces;
  FunctionCoefficient c;
  VectorFunctionCoefficient b;
  MatrixFunctionCoefficient K;
};

void OnH1(Element::Type type) {
  Mesh mesh = Turned(type, 2);
  Spaces s(mesh, 2);
  const Checker check = {nullptr};
  ConstantCoefficient two(2);
  GridFunction flow(&s.vectors);
  flow = Random(flow.Size(), 9);
  VectorGridFunctionCoefficient nodal(&flow);
  check.Square("convection", s.scalars, {Make<ConvectionIntegrator>(s.b, -0.5)});
  check.Square("by a GridFunction", s.broken, {Make<ConvectionIntegrator>(nodal, 3.0)});
  check.Square("conservative", s.scalars, {Make<ConservativeConvectionIntegrator>(s.b, 2.0), Make<MassIntegrator>()});
  check.Square("elasticity", s.vectors, {Make<ElasticityIntegrator>(s.c, two)});
  check.Square("by one coefficient", s.vectors, {Make<ElasticityIntegrator>(s.c, 0.5, 3.0)});
  check.Mixed("divergence", s.vectors, s.broken, Make<VectorDivergenceIntegrator>(s.c));
  check.Mixed("into densities", s.vectors, s.densities, Make<VectorDivergenceIntegrator>());
}

void OnVectorElements(Element::Type type, int order, int open = BasisType::GaussLegendre) {
  Mesh mesh = Turned(type, 2);
  Spaces s(mesh, order, open);
  const Checker check = {&IntRules.Get(mesh.GetElementGeometry(0), 2 * order + 1)};
  check.Square("curl curl", s.edges, {Make<CurlCurlIntegrator>(s.c)});
  check.Square("Maxwell", s.edges, {Make<VectorFEMassIntegrator>(s.c), Make<CurlCurlIntegrator>()});
  check.Square("with a matrix", s.edges, {Make<CurlCurlIntegrator>(s.c), Make<VectorFEMassIntegrator>(s.K)});
  check.Square("div div", s.faces, {Make<DivDivIntegrator>(s.c)});
  check.Square("with two masses", s.faces,
               {Make<DivDivIntegrator>(s.c), Make<VectorFEMassIntegrator>(s.b), Make<VectorFEMassIntegrator>()});
  check.Mixed("mass between families", s.edges, s.faces, Make<VectorFEMassIntegrator>(s.K));
  check.Mixed("into H1", s.faces, s.vectors, Make<VectorFEMassIntegrator>(s.K));
  check.Mixed("gradient", s.scalars, s.edges, Make<MixedVectorGradientIntegrator>(s.K));
  check.Mixed("divergence", s.faces, s.broken, Make<VectorFEDivergenceIntegrator>(s.c));
  check.Mixed("into densities", s.faces, s.densities, Make<VectorFEDivergenceIntegrator>());
  check.Mixed("weak gradient", s.scalars, s.faces, Make<MixedScalarWeakGradientIntegrator>(s.c));
  if (s.dimension == 2) {
    check.Mixed("curl", s.edges, s.broken, Make<MixedScalarCurlIntegrator>(s.c));
    check.Mixed("curl into densities", s.edges, s.densities, Make<MixedScalarCurlIntegrator>(s.c));
  } else {
    check.Square("curl curl by a matrix", s.edges, {Make<CurlCurlIntegrator>(s.K), Make<VectorFEMassIntegrator>()});
    check.Mixed("curl", s.edges, s.faces, Make<MixedVectorCurlIntegrator>(s.K));
    check.Mixed("weak curl", s.faces, s.edges, Make<MixedVectorWeakCurlIntegrator>(s.K));
  }
  for (FiniteElementSpace *const space : {&s.edges, &s.faces}) {
    BilinearForm full(space);
    Partial<weft::BilinearForm> fused(space);
    for (BilinearForm *const form : {&full, static_cast<BilinearForm *>(&fused)}) {
      if (space == &s.edges) form->AddBoundaryIntegrator(new VectorFEMassIntegrator(s.c));
      else form->AddBoundaryIntegrator(new MassIntegrator(s.c));
    }
    CompareForms(Assemble(fused, {}), Assemble(full, {}), "mass of the trace");
  }
  if (!UsesTensorBasis(s.edges) || open == BasisType::IntegratedGLL) return;
  const auto interpolate = [](const char *name, FiniteElementSpace &from, FiniteElementSpace &to, const Maker &make) {
    DiscreteLinearOperator full(&from, &to);
    Partial<weft::DiscreteLinearOperator> fused(&from, &to);
    CompareProducts(Assemble(fused, {make()}), Assemble(full, {make()}), name);
  };
  interpolate("interpolated gradient", s.scalars, s.edges, Make<GradientInterpolator>());
  if (s.dimension == 3) interpolate("interpolated curl", s.edges, s.faces, Make<CurlInterpolator>());
}

void OnSurface() {
  Mesh mesh = MakeMesh(Element::QUADRILATERAL, 0);
  mesh.SetCurvature(2, false, 3);
  mesh.Transform(Bend);
  Spaces s(mesh, 2);
  MatrixFunctionCoefficient K(3, Skewed);
  const Checker check = {&IntRules.Get(Geometry::SQUARE, 5)};
  check.Square("Maxwell", s.edges, {Make<CurlCurlIntegrator>(s.c), Make<VectorFEMassIntegrator>(K)});
  check.Square("grad div", s.faces, {Make<DivDivIntegrator>(s.c), Make<VectorFEMassIntegrator>()});
}

// On curved cells another rule gives another answer.
void DefaultRules() {
  Mesh mesh = MakeMesh(Element::HEXAHEDRON, 2);
  Spaces s(mesh, 2);
  const auto compare = [](const char *name, auto &&own, auto &&fused, const Maker &make) {
    const Vector x = Random(own.Width(), 1);
    Vector y(own.Height()), expected(y.Size());
    Assemble(own, {make()}).Mult(x, expected);
    Assemble(fused, {make()}).Mult(x, y);
    CompareVectors(y, expected, name);
  };
  const auto square = [&](const char *name, FiniteElementSpace &space, const Maker &make) {
    compare(name, Partial<BilinearForm>(&space), Partial<weft::BilinearForm>(&space), make);
  };
  const auto mixed = [&](const char *name, FiniteElementSpace &trial, FiniteElementSpace &test, const Maker &make) {
    compare(name, Partial<MixedBilinearForm>(&trial, &test), Partial<weft::MixedBilinearForm>(&trial, &test), make);
  };
  square("curl curl", s.edges, Make<CurlCurlIntegrator>(s.c));
  square("div div", s.faces, Make<DivDivIntegrator>(s.c));
  square("mass", s.faces, Make<VectorFEMassIntegrator>(s.c));
  mixed("gradient", s.scalars, s.edges, Make<MixedVectorGradientIntegrator>(s.c));
  mixed("curl", s.edges, s.faces, Make<MixedVectorCurlIntegrator>(s.c));
  mixed("weak curl", s.faces, s.edges, Make<MixedVectorWeakCurlIntegrator>(s.c));

  Partial<MixedBilinearForm> own(&s.faces, &s.broken);
  Partial<weft::MixedBilinearForm> fused(&s.faces, &s.broken);
  compare("divergence", own, fused, Make<VectorFEDivergenceIntegrator>(s.c));
  const Vector D = Random(own.Width(), 2);
  Vector diagonal(own.Height()), expected(own.Height());
  own.AssembleDiagonal_ADAt(D, expected);
  fused.AssembleDiagonal_ADAt(D, diagonal);
  CompareVectors(diagonal, expected, "the diagonal of A D A^T");

  L2_FECollection lobatto(2, 3, BasisType::GaussLobatto);
  FiniteElementSpace broken(&mesh, &lobatto);
  Partial<BilinearForm> own_faces(&broken);
  Partial<weft::BilinearForm> faces(&broken);
  own_faces.AddInteriorFaceIntegrator(new DGDiffusionIntegrator(s.c, -1, 9));
  faces.AddInteriorFaceIntegrator(new DGDiffusionIntegrator(s.c, -1, 9));
  compare("penalty", own_faces, faces, Make<DiffusionIntegrator>());
}

void OnFaces(Mesh mesh, int order, int nodes) {
  const int dimension = mesh.Dimension();
  L2_FECollection l2(order, dimension, nodes);
  FiniteElementSpace space(&mesh, &l2);
  Vector pieces({3.0, 0.25});
  PWConstCoefficient rho(pieces);
  VectorFunctionCoefficient b(dimension, [](const Vector &x, Vector &y) {
    for (int d = 0; d < x.Size(); d++) y(d) = sin(7 * x(d) + 3 * x(0) + d);
  });
  MatrixFunctionCoefficient K(dimension, Skewed);
  IntegrationRules lobatto(0, Quadrature1D::GaussLobatto);
  Array<int> sides(mesh.bdr_attributes.Max());
  for (int i = 0; i < sides.Size(); i++) sides[i] = i != 1;
  const auto compare = [&](const char *name, const Maker &make, bool penalty) {
    BilinearForm full(&space);
    Partial<weft::BilinearForm> fused(&space);
    for (BilinearForm *const form : {&full, static_cast<BilinearForm *>(&fused)}) {
      BilinearFormIntegrator *const inside = make(), *const outside = make();
      for (BilinearFormIntegrator *const each : {inside, outside})
        if (form == &full && penalty && UsesTensorBasis(space))
          each->SetIntRule(&lobatto.Get(mesh.GetFaceGeometry(0), 2 * order));
      form->AddInteriorFaceIntegrator(inside);
      form->AddBdrFaceIntegrator(outside, sides);
    }
    CompareForms(Assemble(fused, {new MassIntegrator}), Assemble(full, {new MassIntegrator}), name);
  };
  compare("trace", Make<DGTraceIntegrator>(rho, b, 1.5, -0.25), false);
  compare("nonconservative", Make<NonconservativeDGTraceIntegrator>(b, -1.0), false);
  compare("symmetric penalty", Make<DGDiffusionIntegrator>(rho, -1.0, 9.0), true);
  compare("with a matrix", Make<DGDiffusionIntegrator>(K, 0.5, 2.0), true);
}

Mesh Hanging(Element::Type type) {
  Mesh mesh = Turned(type, 0);
  mesh.GeneralRefinement(Array<int>({1, 7}), 1);
  return mesh;
}

void Complex() {
  Mesh mesh = MakeMesh(Element::QUADRILATERAL, 0);
  Spaces s(mesh, 2);
  SesquilinearForm full(&s.edges);
  weft::SesquilinearForm fused(&s.edges);
  fused.SetAssemblyLevel(AssemblyLevel::PARTIAL);
  const Array<int> none;
  OperatorPtr A[2];
  const auto form_system = [&](auto &form, OperatorPtr &system) {
    form.AddDomainIntegrator(new VectorFEMassIntegrator(s.c), new VectorFEMassIntegrator(s.K));
    form.Assemble();
    form.FormSystemMatrix(none, system);
  };
  form_system(full, A[0]);
  form_system(fused, A[1]);
  CompareProducts(*A[1], *A[0], "complex mass");
  ExpectLog("Weft runs mfem::VectorFEMassIntegrator");
}

void Nonlinear(Element::Type type) {
  Mesh mesh = Turned(type, 2);
  Spaces s(mesh, 2);
  Array<int> boundary({0, 5});
  NonlinearForm full(&s.vectors);
  Partial<weft::NonlinearForm> fused(&s.vectors);
  for (NonlinearForm *const form : {&full, static_cast<NonlinearForm *>(&fused)}) {
    form->AddDomainIntegrator(new VectorConvectionNLFIntegrator(s.c));
    form->SetEssentialTrueDofs(boundary);
    form->Setup();
  }
  ExpectLog("Weft runs mfem::VectorConvectionNLFIntegrator");
  for (const int seed : {1, 2}) {
    const Vector x = Random(full.Width(), seed);
    Vector y(x.Size()), expected(x.Size());
    x.HostRead();
    full.Mult(x, expected);
    // On a device, the form's own matrix would keep the transpose of the first.
    const SparseMatrix matrix(dynamic_cast<const SparseMatrix &>(full.GetGradient(x)));
    fused.Mult(x, y);
    CompareVectors(y, expected, "residual");
    const Operator &gradient = fused.GetGradient(x);
    CompareProducts(gradient, matrix, "gradient");
    gradient.AssembleDiagonal(y);
    matrix.GetDiag(expected);
    CompareVectors(y, expected, "its diagonal");
  }
}

} // namespace

void AddFamilyCases(Cases &cases) {
  constexpr int gauss = BasisType::GaussLegendre, lobatto = BasisType::GaussLobatto;
  cases.insert({
      {"h1-hexahedra", [] { OnH1(Element::HEXAHEDRON); }},
      {"h1-triangles", [] { OnH1(Element::TRIANGLE); }},
      {"vector-quadrilaterals", [] { OnVectorElements(Element::QUADRILATERAL, 3); }},
      {"vector-integrated", [] { OnVectorElements(Element::QUADRILATERAL, 2, BasisType::IntegratedGLL); }},
      {"vector-hexahedra", [] { OnVectorElements(Element::HEXAHEDRON, 2); }},
      {"vector-lowest", [] { OnVectorElements(Element::HEXAHEDRON, 1); }},
      {"vector-triangles", [] { OnVectorElements(Element::TRIANGLE, 3); }},
      {"vector-tetrahedra", [] { OnVectorElements(Element::TETRAHEDRON, 2); }},
      {"vector-prisms", [] { OnVectorElements(Element::WEDGE, 2); }},
      {"vector-surface", OnSurface},
      {"default-rules", DefaultRules},
      {"faces-quadrilaterals", [] { OnFaces(Turned(Element::QUADRILATERAL, 2), 3, lobatto); }},
      {"faces-hexahedra", [] { OnFaces(Turned(Element::HEXAHEDRON, 2), 2, gauss); }},
      {"faces-constants", [] { OnFaces(Turned(Element::QUADRILATERAL, 0), 0, gauss); }},
      {"faces-tetrahedra", [] { OnFaces(MakeMesh(Element::TETRAHEDRON, 0), 2, gauss); }},
      {"faces-hanging", [] { OnFaces(Hanging(Element::HEXAHEDRON), 1, lobatto); }},
      {"complex", Complex},
      {"nonlinear", [] { Nonlinear(Element::HEXAHEDRON); }},
      {"nonlinear-triangles", [] { Nonlinear(Element::TRIANGLE); }},
  });
}
