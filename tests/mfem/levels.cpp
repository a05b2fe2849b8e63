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
    tap_ok(WeftRan() && !a.HasSpMat() && a.GetAssemblyLevel() == AssemblyLevel::PARTIAL, "it is Weft's");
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
  tap_ok(!lender.HasSpMat(), "which an element's matrix leaves Weft's");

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
  tap_ok(!form.HasSpMat(), "it is matrix-free");
  OperatorPtr A, B;
  SparseMatrix matrix, expected;
  eliminated.SetDiagonalPolicy(Operator::DIAG_ONE);
  Assemble(eliminated, {new DiffusionIntegrator(c)}).FormSystemMatrix(boundary, expected);
  for (weft::BilinearForm *const each : {&typed, &late}) {
    each->SetDiagonalPolicy(Operator::DIAG_ONE);
    Assemble(*each, {new DiffusionIntegrator(c)});
  }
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
                {"after-entries", AfterEntries}});
}
