// Weft for MFEM: write weft:: for mfem:: in front of a form or an integrator. Link with `pkg-config weft-mfem`.
//
// At AssemblyLevel::PARTIAL a form runs MFEM's own integrators on Weft's kernels, with the restriction fused into them:
// this is the fast way. An integrator goes into MFEM's own form. Both run on MFEM's device, leave to MFEM what Weft
// lacks, and throw weft::Error. WEFT_MFEM_LOG names a file, or "-", that is told which terms run where.
#ifndef WEFT_MFEM_HPP
#define WEFT_MFEM_HPP

#include <memory>
#include <mfem.hpp>
#include <stdexcept>
#include <string>
#include <utility>
#include <weft.h>

namespace weft {

class WEFT_API Error : public std::runtime_error {
public:
  Error(weft_status status, const std::string &message) : std::runtime_error("Weft: " + message), status_(status) {}
  weft_status GetStatus() const { return status_; }

private:
  weft_status status_;
};

// Lends the context for MFEM's device, to set options or a log. All forms and integrators share it, so one thread at a
// time uses them.
WEFT_API weft_context *GetContext();

// Not for users: the names that follow this namespace are the interface.
namespace detail {

// An operator between element vectors. `test` is null in a square form.
WEFT_API std::unique_ptr<mfem::Operator> AssembleElements(const mfem::BilinearFormIntegrator &integrator,
                                                          const mfem::FiniteElementSpace &trial,
                                                          const mfem::FiniteElementSpace *test);
WEFT_API std::unique_ptr<mfem::BilinearFormExtension> MakeExtension(mfem::BilinearForm *form);
WEFT_API std::unique_ptr<mfem::MixedBilinearFormExtension> MakeExtension(mfem::MixedBilinearForm *form);

// A form that has MFEM's partial assembly gets Weft's.
WEFT_API void Adopt(mfem::BilinearForm &form);
WEFT_API void Adopt(mfem::NonlinearForm &form);
// The diagonal for the true unknowns. It returns false where MFEM's own way from the local ones will do.
WEFT_API bool AssembleTrueDiagonal(mfem::BilinearForm &form, bool has_level, mfem::Vector &diagonal);

// Decides from a form's calls whether Weft or MFEM runs it. The form tells it before each.
class Steward {
public:
  virtual ~Steward() = default;
  virtual void SetLevel(mfem::AssemblyLevel level) = 0;
  virtual bool HasLevel() = 0;
  virtual void BeforeAssembly() = 0;
  virtual void BeforeUse() = 0;
  virtual void BeforeSystem(bool program_sets_levels) = 0;
  virtual void BeforeEntries() = 0;
  virtual int BeforeFinalize(int skip_zeros) = 0; // it returns the argument to use
};
WEFT_API std::unique_ptr<Steward> MakeSteward(mfem::BilinearForm &form);
WEFT_API std::unique_ptr<Steward> MakeSteward(mfem::MixedBilinearForm &form);

// True in a program that has a call of a form's SetAssemblyLevel, even one that never runs.
inline bool program_sets_levels = false;
template <class Base> inline const bool kSetsLevels = program_sets_levels = true;

// Replaces the partial assembly of an integrator over the domain. All else is left to Base.
template <class Base> class Integrator : public Base {
public:
  using Base::AssembleEA;
  using Base::Base;

  void AssemblePA(const mfem::FiniteElementSpace &space) override {
    op_.reset();
    if (within_ea_ || mfem::DeviceCanUseCeed() || !TryWeft(space, nullptr)) Base::AssemblePA(space);
  }
  void AssemblePA(const mfem::FiniteElementSpace &trial, const mfem::FiniteElementSpace &test) override {
    op_.reset();
    if (!TryWeft(trial, &test)) Base::AssemblePA(trial, test);
  }
  void AssemblePABoundary(const mfem::FiniteElementSpace &space) override {
    op_.reset();
    Base::AssemblePABoundary(space);
  }
  // MFEM's element assembly calls AssemblePA, and then reads its own data.
  void AssembleEA(const mfem::FiniteElementSpace &space, mfem::Vector &matrices, bool add = true) override {
    within_ea_ = true;
    Base::AssembleEA(space, matrices, add);
    within_ea_ = false;
  }

  void AddMultPA(const mfem::Vector &x, mfem::Vector &y) const override {
    if (op_) op_->AddMult(x, y);
    else Base::AddMultPA(x, y);
  }
  void AddMultTransposePA(const mfem::Vector &x, mfem::Vector &y) const override {
    if (op_) op_->AddMultTranspose(x, y);
    else Base::AddMultTransposePA(x, y);
  }
  void AssembleDiagonalPA(mfem::Vector &sum) override {
    if (!op_) return Base::AssembleDiagonalPA(sum);
    mfem::Vector diagonal(sum.Size());
    op_->AssembleDiagonal(diagonal);
    sum += diagonal;
  }
#if MFEM_VERSION >= 40900
  void AddAbsMultPA(const mfem::Vector &x, mfem::Vector &y) const override {
    const_cast<Integrator *>(this)->AssembleBase();
    Base::AddAbsMultPA(x, y);
  }
  void AddAbsMultTransposePA(const mfem::Vector &x, mfem::Vector &y) const override {
    const_cast<Integrator *>(this)->AssembleBase();
    Base::AddAbsMultTransposePA(x, y);
  }
#endif

private:
  bool TryWeft(const mfem::FiniteElementSpace &trial, const mfem::FiniteElementSpace *test) try {
    op_ = AssembleElements(*this, trial, test);
    unassembled_ = test ? nullptr : &trial;
    return true;
  } catch (const Error &error) {
    if (error.GetStatus() != WEFT_ERROR_UNSUPPORTED) throw;
    return false;
  }
  void AssembleBase() {
    if (op_ && unassembled_) Base::AssemblePA(*std::exchange(unassembled_, nullptr));
  }

  std::shared_ptr<const mfem::Operator> op_;
  const mfem::FiniteElementSpace *unassembled_ = nullptr; // the space, until Base has its own data for it
  bool within_ea_ = false;
};

// A member of Base that needs the sparse matrix.
#define WEFT_WITH_MATRIX_(name)                                                                                        \
  template <class... Arguments> decltype(auto) name(Arguments &&...arguments) {                                        \
    return this->WithMatrix().name(std::forward<Arguments>(arguments)...);                                             \
  }                                                                                                                    \
  template <class... Arguments> decltype(auto) name(Arguments &&...arguments) const {                                  \
    return std::as_const(this->WithMatrix()).name(std::forward<Arguments>(arguments)...);                              \
  }

// A form whose partial assembly is Weft's. It has the constructors of Base.
template <class Base> class Form : public Base {
public:
  template <class... Arguments>
  explicit Form(Arguments... arguments) : Base(arguments...), steward_(MakeSteward(*this)) {}

  void SetAssemblyLevel(mfem::AssemblyLevel level) {
    static_cast<void>(&kSetsLevels<Base>);
    steward_->SetLevel(level);
    if (level != mfem::AssemblyLevel::PARTIAL) Base::SetAssemblyLevel(level);
  }
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Winconsistent-missing-override" // it is virtual in some bases only
#endif
  void Assemble(int skip_zeros = 1) {
    steward_->BeforeAssembly();
    Base::Assemble(skip_zeros);
  }
#ifdef __clang__
#pragma clang diagnostic pop
#endif
  void Finalize(int skip_zeros = 1) override { Base::Finalize(steward_->BeforeFinalize(skip_zeros)); }
  auto *GetDBFI() { return InUse().GetDBFI(); }
  auto *GetDBFI_Marker() { return InUse().GetDBFI_Marker(); }

  void Mult(const mfem::Vector &x, mfem::Vector &y) const override {
    if (const mfem::Operator *const extension = GetExtension()) extension->Mult(x, y);
    else Base::Mult(x, y);
  }
  void MultTranspose(const mfem::Vector &x, mfem::Vector &y) const override {
    if (const mfem::Operator *const extension = GetExtension()) extension->MultTranspose(x, y);
    else Base::MultTranspose(x, y);
  }
  void AddMult(const mfem::Vector &x, mfem::Vector &y, mfem::real_t a = 1) const override {
    if (const mfem::Operator *const extension = GetExtension()) extension->AddMult(x, y, a);
    else Base::AddMult(x, y, a);
  }
  void AddMultTranspose(const mfem::Vector &x, mfem::Vector &y, mfem::real_t a = 1) const override {
    if (const mfem::Operator *const extension = GetExtension()) extension->AddMultTranspose(x, y, a);
    else Base::AddMultTranspose(x, y, a);
  }

  // With a level, these do what they do in MFEM's form of that level.
  void operator=(mfem::real_t a) { WithDefaultMatrix() = a; } // NOLINT(misc-unconventional-assign-operator)
  void EnableStaticCondensation() { WithDefaultMatrix().EnableStaticCondensation(); }
  template <class... Arguments> void EnableHybridization(Arguments &&...arguments) {
    WithDefaultMatrix().EnableHybridization(std::forward<Arguments>(arguments)...);
  }

  mfem::real_t &Elem(int i, int j) override { return WithMatrix().Base::Elem(i, j); }
  const mfem::real_t &Elem(int i, int j) const override { return std::as_const(WithMatrix()).Base::Elem(i, j); }
  mfem::MatrixInverse *Inverse() const override { return WithMatrix().Base::Inverse(); }
  void Print(std::ostream &out = mfem::out, int columns = 4) const override { WithMatrix().Base::Print(out, columns); }
  WEFT_WITH_MATRIX_(operator())
  WEFT_WITH_MATRIX_(AssembleElementMatrix)
  WEFT_WITH_MATRIX_(AssembleBdrElementMatrix)
  WEFT_WITH_MATRIX_(SpMat)
  WEFT_WITH_MATRIX_(SpMatElim)
  WEFT_WITH_MATRIX_(LoseMat)
  WEFT_WITH_MATRIX_(GetBlocks)
  WEFT_WITH_MATRIX_(GetParBlocks)
  WEFT_WITH_MATRIX_(SerialRAP)
  WEFT_WITH_MATRIX_(ConformingAssemble)
  WEFT_WITH_MATRIX_(ParallelAssemble)
  WEFT_WITH_MATRIX_(ParallelAssembleElim)
  WEFT_WITH_MATRIX_(ParallelAssembleInternalMatrix)
  WEFT_WITH_MATRIX_(InnerProduct)
  WEFT_WITH_MATRIX_(ParInnerProduct)
  WEFT_WITH_MATRIX_(TrueInnerProduct)
  WEFT_WITH_MATRIX_(FullInnerProduct)
  WEFT_WITH_MATRIX_(FullMult)
  WEFT_WITH_MATRIX_(FullAddMult)
  WEFT_WITH_MATRIX_(FullAddMultTranspose)
  WEFT_WITH_MATRIX_(EliminateEssentialBC)
  WEFT_WITH_MATRIX_(EliminateEssentialBCDiag)
  WEFT_WITH_MATRIX_(EliminateEssentialBCFromDofs)
  WEFT_WITH_MATRIX_(EliminateEssentialBCFromDofsDiag)
  WEFT_WITH_MATRIX_(EliminateEssentialBCFromTrialDofs)
  WEFT_WITH_MATRIX_(EliminateVDofs)
  WEFT_WITH_MATRIX_(EliminateVDofsInRHS)
  WEFT_WITH_MATRIX_(EliminateTrialDofs)
  WEFT_WITH_MATRIX_(EliminateTrialEssentialBC)
  WEFT_WITH_MATRIX_(EliminateTrialVDofs)
  WEFT_WITH_MATRIX_(EliminateTrialVDofsInRHS)
  WEFT_WITH_MATRIX_(EliminateTestEssentialBC)
  WEFT_WITH_MATRIX_(EliminateTestVDofs)

protected:
  Base &ForSystem(const mfem::OperatorHandle &A) {
    // An empty handle says MFEM_SPARSEMAT unless the program has asked for a type.
    if (!A.Ptr() && A.Type() != Base::MFEM_SPARSEMAT && A.Type() != Base::ANY_TYPE) WithDefaultMatrix();
    steward_->BeforeSystem(program_sets_levels);
    return *this;
  }
  Base &WithMatrix() const {
    steward_->BeforeEntries();
    return const_cast<Form &>(*this);
  }
  Base &InUse() const {
    steward_->BeforeUse();
    return const_cast<Form &>(*this);
  }
  bool HasLevel() const { return steward_->HasLevel(); }

private:
  const mfem::Operator *GetExtension() const {
    steward_->BeforeUse();
    return this->ext.get();
  }
  Base &WithDefaultMatrix() { return HasLevel() ? *this : WithMatrix(); }

  std::unique_ptr<Steward> steward_;
};

template <class Base> class SquareForm : public Form<Base> {
public:
  using Form<Base>::Form;
  using Form<Base>::operator=;

  void AssembleDiagonal(mfem::Vector &diagonal) const override {
    Base &form = this->InUse();
    if (!AssembleTrueDiagonal(form, this->HasLevel(), diagonal)) form.Base::AssembleDiagonal(diagonal);
  }
  void FormSystemMatrix(const mfem::Array<int> &essential, mfem::OperatorHandle &A) override {
    this->ForSystem(A).Base::FormSystemMatrix(essential, A);
  }
  void FormLinearSystem(const mfem::Array<int> &essential, mfem::Vector &x, mfem::Vector &b, mfem::OperatorHandle &A,
                        mfem::Vector &X, mfem::Vector &B, int copy_interior = 0) override {
    this->ForSystem(A).Base::FormLinearSystem(essential, x, b, A, X, B, copy_interior);
  }
  template <class System> void FormSystemMatrix(const mfem::Array<int> &essential, System &A) {
    this->WithMatrix().FormSystemMatrix(essential, A);
  }
  template <class System>
  void FormLinearSystem(const mfem::Array<int> &essential, mfem::Vector &x, mfem::Vector &b, System &A, mfem::Vector &X,
                        mfem::Vector &B, int copy_interior = 0) {
    this->WithMatrix().FormLinearSystem(essential, x, b, A, X, B, copy_interior);
  }
};

template <class Base> class MixedForm : public Form<Base> {
public:
  using Base::FormRectangularSystemMatrix;
  using Form<Base>::Form;
  using Form<Base>::operator=;

  void FormRectangularSystemMatrix(const mfem::Array<int> &trial, const mfem::Array<int> &test,
                                   mfem::OperatorHandle &A) override {
    this->ForSystem(A).Base::FormRectangularSystemMatrix(trial, test, A);
  }
  void FormRectangularLinearSystem(const mfem::Array<int> &trial, const mfem::Array<int> &test, mfem::Vector &x,
                                   mfem::Vector &b, mfem::OperatorHandle &A, mfem::Vector &X,
                                   mfem::Vector &B) override {
    this->ForSystem(A).Base::FormRectangularLinearSystem(trial, test, x, b, A, X, B);
  }
  template <class System>
  void FormRectangularSystemMatrix(const mfem::Array<int> &trial, const mfem::Array<int> &test, System &A) {
    this->WithMatrix().FormRectangularSystemMatrix(trial, test, A);
  }
  template <class System>
  void FormRectangularLinearSystem(const mfem::Array<int> &trial, const mfem::Array<int> &test, mfem::Vector &x,
                                   mfem::Vector &b, System &A, mfem::Vector &X, mfem::Vector &B) {
    this->WithMatrix().FormRectangularLinearSystem(trial, test, x, b, A, X, B);
  }
  WEFT_WITH_MATRIX_(TrueAddMult)
};
#undef WEFT_WITH_MATRIX_

template <class Base> class ComplexForm : public Base {
public:
  using Base::Base;

  void Assemble(int skip_zeros = 1) {
    Adopt(this->real());
    Adopt(this->imag());
    Base::Assemble(skip_zeros);
  }
};

template <class Base> class Nonlinear : public Base {
public:
  using Base::Base;

  void Setup() override {
    Adopt(*this);
    Base::Setup();
  }
};

} // namespace detail

using MassIntegrator = detail::Integrator<mfem::MassIntegrator>;
using DiffusionIntegrator = detail::Integrator<mfem::DiffusionIntegrator>;
using VectorMassIntegrator = detail::Integrator<mfem::VectorMassIntegrator>;
using VectorDiffusionIntegrator = detail::Integrator<mfem::VectorDiffusionIntegrator>;
using GradientIntegrator = detail::Integrator<mfem::GradientIntegrator>;

using BilinearForm = detail::SquareForm<mfem::BilinearForm>;
using MixedBilinearForm = detail::MixedForm<mfem::MixedBilinearForm>;
using DiscreteLinearOperator = detail::MixedForm<mfem::DiscreteLinearOperator>;
using SesquilinearForm = detail::ComplexForm<mfem::SesquilinearForm>;
using NonlinearForm = detail::Nonlinear<mfem::NonlinearForm>;
#ifdef MFEM_USE_MPI
using ParBilinearForm = detail::SquareForm<mfem::ParBilinearForm>;
using ParMixedBilinearForm = detail::MixedForm<mfem::ParMixedBilinearForm>;
using ParDiscreteLinearOperator = detail::MixedForm<mfem::ParDiscreteLinearOperator>;
using ParSesquilinearForm = detail::ComplexForm<mfem::ParSesquilinearForm>;
using ParNonlinearForm = detail::Nonlinear<mfem::ParNonlinearForm>;
#endif

} // namespace weft

#endif
