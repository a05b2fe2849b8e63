// Who runs a form, Weft or MFEM, and how it changes hands.
//
// A program may call SetAssemblyLevel and Assemble on MFEM's class, where they are not virtual. The first aborts if the
// form has an extension, so it starts without one. The second must be seen while it runs, since the coefficients may
// change or die right after it. All that it calls is the integrators, so a new form has a lookout among them.
#include "plugins/mfem/forms.hpp"

#include <algorithm>
#include <mutex>

namespace weft::detail {
namespace {

using mfem::AssemblyLevel, mfem::DenseMatrix, mfem::ElementTransformation, mfem::FiniteElement;
using mfem::FiniteElementSpace, mfem::Vector;

struct Spaces {
  const FiniteElementSpace &trial, &test;
};

Spaces SpacesOf(const mfem::BilinearForm &form) { return {*form.FESpace(), *form.FESpace()}; }
Spaces SpacesOf(const mfem::MixedBilinearForm &form) { return {*form.TrialFESpace(), *form.TestFESpace()}; }

// An integrator that is zero at every assembly level, and reports the start of its form's assembly.
class Lookout final : public mfem::BilinearFormIntegrator {
public:
  std::function<void()> on_partial, on_sparse;
  std::function<Spaces()> get_spaces;
  const DenseMatrix *own_matrix = nullptr; // which only its form's Assemble asks it to fill

  void AssemblePA(const FiniteElementSpace &) override { on_partial(); }
  void AssemblePA(const FiniteElementSpace &, const FiniteElementSpace &) override { on_partial(); }
  void AssembleElementMatrix(const FiniteElement &element, ElementTransformation &cell, DenseMatrix &matrix) override {
    AssembleElementMatrix2(element, element, cell, matrix);
  }
  void AssembleElementMatrix2(const FiniteElement &trial, const FiniteElement &test, ElementTransformation &cell,
                              DenseMatrix &matrix) override {
    if (&matrix == own_matrix && cell.ElementNo == 0) {
      on_sparse();
      // A coefficient may have used the mesh's own transformation, which this is.
      const_cast<mfem::Mesh *>(cell.mesh)->GetElementTransformation(0);
    }
    const Spaces spaces = get_spaces();
    matrix.SetSize(test.GetDof() * spaces.test.GetVDim(), trial.GetDof() * spaces.trial.GetVDim());
    matrix = 0.0;
  }
  void AssembleEA(const FiniteElementSpace &, Vector &matrices, bool add) override {
    if (!add) matrices = 0.0;
  }
  void AssembleMF(const FiniteElementSpace &) override {}
  void AddMultPA(const Vector &, Vector &) const override {}
  void AddMultMF(const Vector &, Vector &) const override {}
  void AddMultTransposePA(const Vector &, Vector &) const override {}
  void AddMultTransposeMF(const Vector &, Vector &) const override {}
  void AssembleDiagonalPA(Vector &) override {}
  void AssembleDiagonalMF(Vector &) override {}
  void AssembleDiagonalPA_ADAt(const Vector &, Vector &) override {}
#if MFEM_VERSION >= 40900
  void AddAbsMultPA(const Vector &, Vector &) const override {}
#endif
};

bool AreEqual(const mfem::Operator &first, const mfem::Operator &second) {
  if (first.Height() != second.Height() || first.Width() != second.Width()) return false;
  Vector x(first.Width()), y(first.Height()), z(first.Height());
  // Randomize would seed the program's rand.
  std::generate_n(x.HostWrite(), x.Size(), [i = 0.0]() mutable { return i++, std::sin(i * i); });
  first.Mult(x, y);
  second.Mult(x, z);
  z -= y;
  return z.Norml2() <= 1e-11 * y.Norml2();
}

void AssembleSparse(mfem::BilinearForm &form) {
#ifdef MFEM_USE_MPI
  if (auto *const parallel = dynamic_cast<mfem::ParBilinearForm *>(&form)) return parallel->Assemble();
#endif
  form.Assemble();
}

void AssembleSparse(mfem::MixedBilinearForm &form) {
  if (auto *const interpolator = dynamic_cast<mfem::DiscreteLinearOperator *>(&form)) interpolator->Assemble();
  else form.Assemble();
}

// Until a form has a level or is assembled, it says PARTIAL and has no extension, which MFEM's own calls never leave.
template <class Form, class BaseExtension> class StewardOf final : public Steward {
public:
  explicit StewardOf(Form &form)
      : form_(form), extension_(Host<Form>::Extension(form)), level_(Host<Form>::Level(form)),
        matrix_(Host<Form>::Matrix(form)), eliminated_(Host<Form>::Eliminated(form)) {
    // A form that borrows another's integrators comes with a matrix, and may have that one's lookout.
    delete std::exchange(matrix_, nullptr);
    RemoveLookout();
    level_ = AssemblyLevel::PARTIAL;
    // An interpolator's Assemble is virtual.
    if (!dynamic_cast<mfem::DiscreteLinearOperator *>(&form)) PostLookout();
  }
  StewardOf(const StewardOf &) = delete;
  ~StewardOf() override { RemoveLookout(); }

  void SetLevel(AssemblyLevel level) override {
    BeforeUse();
    has_level_ = true;
    if (level != AssemblyLevel::PARTIAL) Retire();
    else if (!GetOwn()) Install(MakeExtension(&form_));
  }

  bool HasLevel() override {
    if (!candidate_) BeforeUse();
    return has_level_;
  }

  void BeforeAssembly() override {
    BeforeUse();
    TakeOverPartialAssembly();
    is_assembled_ = true;
    ReviewDefault();
    if (!former_ || extension_) return;
    // Without a level it is wholly MFEM's, which a matrix-free system cannot follow.
    if (!has_level_) return former_->Update();
    // It goes on as it began: its entries are replaced, and its systems follow.
    if (matrix_ && !eliminated_) *matrix_ = 0.0;
    else form_.Update();
    if (former_->has_systems) former_->Assemble();
  }

  void BeforeUse() override {
    if (std::exchange(is_settled_, true)) return;
    RemoveLookout();
    // The lookout sees nothing on a rank without cells.
    if (SpacesOf(form_).trial.GetNE() == 0) SeeSparseAssembly();
    if (candidate_) return ChooseCandidate();
    if (is_assembled_ || TakeOverPartialAssembly()) return;
    if (extension_ || level_ != AssemblyLevel::PARTIAL) has_level_ = true;
    else if (matrix_) level_ = AssemblyLevel::LEGACY;
    else Install(MakeExtension(&form_));
  }

  // A program with a switch for partial assembly counts on a sparse matrix without it, and gets that by a cast.
  void BeforeSystem(bool sets_levels) override {
    BeforeUse();
    ReviewDefault();
    BeforeFinalize(0); // as MFEM does for a system
    Own *const own = GetOwn();
    if (!own) return;
    own->adds_matrix = !has_level_ && (sets_levels || own->former_matrix);
    if (!own->adds_matrix) return;
    static std::once_flag once;
    std::call_once(once, [] {
      mfem::err << "weft: a form without an assembly level is matrix-free, so its system cannot be cast to a matrix, "
                   "except a square one by dynamic_cast. Set the level: LEGACY for a matrix, or else PARTIAL."
                << std::endl;
    });
  }

  void BeforeEntries() override {
    candidate_.reset();
    BeforeUse();
    Own *const own = GetOwn();
    if (!own) return;
    Log("a form needs its sparse matrix, and is MFEM's from now on");
    Retire();
    if (!own->sum) return;
    // Weft's terms hold the coefficients as they were at assembly.
    delete std::exchange(matrix_, own->sum->AssembleMatrix(form_.Height(), form_.Width()));
    if (!matrix_) AssembleSparse(form_);
    if (has_level_ || finalized_ == SpacesOf(form_).trial.GetSequence()) form_.Finalize(0);
    if (!has_level_ && own->repeat_system) own->repeat_system();
    former_ = own;
  }

  // Weft's zeros stay, since MFEM's next assembly may have rounding errors there.
  int BeforeFinalize(int skip_zeros) override {
    finalized_ = SpacesOf(form_).trial.GetSequence();
    return former_ ? 0 : skip_zeros;
  }

private:
  using Own = Extension<BaseExtension>;

  Own *GetOwn() const { return dynamic_cast<Own *>(extension_.get()); }

  // The program may have given a form without a level something that only a sparse one has.
  void ReviewDefault() {
    if (!has_level_ && GetOwn() && (matrix_ || !IsMatrixFreeByDefault(form_))) BeforeEntries();
  }

  void Retire() {
    if (extension_) retired_.push_back(std::move(extension_));
    level_ = AssemblyLevel::LEGACY;
  }

  void Install(std::unique_ptr<BaseExtension> extension) {
    Retire();
    extension_ = std::move(extension);
    level_ = AssemblyLevel::PARTIAL;
    GetOwn()->former_matrix.reset(std::exchange(matrix_, nullptr));
    delete std::exchange(eliminated_, nullptr);
  }

  void PostLookout() {
    lookout_.on_partial = [this] { SeePartialAssembly(); };
    lookout_.on_sparse = [this] { SeeSparseAssembly(); };
    lookout_.own_matrix = &Host<Form>::ElementMatrix(form_);
    lookout_.get_spaces = [this] { return SpacesOf(form_); };
    form_.GetDBFI()->Prepend(&lookout_);
    form_.GetDBFI_Marker()->Prepend(nullptr);
  }

  void RemoveLookout() {
    auto &integrators = *form_.GetDBFI();
    if (integrators.Size() == 0 || !IsLookout(integrators[0])) return;
    integrators.DeleteFirst(integrators[0]);
    form_.GetDBFI_Marker()->DeleteFirst(nullptr);
  }

  // It returns false unless the form had MFEM's.
  bool TakeOverPartialAssembly() {
    if (!extension_ || GetOwn() || level_ != AssemblyLevel::PARTIAL) return false;
    Install(MakeExtension(&form_));
    return has_level_ = true;
  }

  // MFEM's extension goes on with its assembly, which nothing will use.
  void SeePartialAssembly() {
    if (!TakeOverPartialAssembly()) return;
    is_assembled_ = true;
    extension_->Assemble();
  }

  // The form stays a sparse one until its first use, since the program may work on the entries unseen.
  void SeeSparseAssembly() {
    if (extension_ || !matrix_ || (level_ != AssemblyLevel::PARTIAL && !candidate_)) return;
    if (candidate_) *matrix_ = 0.0;
    is_assembled_ = true;
    level_ = AssemblyLevel::LEGACY;
    candidate_ = IsMatrixFreeByDefault(form_) ? MakeExtension(&form_) : nullptr;
    if (candidate_) candidate_->Assemble();
    else Log("a form without an assembly level has MFEM's sparse matrix");
  }

  void ChooseCandidate() {
    std::unique_ptr<BaseExtension> candidate = std::move(candidate_);
    if (matrix_ && !eliminated_ && AreEqual(*candidate, *matrix_)) Install(std::move(candidate));
    else Log("a form's entries have been changed, so it keeps MFEM's sparse matrix");
  }

  Form &form_;
  std::unique_ptr<BaseExtension> &extension_;
  AssemblyLevel &level_;
  mfem::SparseMatrix *&matrix_, *&eliminated_;

  Lookout lookout_;
  std::unique_ptr<BaseExtension> candidate_;            // Weft's assembly beside MFEM's sparse one
  std::vector<std::unique_ptr<BaseExtension>> retired_; // systems, or a call under way, may refer to them
  Own *former_ = nullptr;                               // the one of them from which the sparse matrix came
  long finalized_ = -1; // the space's sequence when MFEM would last have finalized a matrix
  bool has_level_ = false, is_assembled_ = false, is_settled_ = false;
};

} // namespace

bool IsLookout(const mfem::BilinearFormIntegrator *integrator) { return As<const Lookout>(integrator); }

std::unique_ptr<Steward> MakeSteward(mfem::BilinearForm &form) {
  return std::make_unique<StewardOf<mfem::BilinearForm, mfem::BilinearFormExtension>>(form);
}

std::unique_ptr<Steward> MakeSteward(mfem::MixedBilinearForm &form) {
  return std::make_unique<StewardOf<mfem::MixedBilinearForm, mfem::MixedBilinearFormExtension>>(form);
}

} // namespace weft::detail
