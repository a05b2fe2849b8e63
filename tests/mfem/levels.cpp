// Whether Weft or MFEM runs a form: assembly levels, calls through MFEM's class, and calls that need entries.
#include "tests/mfem/support.hpp"

using namespace mfem;

namespace {

struct Problem {
  Mesh mesh = MakeMesh(Element::QUADRILATERAL, 2);
  H1_FECollection h1{3, 2};
  FiniteElementSpace space{&mesh, &h1}, vectors{&mesh, &h1, 2};
  Array<int> boundary;
  ConstantCoefficient c{1};

  Problem() { space.GetBoundaryTrueDofs(boundary); }

  // MFEM's form, with the coefficient as it is now.
  std::unique_ptr<BilinearForm> Reference() {
    auto form = std::make_unique<BilinearForm>(&space);
    form->SetDiagonalPolicy(Operator::DIAG_ONE);
    Assemble(*form, {new DiffusionIntegrator(c)});
    return form;
  }
  std::unique_ptr<BilinearForm> System() {
    auto form = Reference();
    OperatorPtr matrix;
    form->FormSystemMatrix(boundary, matrix);
    return form;
  }
};

bool WeftRan() {
  const std::string log = TakeLog();
  return log.find("Weft runs") != std::string::npos && log.find("MFEM") == std::string::npos;
}

bool IsMatrixFree(BilinearForm &form) { return !form.HasSpMat() && form.GetAssemblyLevel() == AssemblyLevel::PARTIAL; }

void Levels() {
  Problem p;
  const auto full = p.Reference();
  for (const AssemblyLevel level :
       {AssemblyLevel::LEGACY, AssemblyLevel::FULL, AssemblyLevel::ELEMENT, AssemblyLevel::PARTIAL}) {
    for (const int through_base : {0, 1, 2, 3}) {
      weft::BilinearForm form(&p.space);
      BilinearForm &base = form;
      if (through_base & 1) base.SetAssemblyLevel(level);
      else form.SetAssemblyLevel(level);
      if (through_base & 2) Assemble(base, {new DiffusionIntegrator});
      else Assemble(form, {new DiffusionIntegrator});
      const std::string name = "level " + std::to_string(static_cast<int>(level)) + ", " + std::to_string(through_base);
      CompareForms(form, *full, name);
      tap_ok(WeftRan() == (level == AssemblyLevel::PARTIAL) && base.GetAssemblyLevel() == level &&
                 base.GetDBFI()->Size() == 1,
             "%s: it has that level and one integrator, and is Weft's if partial", name.c_str());
    }
  }
}

// The coefficient changes between two assemblies, and is gone before the first product.
template <class Integrator, class Form> void AssembleTwice(Form &form) {
  auto c = std::make_unique<ConstantCoefficient>(7);
  form.AddDomainIntegrator(new Integrator(*c));
  form.Assemble();
  c->constant = 1;
  form.Assemble();
  c->constant = 5;
}

void ThroughBase() {
  for (const bool has_level : {false, true}) {
    Problem p;
    const std::string name = has_level ? "partial" : "no level";
    weft::BilinearForm square(&p.space), kept(&p.space);
    weft::MixedBilinearForm mixed(&p.space, &p.vectors);
    BilinearForm &a = square, &b = kept;
    MixedBilinearForm &g = mixed, full_mixed(&p.space, &p.vectors);
    if (has_level) {
      for (BilinearForm *const form : {&a, &b}) form->SetAssemblyLevel(AssemblyLevel::PARTIAL);
      g.SetAssemblyLevel(AssemblyLevel::PARTIAL);
    }
    AssembleTwice<DiffusionIntegrator>(a);
    CompareForms(a, *p.Reference(), name + ", assembled twice");
    tap_ok(WeftRan() && IsMatrixFree(a), "it is Weft's");
    AssembleTwice<GradientIntegrator>(g);
    CompareProducts(g, Assemble(full_mixed, {new GradientIntegrator}), name + ", mixed");
    tap_ok(WeftRan(), "it is Weft's");

    OperatorPtr A;
    Assemble(b, {new DiffusionIntegrator(p.c)}).FormSystemMatrix(p.boundary, A);
    tap_ok(A.Is<ConstrainedOperator>(), "a system is matrix-free");
    p.c.constant = 3;
    b.Assemble();
    CompareProducts(b, *p.Reference(), name + ", assembled after a use");
    CompareProducts(*A, *p.System(), name + ", its system");
  }
}

// Programs that set no level, and know the form only as MFEM's.
void SparseThroughBase() {
  Problem p;
  weft::BilinearForm edited(&p.space), other(&p.space), lender(&p.space), read(&p.space);
  BilinearForm full_edited(&p.space), full_other(&p.space);
  Array<int> sides({1, 0, 1, 0});
  for (BilinearForm *const form : {&full_edited, static_cast<BilinearForm *>(&edited)}) {
    form->AddDomainIntegrator(new DiffusionIntegrator);
    form->Assemble();
    form->EliminateEssentialBC(sides);
    form->Finalize();
  }
  CompareForms(edited, full_edited, "entries changed before the first use");
  ExpectLog("keeps MFEM's sparse matrix");

  for (BilinearForm *const form : {&full_other, static_cast<BilinearForm *>(&other)}) {
    form->AddDomainIntegrator(new DerivativeIntegrator(p.c, 0));
    form->Assemble();
    Assemble(*form, {});
  }
  CompareForms(other, full_other, "a form that never was Weft's adds a second assembly");
  ExpectLog("has MFEM's sparse matrix");

  lender.AddDomainIntegrator(new DiffusionIntegrator);
  BilinearForm copy(&p.space, &lender);
  weft::BilinearForm own_copy(&p.space, &lender);
  const auto full = p.Reference();
  CompareForms(Assemble(copy, {}), *full, "MFEM's form with borrowed integrators");
  CompareForms(Assemble<BilinearForm>(own_copy, {}), *full, "and Weft's");
  DenseMatrix element;
  Assemble<BilinearForm>(lender, {}).ComputeElementMatrix(0, element);
  CompareForms(lender, *full, "the lender");
  tap_ok(IsMatrixFree(lender), "which an element's matrix leaves Weft's");

  const SparseMatrix &matrix = Assemble<BilinearForm>(read, {new DiffusionIntegrator}).SpMat();
  CompareProducts(read, matrix, "a matrix taken before the first use");
  read.Assemble();
  tap_ok(std::isnan(matrix.HostReadData()[0]), "which is not left stale");
}

// As in a program of the first release, or one that has only changed the type of a form with a sparse matrix.
void WithoutLevel() {
  Problem p;
  auto &[mesh, h1, space, vectors, boundary, c] = p;
  BilinearForm full(&space), eliminated(&space), full_condensed(&space), full_own(&space);
  weft::BilinearForm form(&space), typed(&space), late(&space), condensed(&space), own(&space);
  Assemble(form, {new DiffusionIntegrator(c)});
  c.constant = 2;
  CompareForms(Assemble(form, {}), Assemble(full, {new DiffusionIntegrator(c)}), "assembled again");
  tap_ok(IsMatrixFree(form), "it is matrix-free");
  form.SetDiagonalPolicy(Operator::DIAG_ONE);
  form.Assemble(0);
  form.Finalize(0);
  tap_ok(IsMatrixFree(form), "and stays so after calls that release 0.1 took");
  CompareForms(form, full, "which replace its terms");
  OperatorPtr A, B;
  SparseMatrix matrix, expected;
  eliminated.SetDiagonalPolicy(Operator::DIAG_ONE);
  Assemble(eliminated, {new DiffusionIntegrator(c)}).FormSystemMatrix(boundary, expected);
  Assemble(typed, {new DiffusionIntegrator(c)}).SetDiagonalPolicy(Operator::DIAG_ONE);
  Assemble(late, {new DiffusionIntegrator(c)});
  c.constant = 5;
  CompareProducts(form.SpMat(), full, "its matrix has the coefficient of the assembly");
  typed.FormSystemMatrix(boundary, matrix);
  CompareProducts(matrix, expected, "a system as a SparseMatrix");
  late.FormSystemMatrix(boundary, A);
  tap_ok(A.Is<ConstrainedOperator>() == A.As<ConstrainedOperator>(), "and so is a system in a handle");
  // This program sets levels elsewhere.
  CompareProducts(dynamic_cast<SparseMatrix &>(*A), expected, "in which a dynamic_cast finds the matrix");
  CompareProducts(late.SpMat(), expected, "the matrix after a system was formed");
  CompareProducts(*A, expected, "that system afterwards");

  condensed.EnableStaticCondensation();
  full_condensed.EnableStaticCondensation();
  Assemble(condensed, {new DiffusionIntegrator}).FormSystemMatrix(boundary, A);
  Assemble(full_condensed, {new DiffusionIntegrator}).FormSystemMatrix(boundary, B);
  CompareProducts(*A, *B, "static condensation");
  CompareForms(Assemble(own, {new DerivativeIntegrator(c, 0)}), Assemble(full_own, {new DerivativeIntegrator(c, 0)}),
               "an integrator without partial assembly");
  MixedBilinearForm full_mixed(&space, &vectors);
  weft::MixedBilinearForm mixed(&space, &vectors);
  CompareProducts(Assemble(mixed, {new GradientIntegrator}).SpMat(), Assemble(full_mixed, {new GradientIntegrator}),
                  "a mixed form's matrix");
  ExpectLog("needs its sparse matrix");
}

// Runs a program, which ends with a matrix, on MFEM's form and on Weft's. Neither has a level.
template <class Program> void Both(const std::string &name, FiniteElementSpace &space, Program program) {
  BilinearForm full(&space);
  weft::BilinearForm form(&space);
  program(full);
  program(form);
  tap_ok(!IsMatrixFree(form), "%s: the form is sparse", name.c_str());
  CompareProducts(form, full, name);
  ExpectLog("needs its sparse matrix");
}

void CountsOnMatrix() {
  Problem p;
  DenseMatrix ones(16);
  ones = 1.0;
  const auto assemble = [&](auto &a) {
    a.AddDomainIntegrator(new DiffusionIntegrator(p.c));
    a.Assemble();
  };
  OperatorPtr A;
  Both("a diagonal of zeros", p.space, [&](auto &a) {
    a.SetDiagonalPolicy(Operator::DIAG_ZERO);
    assemble(a);
    a.FormSystemMatrix(p.boundary, A);
  });
  Both("a policy through MFEM's class", p.space, [&](auto &a) {
    assemble(a);
    a.BilinearForm::SetDiagonalPolicy(Operator::DIAG_ZERO);
    a.FormSystemMatrix(p.boundary, A);
  });
  Both("stored element matrices", p.space, [&](auto &a) {
    ConstantCoefficient c(2);
    a.AddDomainIntegrator(new MassIntegrator(c));
    a.ComputeElementMatrices();
    c.constant = 7;
    Assemble(a, {});
  });
  Both("an element's matrix after Assemble", p.space, [&](auto &a) {
    assemble(a);
    a.AssembleElementMatrix(3, ones);
  });
  Both("an element's matrix alone", p.space, [&](auto &a) { a.AssembleElementMatrix(3, ones); });
  Both("a new entry before Finalize", p.space, [&](auto &a) {
    assemble(a);
    a.SpMat().Add(0, a.Width() - 1, 1);
  });
  Both("SpMat, and an assembly that adds", p.space, [&](auto &a) {
    tap_ok(Assemble(a, {new MassIntegrator}).SpMat().Finalized(), "it has a finalized matrix");
    a.Assemble();
  });
  Both("another integrator after Update", p.space, [&](auto &a) {
    assemble(a);
    a.Update();
    Assemble(a, {new LumpedIntegrator(new MassIntegrator)});
  });
  Both("an order increment", p.vectors, [&](auto &a) { Assemble(a, {new VectorMassIntegrator(p.c, -4)}); });

  Mesh line = MakeMesh(Element::SEGMENT, 0);
  H1_FECollection h1(2, 1);
  FiniteElementSpace space(&line, &h1);
  Both("a Robin term in 1D", space, [&](auto &a) {
    a.AddBoundaryIntegrator(new MassIntegrator);
    assemble(a);
  });
}

void AfterSystem() {
  Problem p;
  weft::BilinearForm form(&p.space);
  OperatorPtr A;
  Assemble(form, {new DiffusionIntegrator(p.c)}).FormSystemMatrix(p.boundary, A);
  const Vector x = Random(A->Width(), 1);
  Vector b(x.Size()), expected(x.Size());
  p.Reference()->Mult(x, b);
  form.EliminateVDofsInRHS(p.boundary, x, b);
  A->Mult(x, expected);
  CompareVectors(b, expected, "a right-hand side fits the earlier system");
  ExpectLog("needs its sparse matrix");
  form.Update();
  form.Assemble();
  Throws(WEFT_ERROR_ARGUMENT, "form its systems again", [&] { A->Mult(x, b); });
  SparseMatrix matrix;
  BilinearForm full(&p.space);
  Assemble(full, {new DiffusionIntegrator(p.c)}).FormSystemMatrix(p.boundary, matrix);
  form.FormSystemMatrix(p.boundary, A);
  CompareProducts(*A, matrix, "the next system is MFEM's");
}

void HangingDiagonal() {
  Mesh mesh = MakeMesh(Element::QUADRILATERAL, 0);
  mesh.GeneralRefinement(Array<int>({1, 7}), 1);
  H1_FECollection h1(2, 2);
  FiniteElementSpace space(&mesh, &h1);
  BilinearForm full(&space);
  weft::BilinearForm form(&space);
  SparseMatrix matrix;
  Vector diagonal(space.GetTrueVSize()), expected;
  Assemble(full, {new DiffusionIntegrator}).FormSystemMatrix(Array<int>(), matrix);
  matrix.GetDiag(expected);
  Assemble(form, {new DiffusionIntegrator}).AssembleDiagonal(diagonal);
  CompareVectors(diagonal, expected, "without a level the diagonal is exact");
  tap_ok(IsMatrixFree(form), "and the form stays matrix-free");
}

void AfterEntries() {
  Problem p;
  Partial<weft::BilinearForm> form(&p.space), condensed(&p.space);
  OperatorPtr A;
  Assemble(form, {new DiffusionIntegrator(p.c)}).FormSystemMatrix(p.boundary, A);
  const SparseMatrix &matrix = form.SpMat();
  p.c.constant = 3;
  form.Assemble();
  CompareProducts(matrix, *p.Reference(), "a new assembly replaces the entries");
  CompareProducts(*A, *p.System(), "and an earlier system follows it");
  ExpectLog("needs its sparse matrix");

  weft::BilinearForm late(&p.space);
  late.SetDiagonalPolicy(Operator::DIAG_ONE);
  late.SetAssemblyLevel(AssemblyLevel::PARTIAL);
  Assemble(late, {new DiffusionIntegrator(p.c)}).Assemble(0);
  late.Finalize(0);
  tap_ok(!late.HasSpMat(), "with a level, calls about a sparse matrix make none");
  TakeLog();

  condensed.EnableStaticCondensation();
  CompareForms(Assemble(condensed, {new DiffusionIntegrator(p.c)}), *p.Reference(), "static condensation is ignored");

  L2_FECollection l2(2, 2);
  FiniteElementSpace broken(&p.mesh, &l2);
  Partial<weft::BilinearForm> faces(&broken), same(&broken);
  for (weft::BilinearForm *const each : {&faces, &same}) {
    each->AddInteriorFaceIntegrator(new DGDiffusionIntegrator(p.c, -1, 9));
    each->Assemble();
  }
  p.c.constant = 5;
  CompareProducts(faces.SpMat(), same, "the matrix of faces is that of the assembly");
  ExpectLog("needs its sparse matrix");
}

} // namespace

void AddLevelCases(Cases &cases) {
  cases.insert({{"levels", Levels},
                {"through-base", ThroughBase},
                {"sparse-through-base", SparseThroughBase},
                {"without-level", WithoutLevel},
                {"counts-on-matrix", CountsOnMatrix},
                {"after-system", AfterSystem},
                {"hanging-diagonal", HangingDiagonal},
                {"after-entries", AfterEntries}});
}
