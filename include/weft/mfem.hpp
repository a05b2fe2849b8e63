// Weft for MFEM: write weft:: for mfem:: in front of a form or an integrator. Link with `pkg-config weft-mfem`.
//
// A form runs MFEM's own integrators, with the restriction fused into their kernels: this is the fast way.
// An integrator goes into MFEM's own form, beside integrators that Weft lacks.
// Both run on MFEM's device, and throw weft::Error.
#ifndef WEFT_MFEM_HPP
#define WEFT_MFEM_HPP

#include <memory>
#include <mfem.hpp>
#include <stdexcept>
#include <string>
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

// Replaces the partial assembly of an integrator over the domain. All else is left to Base.
template <class Base> class Integrator : public Base {
public:
  using Base::AssembleEA;
  using Base::Base;

  void AssemblePA(const mfem::FiniteElementSpace &space) override {
    op_.reset();
    if (within_ea_ || mfem::DeviceCanUseCeed()) Base::AssemblePA(space);
    else op_ = AssembleElements(*this, space, nullptr);
  }
  void AssemblePA(const mfem::FiniteElementSpace &trial, const mfem::FiniteElementSpace &test) override {
    op_.reset();
    op_ = AssembleElements(*this, trial, &test);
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
    if (op_) throw Error(WEFT_ERROR_UNSUPPORTED, "AbsMult is not supported");
    Base::AddAbsMultPA(x, y);
  }
  void AddAbsMultTransposePA(const mfem::Vector &x, mfem::Vector &y) const override {
    if (op_) throw Error(WEFT_ERROR_UNSUPPORTED, "AbsMultTranspose is not supported");
    Base::AddAbsMultTransposePA(x, y);
  }
#endif

private:
  std::shared_ptr<const mfem::Operator> op_;
  bool within_ea_ = false;
};

// A form that is always partially assembled, by Weft. It has the constructors of Base.
template <class Base> class Form : public Base {
public:
  template <class... Arguments> explicit Form(Arguments... arguments) : Base(arguments...) {
    this->assembly = mfem::AssemblyLevel::PARTIAL;
    this->ext = MakeExtension(this);
  }
  void SetAssemblyLevel(mfem::AssemblyLevel level) {
    if (level != mfem::AssemblyLevel::PARTIAL)
      throw Error(WEFT_ERROR_UNSUPPORTED, "a form's assembly level is always PARTIAL; use MFEM's form for the others");
  }
  void AddMult(const mfem::Vector &x, mfem::Vector &y, mfem::real_t a = 1) const override {
    this->ext->AddMult(x, y, a);
  }
  void AddMultTranspose(const mfem::Vector &x, mfem::Vector &y, mfem::real_t a = 1) const override {
    this->ext->AddMultTranspose(x, y, a);
  }
};

} // namespace detail

using MassIntegrator = detail::Integrator<mfem::MassIntegrator>;
using DiffusionIntegrator = detail::Integrator<mfem::DiffusionIntegrator>;
using VectorMassIntegrator = detail::Integrator<mfem::VectorMassIntegrator>;
using VectorDiffusionIntegrator = detail::Integrator<mfem::VectorDiffusionIntegrator>;
using GradientIntegrator = detail::Integrator<mfem::GradientIntegrator>;

// These take the five integrators above, as MFEM's classes or as Weft's, on the domain and on the boundary.
using BilinearForm = detail::Form<mfem::BilinearForm>;
using MixedBilinearForm = detail::Form<mfem::MixedBilinearForm>;
#ifdef MFEM_USE_MPI
using ParBilinearForm = detail::Form<mfem::ParBilinearForm>;
using ParMixedBilinearForm = detail::Form<mfem::ParMixedBilinearForm>;
#endif

} // namespace weft

#endif
