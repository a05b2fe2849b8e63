// Parallel spaces against hypre's assembled matrices, on however many ranks the program has.
#include "tests/mfem/support.hpp"

#ifdef MFEM_USE_MPI
using namespace mfem;

namespace {

void CompareSolutions(ParBilinearForm &got, const HypreParMatrix &matrix, const std::string &name) {
  ParFiniteElementSpace &space = *got.ParFESpace();
  Vector expected = Random(space.GetTrueVSize(), 1 + Mpi::WorldRank()), product(expected.Size());
  matrix.Mult(expected, product);
  ParGridFunction u(&space);
  u.SetFromTrueDofs(expected);
  Vector b(space.GetVSize()), X;
  space.GetRestrictionMatrix()->MultTranspose(product, b);
  Solve(CGSolver(MPI_COMM_WORLD), got, u, b, name);
  u.GetTrueDofs(X);
  CompareVectors(X, expected, name + ": solution");
}

void CompareSystems(ParBilinearForm &got, const HypreParMatrix &matrix, const std::string &name) {
  const Array<int> none;
  OperatorPtr A;
  got.FormSystemMatrix(none, A);
  CompareProducts(*A, matrix, name);
  Vector diagonal(matrix.Height()), expected(matrix.Height());
  got.AssembleDiagonal(diagonal);
  matrix.GetDiag(expected);
  CompareVectors(diagonal, expected, name + ": diagonal");
  CompareSolutions(got, matrix, name);
}

// Terms whose unknowns or faces lie between the ranks.
void Families(ParMesh &mesh) {
  const int dimension = mesh.Dimension();
  L2_FECollection l2(2, dimension);
  ND_FECollection nd(2, dimension);
  H1_FECollection h1(2, dimension);
  ParFiniteElementSpace broken(&mesh, &l2), edges(&mesh, &nd), scalars(&mesh, &h1);
  VectorFunctionCoefficient velocity(dimension, Bend);
  const Array<int> none;
  const auto compare = [&](ParFiniteElementSpace &space, const char *name, const auto &add) {
    ParBilinearForm full(&space);
    Partial<weft::ParBilinearForm> fused(&space);
    add(full);
    add(fused);
    const std::unique_ptr<HypreParMatrix> matrix(Assemble(full, {}).ParallelAssemble());
    OperatorPtr A;
    Assemble(fused, {}).FormSystemMatrix(none, A);
    CompareProducts(*A, *matrix, name);
    Vector diagonal(matrix->Height()), expected(matrix->Height());
    fused.AssembleDiagonal(diagonal);
    matrix->GetDiag(expected);
    if (space.IsDGSpace()) CompareVectors(diagonal, expected, std::string(name) + ": diagonal");
    tap_ok(TakeLog().find("MFEM") == std::string::npos, "%s is Weft's", name);
    CompareProducts(*std::unique_ptr<HypreParMatrix>(fused.ParallelAssemble()), *matrix, "its matrix");
    ExpectLog("needs its sparse matrix");
  };
  IntegrationRules lobatto(0, Quadrature1D::GaussLobatto);
  compare(broken, "faces", [&](BilinearForm &form) {
    auto *const penalty = new DGDiffusionIntegrator(1, 9);
    penalty->SetIntRule(&lobatto.Get(dimension == 3 ? Geometry::SQUARE : Geometry::SEGMENT, 5));
    form.AddInteriorFaceIntegrator(penalty);
    form.AddInteriorFaceIntegrator(new NonconservativeDGTraceIntegrator(velocity, -1));
  });
  compare(edges, "edges", [](BilinearForm &form) { form.AddDomainIntegrator(new VectorFEMassIntegrator); });
  if (dimension < 3) return;

  ParDiscreteLinearOperator full(&scalars, &edges);
  Partial<weft::ParDiscreteLinearOperator> fused(&scalars, &edges);
  OperatorPtr G;
  Assemble(fused, {new GradientInterpolator}).FormRectangularSystemMatrix(G);
  CompareProducts(*G, *std::unique_ptr<HypreParMatrix>(Assemble(full, {new GradientInterpolator}).ParallelAssemble()),
                  "interpolator");
}

// The unknowns of a triangle between two ranks are combinations of each other, so their entries are estimates.
void EdgesOfTetrahedra() {
  Mesh whole = MakeMesh(Element::TETRAHEDRON, 0);
  whole.Finalize(true, true); // which turns the triangles
  std::vector<int> partition(whole.GetNE());
  for (int e = 0; e < whole.GetNE(); e++) partition[e] = e % Mpi::WorldSize();
  ParMesh mesh(MPI_COMM_WORLD, whole, partition.data());
  ND_FECollection nd(2, 3);
  ParFiniteElementSpace space(&mesh, &nd);
  ParBilinearForm full(&space);
  Partial<weft::ParBilinearForm> fused(&space);
  Vector ratios(space.GetTrueVSize()), exact;
  std::unique_ptr<HypreParMatrix>(Assemble(full, {new VectorFEMassIntegrator}).ParallelAssemble())->GetDiag(exact);
  Assemble(fused, {new VectorFEMassIntegrator}).AssembleDiagonal(ratios);
  ratios /= exact;
  tap_ok(ratios.Min() > 0.5 && ratios.Max() < 4, "the diagonal is %g to %g times the exact one", ratios.Min(),
         ratios.Max());
}

void HangingNodes() {
  Mesh whole = MakeMesh(Element::QUADRILATERAL, 0);
  whole.GeneralRefinement(Array<int>({1, 7, 12}), 1);
  ParMesh mesh(MPI_COMM_WORLD, whole);
  Families(mesh);
  H1_FECollection h1(2, 2);
  ParFiniteElementSpace space(&mesh, &h1);
  ParBilinearForm full(&space);
  weft::ParBilinearForm form(&space), typed(&space);
  const std::unique_ptr<HypreParMatrix> matrix(Assemble(full, {new MassIntegrator}).ParallelAssemble());
  CompareSystems(Assemble(form, {new MassIntegrator}), *matrix, "without a level");
  OperatorPtr A(Operator::Hypre_ParCSR);
  Assemble(typed, {new MassIntegrator}).FormSystemMatrix(Array<int>(), A);
  if (tap_ok(A.Type() == Operator::Hypre_ParCSR, "a handle gets the type that it asks for"))
    CompareProducts(*A.As<HypreParMatrix>(), *matrix, "that matrix");
  ExpectLog("needs its sparse matrix");
}

// With `empty`, the last of several ranks has no elements.
void OnRanks(Mesh whole, bool empty) {
  const int dimension = whole.Dimension(), ranks = Mpi::WorldSize(), owners = std::max(1, ranks - empty);
  std::vector<int> partition(whole.GetNE());
  for (int e = 0; e < whole.GetNE(); e++) partition[e] = e * owners / whole.GetNE();
  ParMesh mesh(MPI_COMM_WORLD, whole, partition.data());
  tap_ok((mesh.GetNE() == 0) == (Mpi::WorldRank() >= owners), "rank %d of %d has %d elements", Mpi::WorldRank(), ranks,
         mesh.GetNE());
  Families(mesh);
  H1_FECollection h1(3, dimension);
  ParFiniteElementSpace space(&mesh, &h1), vectors(&mesh, &h1, dimension, Ordering::byVDIM);
  FunctionCoefficient c(Smooth);

  ParBilinearForm full(&space), partial(&space);
  Partial<weft::ParBilinearForm> fused(&space);
  ParMixedBilinearForm full_gradient(&space, &vectors), partial_gradient(&space, &vectors);
  Partial<weft::ParMixedBilinearForm> gradient(&space, &vectors);
  const std::unique_ptr<HypreParMatrix> matrix(
      Assemble(full, {new MassIntegrator(c), new DiffusionIntegrator}).ParallelAssemble());
  const std::unique_ptr<HypreParMatrix> gradient_matrix(
      Assemble(full_gradient, {new GradientIntegrator(c)}).ParallelAssemble());
  const Array<int> none;
  OperatorPtr G;

  CompareSystems(Assemble(fused, {new MassIntegrator(c), new DiffusionIntegrator}), *matrix, "form");
  weft::ParBilinearForm unseen(&space);
  CompareSystems(Assemble<ParBilinearForm>(unseen, {new MassIntegrator(c), new DiffusionIntegrator}), *matrix,
                 "assembled through MFEM's class");
  weft::ParBilinearForm cast(&space);
  OperatorPtr A;
  Assemble(cast, {new MassIntegrator(c), new DiffusionIntegrator}).FormSystemMatrix(none, A);
  CompareProducts(dynamic_cast<HypreParMatrix &>(*A), *matrix, "a system without a level, as hypre's matrix");
  Assemble(gradient, {new GradientIntegrator(c)}).FormRectangularSystemMatrix(none, none, G);
  CompareProducts(*G, *gradient_matrix, "gradient, form");
  if (whole.GetNumGeometries(dimension) > 1) return;

  weft::ParBilinearForm levelled(&space);
  static_cast<ParBilinearForm &>(levelled).SetAssemblyLevel(AssemblyLevel::PARTIAL);
  CompareSystems(Assemble<ParBilinearForm>(levelled, {new MassIntegrator(c), new DiffusionIntegrator}), *matrix,
                 "with its level from there too");
  partial.SetAssemblyLevel(AssemblyLevel::PARTIAL);
  partial_gradient.SetAssemblyLevel(AssemblyLevel::PARTIAL);
  CompareSystems(Assemble(partial, {new weft::MassIntegrator(c), new weft::DiffusionIntegrator}), *matrix,
                 "integrators");
  Assemble(partial_gradient, {new weft::GradientIntegrator(c)}).FormRectangularSystemMatrix(none, none, G);
  CompareProducts(*G, *gradient_matrix, "gradient, integrator");
}

} // namespace
#endif

void AddParallelCases([[maybe_unused]] Cases &cases) {
#ifdef MFEM_USE_MPI
  cases.insert({
      {"parallel", [] { OnRanks(MakeMesh(Element::HEXAHEDRON, 2), false); }},
      {"parallel-mixed", [] { OnRanks(MakeMixedMesh(2, 2), false); }},
      {"parallel-hanging", HangingNodes},
      {"parallel-edges", EdgesOfTetrahedra},
      {"parallel-empty", [] { OnRanks(MakeMesh(Element::HEXAHEDRON, 2), true); }},
  });
#endif
}
