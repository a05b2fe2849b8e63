// An extension for each of MFEM's kinds of form. It gives each integrator to Weft, or else to a form of MFEM's own.
#include "plugins/mfem/forms.hpp"

#include <algorithm>

namespace weft::detail {
namespace {

using mfem::Array, mfem::AssemblyLevel, mfem::BilinearFormIntegrator, mfem::FiniteElementSpace, mfem::OperatorHandle;
using mfem::Vector;

// Runs `make`, and returns false if Weft lacks what it needs.
bool Attempt(const mfem::NonlinearFormIntegrator &integrator, const std::function<void()> &make) try {
  make();
  Log("Weft runs " + ClassName(integrator));
  return true;
} catch (const Error &error) {
  if (error.GetStatus() != WEFT_ERROR_UNSUPPORTED) throw;
  Log("MFEM runs " + ClassName(integrator) + " (" + error.what() + ")");
  return false;
}

void Append(Terms &terms, const Terms &more) { terms.insert(terms.end(), more.begin(), more.end()); }

// The integrators of one kind in a form.
struct List {
  Array<BilinearFormIntegrator *> *integrators;
  Array<Array<int> *> *markers; // null for interior faces
  Region region;
  bool on_faces;

  Array<int> *GetMarker(int i) const { return markers ? (*markers)[i] : nullptr; }
};

template <class Form> std::vector<List> ListsOf(Form &form) {
  return {{form.GetDBFI(), form.GetDBFI_Marker(), Region::kDomain, false},
          {form.GetBBFI(), form.GetBBFI_Marker(), Region::kBoundary, false},
          {form.GetFBFI(), nullptr, Region::kDomain, true},
          {form.GetBFBFI(), form.GetBFBFI_Marker(), Region::kBoundary, true}};
}

std::optional<Integrand> TryIdentify(const mfem::NonlinearFormIntegrator &integrator) try {
  return Identify(integrator);
} catch (const Error &) {
  return {};
}

// Looks for a mass that one kernel can do together with `integrand`, which is number `i`. It returns -1 without one.
int FindPartner(const List &list, int i, const std::vector<bool> &done, Integrand &integrand) {
  for (int j = 0; j < list.integrators->Size(); j++) {
    if (done[j] || list.GetMarker(j) != list.GetMarker(i)) continue;
    const std::optional<Integrand> other = TryIdentify(*(*list.integrators)[j]);
    if (other && Merge(Integrand(integrand), *other, integrand)) return j;
  }
  return -1;
}

// Makes the terms of the integrators that Weft has, and appends the others to `rest`.
Terms Divide(const List &list, FiniteElementSpace &trial, FiniteElementSpace &test, bool interpolates,
             const List &rest) {
  Terms terms;
  std::vector<bool> done(list.integrators->Size());
  std::transform(list.integrators->begin(), list.integrators->end(), done.begin(), IsLookout);
  // Masses wait for the terms that may take them along.
  for (const bool masses : {false, true}) {
    for (int i = 0; i < list.integrators->Size(); i++) {
      BilinearFormIntegrator &integrator = *(*list.integrators)[i];
      if (done[i] || masses != (As<mfem::VectorFEMassIntegrator>(&integrator) != nullptr)) continue;
      int partner = -1;
      done[i] = Attempt(integrator, [&] {
        Integrand integrand = Identify(integrator);
        if (interpolates != (integrand.form == "derivative")) Unsupported("it has no such term in this kind of form");
        if (list.on_faces) return Append(terms, MakeFaceTerms(integrand, trial, list.region, list.GetMarker(i)));
        if (&trial == &test) partner = FindPartner(list, i, done, integrand);
        Append(terms, MakeTerms(integrand, trial, test, list.region, list.GetMarker(i), Vectors::kLocal));
      });
      if (done[i] && partner >= 0) done[partner] = Attempt(*(*list.integrators)[partner], [] {});
    }
  }
  for (int i = 0; i < list.integrators->Size(); i++) {
    if (done[i]) continue;
    rest.integrators->Append((*list.integrators)[i]);
    if (rest.markers) rest.markers->Append(list.GetMarker(i));
  }
  return terms;
}

bool IsParallel([[maybe_unused]] const FiniteElementSpace &space) {
#ifdef MFEM_USE_MPI
  return dynamic_cast<const mfem::ParFiniteElementSpace *>(&space);
#else
  return false;
#endif
}

void RefuseInvertedCells(mfem::Mesh &mesh) {
  mfem::IsoparametricTransformation cell;
  for (int e = 0; e < mesh.GetNE(); e++) {
    mesh.GetElementTransformation(e, &cell);
    cell.SetIntPoint(&mfem::Geometries.GetCenter(cell.GetGeometryType()));
    if (cell.Weight() < 0)
      Invalid("element " + std::to_string(e) +
              " is inverted, so the form's terms in Weft and in MFEM would have opposite signs");
  }
}

template <class Form>
Sum MakeSum(Form &form, FiniteElementSpace &trial, FiniteElementSpace &test, std::shared_ptr<Form> rest,
            const std::function<void()> &assemble_rest) {
  const bool interpolates = dynamic_cast<mfem::DiscreteLinearOperator *>(&form);
  const std::vector<List> lists = ListsOf(form), others = ListsOf(*rest);
  Terms terms;
  int left = 0;
  for (size_t k = 0; k < lists.size(); k++) {
    Append(terms, Divide(lists[k], trial, test, interpolates, others[k]));
    left += others[k].integrators->Size();
  }
  if (left > 0 && !terms.empty()) RefuseInvertedCells(*trial.GetMesh());
  if (left > 0) assemble_rest();
  const bool shares_faces = IsParallel(trial) && form.GetFBFI()->Size() > rest->GetFBFI()->Size();
  return {terms, left > 0 ? rest : nullptr, shares_faces ? &trial : nullptr};
}

// MFEM's form would reduce its diagonal to the true unknowns.
struct SquareHost final : Host<mfem::BilinearForm> {
  using Host::Host;
  void AssemblePartially() {
    SetAssemblyLevel(AssemblyLevel::PARTIAL);
    Assemble();
  }
  void AssembleDiagonal(Vector &diagonal) const override { ext->AssembleDiagonal(diagonal); }
};

// A matrix-free system in which a dynamic_cast finds the matrix of a sparse form, as MFEM's preconditioners want.
template <class Matrix> class SystemWithMatrix final : public mfem::ConstrainedOperator, public Matrix {
public:
  SystemWithMatrix(mfem::Operator *whole, bool owns_whole, const Array<int> &essential,
                   std::shared_ptr<mfem::BilinearForm> sparse)
      : ConstrainedOperator(whole, essential, owns_whole), sparse_(std::move(sparse)) {
    OperatorHandle matrix;
    sparse_->FormSystemMatrix(essential, matrix);
    Matrix::MakeRef(*matrix.As<Matrix>());
  }

private:
  std::shared_ptr<mfem::BilinearForm> sparse_;
};

class SquareExtension final : public Extension<mfem::BilinearFormExtension> {
public:
  using Extension::Extension;

  void Update() override {
    Forget(a->FESpace()->GetVSize(), a->FESpace()->GetVSize());
    whole_.reset();
    sparse_.reset();
  }
  void Assemble() override {
    Update();
    const auto rest = std::make_shared<SquareHost>(a->FESpace());
    sum = MakeSum<mfem::BilinearForm>(*a, *a->FESpace(), *a->FESpace(), rest, [&] { rest->AssemblePartially(); });
  }
  void FormSystemMatrix(const Array<int> &essential, OperatorHandle &A) override {
    mfem::Operator *system = nullptr;
    FormSystemOperator(essential, system);
    Give(system, essential, A);
  }
  void FormLinearSystem(const Array<int> &essential, Vector &x, Vector &b, OperatorHandle &A, Vector &X, Vector &B,
                        int copy_interior) override {
    mfem::Operator *system = nullptr;
    mfem::Operator::FormLinearSystem(essential, x, b, system, X, B, copy_interior);
    Give(system, essential, A);
  }
#if MFEM_VERSION >= 40900
  void AbsMult(const Vector &x, Vector &y) const override {
    if (!whole_) {
      Log("MFEM runs AbsMult");
      whole_ = std::make_unique<SquareHost>(a->FESpace(), a);
      whole_->AssemblePartially();
    }
    SquareHost::Extension(*whole_)->AbsMult(x, y);
  }
#endif

  // MFEM's form with this operator's entries.
  std::shared_ptr<mfem::BilinearForm> MakeSparseForm() const {
    auto form = std::make_shared<mfem::BilinearForm>(a->FESpace());
#ifdef MFEM_USE_MPI
    if (const auto *const parallel = dynamic_cast<mfem::ParBilinearForm *>(a))
      form = std::make_shared<mfem::ParBilinearForm>(parallel->ParFESpace());
#endif
    form->SetDiagonalPolicy(DIAG_ONE);
    SquareHost::Matrix(*form) = sum->AssembleMatrix(height, width);
    return form;
  }
  bool CanMakeSparseForm() const { return sum && !sum->GetRest() && a->GetFBFI()->Size() == 0; }

private:
  template <class Matrix> mfem::ConstrainedOperator *MakeSystemWith(const Array<int> &essential) {
    if (!sparse_) sparse_ = MakeSparseForm();
    mfem::Operator *const whole = SetupRAP(GetProlongation(), GetProlongation());
    return new SystemWithMatrix<Matrix>(whole, whole != this, essential, sparse_);
  }

  mfem::ConstrainedOperator *MakeSystemWithMatrix(const Array<int> &essential) {
#ifdef MFEM_USE_MPI
    if (dynamic_cast<mfem::ParBilinearForm *>(a)) return MakeSystemWith<mfem::HypreParMatrix>(essential);
#endif
    return MakeSystemWith<mfem::SparseMatrix>(essential);
  }

  void Give(mfem::Operator *system, const Array<int> &essential, OperatorHandle &A) {
    A.Reset(system);
    if (adds_matrix && CanMakeSparseForm()) A.Reset(MakeSystemWithMatrix(essential));
    has_systems = true;
    repeat_system = [form = a, essential] {
      OperatorHandle matrix;
      const DiagonalPolicy policy = std::exchange(SquareHost::Policy(*form), DIAG_ONE);
      form->FormSystemMatrix(essential, matrix);
      form->SetDiagonalPolicy(policy);
    };
  }

  mutable std::unique_ptr<SquareHost> whole_;
  std::shared_ptr<mfem::BilinearForm> sparse_;
};

class MixedExtension final : public Extension<mfem::MixedBilinearFormExtension> {
public:
  using Extension::Extension;

  void Update() override { Forget(a->TestFESpace()->GetVSize(), a->TrialFESpace()->GetVSize()); }
  void Assemble() override {
    Update();
    if (a->GetTFBFI()->Size() + a->GetBTFBFI()->Size() + a->GetFBFI()->Size() + a->GetBFBFI()->Size() > 0)
      Unsupported("a mixed form's face and trace integrators have no partial assembly, in Weft or in MFEM");
    sum = Interpolates() ? MakeSumWith<mfem::DiscreteLinearOperator>() : MakeSumWith<mfem::MixedBilinearForm>();
  }
  void FormRectangularSystemOperator(const Array<int> &trial, const Array<int> &test, OperatorHandle &A) override {
    mfem::Operator *system = nullptr;
    if (Interpolates()) {
      // Shared entries of the result are picked, not summed.
      mfem::Operator *const whole = SetupRAP(GetProlongation(), a->GetOutputRestrictionTranspose());
      system = new mfem::RectangularConstrainedOperator(whole, trial, test, whole != this);
    } else {
      mfem::Operator::FormRectangularSystemOperator(trial, test, system);
    }
    Give(system, trial, test, A);
  }
  void FormRectangularLinearSystem(const Array<int> &trial, const Array<int> &test, Vector &x, Vector &b,
                                   OperatorHandle &A, Vector &X, Vector &B) override {
    mfem::Operator *system = nullptr;
    mfem::Operator::FormRectangularLinearSystem(trial, test, x, b, system, X, B);
    Give(system, trial, test, A);
  }
  void AssembleDiagonal_ADAt(const Vector &D, Vector &diagonal) const override {
    CheckReady(D, width, "D");
    CheckReady(diagonal, height, "the diagonal");
    auto *const rest = static_cast<mfem::MixedBilinearForm *>(sum->GetRest());
    if (rest) Host<mfem::MixedBilinearForm>::Extension(*rest)->AssembleDiagonal_ADAt(D, diagonal);
    else diagonal = 0.0;
    sum->AddDiagonalProduct(D, diagonal);
  }

private:
  bool Interpolates() const { return dynamic_cast<mfem::DiscreteLinearOperator *>(a) != nullptr; }

  template <class Form> Sum MakeSumWith() {
    const auto rest = std::make_shared<Host<Form>>(a->TrialFESpace(), a->TestFESpace());
    return MakeSum<mfem::MixedBilinearForm>(*a, *a->TrialFESpace(), *a->TestFESpace(), rest, [&] {
      rest->SetAssemblyLevel(AssemblyLevel::PARTIAL);
      rest->Assemble();
    });
  }

  void Give(mfem::Operator *system, const Array<int> &trial, const Array<int> &test, OperatorHandle &A) {
    A.Reset(system);
    has_systems = true;
    if (Interpolates()) return;
    repeat_system = [form = a, trial, test] {
      OperatorHandle matrix;
      form->FormRectangularSystemMatrix(trial, test, matrix);
    };
  }
};

class NonlinearExtension final : public mfem::NonlinearFormExtension {
public:
  explicit NonlinearExtension(mfem::NonlinearForm &form)
      : NonlinearFormExtension(&form), space_(*form.FESpace()), rest_(&space_), gradient_(space_) {}

  void Update() override {
    height = width = space_.GetVSize();
    residual_.Reset(height, width);
    gradient_.Reset(height, width);
    host_.reset();
  }
  void Assemble() override {
    Update();
    if (nlf->GetInteriorFaceIntegrators().Size() + nlf->GetBdrFaceIntegrators().Size() > 0)
      Unsupported("a nonlinear form's face integrators have no partial assembly, in Weft or in MFEM");
    Terms residuals, gradients;
    rest_.GetDNFI()->SetSize(0);
    for (int i = 0; i < nlf->GetDNFI()->Size(); i++) {
      mfem::NonlinearFormIntegrator *const integrator = (*nlf->GetDNFI())[i];
      const Array<int> *const marker = Host<mfem::NonlinearForm>::Markers(*nlf)[i];
      const bool served = Attempt(*integrator, [&] {
        Integrand integrand = Identify(*integrator);
        if (integrand.form != "inertia") Unsupported("it has no such term in this kind of form");
        const Terms own = MakeTerms(integrand, space_, space_, Region::kDomain, marker, Vectors::kLocal);
        Append(residuals, own);
        for (const Term &term : own) gradients.push_back({term.derivative});
      });
      if (!served) rest_.GetDNFI()->Append(integrator);
    }
    if (rest_.GetDNFI()->Size() > 0) {
      host_ = std::make_shared<mfem::PANonlinearFormExtension>(&rest_);
      host_->Assemble();
    }
    residual_.sum.emplace(residuals, host_, nullptr);
    derivatives_ = gradients;
  }
  void Mult(const Vector &x, Vector &y) const override { residual_.Mult(x, y); }
  mfem::Operator &GetGradient(const Vector &x) const override {
    if (!residual_.sum) Invalid("the form is not set up: call Setup, also after Update");
    if (!state_ || state_->length != width) state_ = Allocate(width);
    Check(weft_copy(GetContext(), Input(x, UsesDeviceMemory()), *state_));
    for (const Term &term : derivatives_)
      for (const char *const field : kStateFields) Check(weft_operator_bind(term.op.get(), field, *state_));
    const std::shared_ptr<mfem::Operator> rest(host_, host_ ? &host_->GetGradient(x) : nullptr);
    gradient_.sum.emplace(derivatives_, rest, nullptr);
    return gradient_;
  }
  double GetGridFunctionEnergy(const Vector &x) const override {
    if (!derivatives_.empty()) Invalid("convection has no energy");
    return host_ ? host_->GetGridFunctionEnergy(x) : 0;
  }

private:
  struct Gradient final : SumOperator<mfem::Operator> {
    explicit Gradient(const FiniteElementSpace &own) : space(own) {}
    const mfem::Operator *GetProlongation() const override { return space.GetProlongationMatrix(); }
    const FiniteElementSpace &space;
  };

  FiniteElementSpace &space_;
  Host<mfem::NonlinearForm> rest_;
  std::shared_ptr<mfem::PANonlinearFormExtension> host_;
  Terms derivatives_;
  SumOperator<mfem::Operator> residual_;
  mutable std::shared_ptr<weft_span> state_;
  mutable Gradient gradient_;
};

int ElementVectorSize(const FiniteElementSpace &space) {
  return space.GetNE() == 0 ? 0 : space.GetNE() * space.GetVDim() * space.GetFE(0)->GetDof();
}

// The forms of the first release were always matrix-free, and those that it took still are.
template <class Form>
bool HasDefaultTerms(Form &form, const FiniteElementSpace &trial, const FiniteElementSpace &test) {
  for (const FiniteElementSpace *const space : {&trial, &test}) {
    const mfem::Mesh &mesh = *space->GetMesh();
    if (mesh.NURBSext || space->FEColl()->GetRangeType(mesh.Dimension()) != mfem::FiniteElement::SCALAR) return false;
  }
  for (const List &list : ListsOf(form)) {
    for (const BilinearFormIntegrator *const integrator : *list.integrators) {
      if (IsLookout(integrator)) continue;
      const std::optional<Integrand> integrand = TryIdentify(*integrator);
      if (list.on_faces || !integrand || !integrand->by_default) return false;
      if (list.region == Region::kBoundary && (trial.GetMesh()->Dimension() == 1 || trial.IsDGSpace())) return false;
      if (integrand->form == "gradient" ? list.region != Region::kDomain : &trial != &test) return false;
    }
  }
  return true;
}

} // namespace

std::unique_ptr<mfem::Operator> AssembleElements(const BilinearFormIntegrator &integrator,
                                                 const FiniteElementSpace &trial, const FiniteElementSpace *test) {
  const FiniteElementSpace &range = test ? *test : trial;
  Terms terms;
  if (!Attempt(integrator, [&] {
        terms = MakeTerms(Identify(integrator), trial, range, Region::kDomain, nullptr,
                          test ? Vectors::kMixedElement : Vectors::kElement);
      }))
    Unsupported(ClassName(integrator) + " is not supported on these spaces");
  auto op = std::make_unique<SumOperator<mfem::Operator>>(ElementVectorSize(range), ElementVectorSize(trial));
  op->sum.emplace(terms, nullptr, nullptr);
  return op;
}

std::unique_ptr<mfem::BilinearFormExtension> MakeExtension(mfem::BilinearForm *form) {
  return std::make_unique<SquareExtension>(form);
}

std::unique_ptr<mfem::MixedBilinearFormExtension> MakeExtension(mfem::MixedBilinearForm *form) {
  return std::make_unique<MixedExtension>(form);
}

void Adopt(mfem::BilinearForm &form) {
  auto &extension = Host<mfem::BilinearForm>::Extension(form);
  if (As<mfem::PABilinearFormExtension>(extension.get())) extension = MakeExtension(&form);
}

void Adopt(mfem::NonlinearForm &form) {
  mfem::NonlinearFormExtension *&extension = Host<mfem::NonlinearForm>::Extension(form);
  if (As<mfem::PANonlinearFormExtension>(extension)) delete std::exchange(extension, new NonlinearExtension(form));
}

bool AssembleTrueDiagonal(mfem::BilinearForm &form, bool has_level, Vector &diagonal) {
  const auto *const own = As<const SquareExtension>(SquareHost::Extension(form).get());
  const mfem::Operator *const P = form.GetProlongation();
  if (!own || !P) return false;
  // MFEM's sparse form has the exact one, which needs the entries between hanging nodes.
  if (!has_level && form.FESpace()->Nonconforming() && own->CanMakeSparseForm()) {
    const auto sparse = own->MakeSparseForm();
    OperatorHandle matrix;
    sparse->FormSystemMatrix(Array<int>(), matrix);
    sparse->AssembleDiagonal(diagonal);
    return true;
  }
#ifdef MFEM_USE_MPI
  // On a conforming mesh MFEM takes P for its absolute value, but Nedelec's triangles between ranks give it signs.
  if (const auto *const matrix = dynamic_cast<const mfem::HypreParMatrix *>(P)) {
    Vector local(P->Height());
    own->AssembleDiagonal(local);
    matrix->AbsMultTranspose(1, local, 0, diagonal);
    return true;
  }
#endif
  return false;
}

bool IsMatrixFreeByDefault(mfem::BilinearForm &form) {
  return !form.StaticCondensationIsEnabled() && !form.GetHybridization() && !SquareHost::StoresElements(form) &&
         SquareHost::Policy(form) != mfem::Operator::DIAG_ZERO &&
         HasDefaultTerms(form, *form.FESpace(), *form.FESpace());
}

bool IsMatrixFreeByDefault(mfem::MixedBilinearForm &form) {
  return form.GetTFBFI()->Size() + form.GetBTFBFI()->Size() == 0 &&
         HasDefaultTerms(form, *form.TrialFESpace(), *form.TestFESpace());
}

} // namespace weft::detail
