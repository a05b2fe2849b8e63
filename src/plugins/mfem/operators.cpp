// A sum of terms behind MFEM's interfaces: an operator for the integrators, and an extension for each kind of form.
#include "plugins/mfem/plugin.hpp"

namespace weft::detail {
namespace {

using mfem::Array, mfem::OperatorHandle, mfem::Vector;

// Base is mfem::Operator, or derives from it.
template <class Base> class Sum : public Base {
public:
  using Base::Base;

  void Mult(const Vector &x, Vector &y) const override { Apply(0, x, y); }
  void MultTranspose(const Vector &x, Vector &y) const override { Apply(WEFT_TRANSPOSE, x, y); }
  void AddMult(const Vector &x, Vector &y, double a) const override { AddScaled(0, x, y, a); }
  void AddMultTranspose(const Vector &x, Vector &y, double a) const override { AddScaled(WEFT_TRANSPOSE, x, y, a); }

  void AssembleDiagonal(Vector &diagonal) const override {
    CheckReady(diagonal, this->height, "the diagonal");
    if (op_) Check(weft_operator_diagonal(op_.get(), Output(diagonal, on_device_, false)));
    else diagonal = 0.0;
  }

  void SetTerms(const Terms &terms) {
    std::vector<weft_operator *> all;
    for (const auto &term : terms) all.push_back(term.get());
    op_ = all.size() > 1 ? Create<weft_operator>(weft_operator_create_sum, static_cast<int>(all.size()), all.data())
          : all.empty()  ? nullptr
                         : terms.front();
    if (op_) Check(weft_operator_prepare(op_.get(), 0));
    on_device_ = UsesDeviceMemory();
    assembled_ = true;
  }

protected:
  void Reset(int rows, int columns) {
    op_.reset();
    assembled_ = false;
    this->height = rows;
    this->width = columns;
  }

private:
  void CheckReady(const Vector &vector, int size, const char *role) const {
    if (!assembled_) Invalid("the form is not assembled: call Assemble, also after Update");
    if (vector.Size() != size)
      Invalid(std::string(role) + " has size " + std::to_string(vector.Size()) + ", but the operator needs " +
              std::to_string(size));
  }

  void Apply(int flags, const Vector &x, Vector &y) const {
    CheckReady(x, flags & WEFT_TRANSPOSE ? this->height : this->width, "the input");
    CheckReady(y, flags & WEFT_TRANSPOSE ? this->width : this->height, "the output");
    if (op_) {
      const weft_span in = Input(x, on_device_);
      Check(weft_operator_apply(op_.get(), flags, in, Output(y, on_device_, flags & WEFT_ADD)));
    } else if (!(flags & WEFT_ADD)) {
      y = 0.0;
    }
  }

  void AddScaled(int flags, const Vector &x, Vector &y, double a) const {
    if (a == 1) return Apply(flags | WEFT_ADD, x, y);
    product_.SetSize(y.Size());
    Apply(flags, x, product_);
    y.Add(a, product_);
  }

  Handle<weft_operator> op_; // null if no cell of this rank has a term
  bool assembled_ = false, on_device_ = false;
  mutable Vector product_;
};

template <class Form>
Terms GatherTerms(Form &form, const mfem::FiniteElementSpace &trial, const mfem::FiniteElementSpace &test) {
  if (form.GetFBFI()->Size() > 0 || form.GetBFBFI()->Size() > 0) Unsupported("face integrators are not supported");
  Terms terms;
  for (int i = 0; i < form.GetDBFI()->Size(); i++)
    AddTerms(*(*form.GetDBFI())[i], trial, test, Region::kDomain, (*form.GetDBFI_Marker())[i], Vectors::kLocal, terms);
  for (int i = 0; i < form.GetBBFI()->Size(); i++)
    AddTerms(*(*form.GetBBFI())[i], trial, test, Region::kBoundary, (*form.GetBBFI_Marker())[i], Vectors::kLocal,
             terms);
  return terms;
}

class SquareExtension final : public Sum<mfem::BilinearFormExtension> {
public:
  using Sum::Sum;

  void Update() override { Reset(a->FESpace()->GetVSize(), a->FESpace()->GetVSize()); }
  void Assemble() override {
    Update();
    if (a->GetHybridization()) Unsupported("hybridization is not supported");
    SetTerms(GatherTerms(*a, *a->FESpace(), *a->FESpace()));
  }
  void FormSystemMatrix(const Array<int> &essential, OperatorHandle &A) override {
    mfem::Operator *system = nullptr;
    FormSystemOperator(essential, system);
    A.Reset(system);
  }
  void FormLinearSystem(const Array<int> &essential, Vector &x, Vector &b, OperatorHandle &A, Vector &X, Vector &B,
                        int copy_interior) override {
    mfem::Operator *system = nullptr;
    mfem::Operator::FormLinearSystem(essential, x, b, system, X, B, copy_interior);
    A.Reset(system);
  }
};

class MixedExtension final : public Sum<mfem::MixedBilinearFormExtension> {
public:
  using Sum::Sum;

  void Update() override { Reset(a->TestFESpace()->GetVSize(), a->TrialFESpace()->GetVSize()); }
  void Assemble() override {
    Update();
    if (a->GetTFBFI()->Size() > 0 || a->GetBTFBFI()->Size() > 0) Unsupported("trace integrators are not supported");
    SetTerms(GatherTerms(*a, *a->TrialFESpace(), *a->TestFESpace()));
  }
  void FormRectangularSystemOperator(const Array<int> &trial, const Array<int> &test, OperatorHandle &A) override {
    mfem::Operator *system = nullptr;
    mfem::Operator::FormRectangularSystemOperator(trial, test, system);
    A.Reset(system);
  }
  void FormRectangularLinearSystem(const Array<int> &trial, const Array<int> &test, Vector &x, Vector &b,
                                   OperatorHandle &A, Vector &X, Vector &B) override {
    mfem::Operator *system = nullptr;
    mfem::Operator::FormRectangularLinearSystem(trial, test, x, b, system, X, B);
    A.Reset(system);
  }
  void AssembleDiagonal_ADAt(const Vector &, Vector &) const override {
    Unsupported("AssembleDiagonal_ADAt is not supported");
  }
};

int ElementVectorSize(const mfem::FiniteElementSpace &space) {
  return space.GetNE() == 0 ? 0 : space.GetNE() * space.GetVDim() * space.GetFE(0)->GetDof();
}

} // namespace

std::unique_ptr<mfem::Operator> AssembleElements(const mfem::BilinearFormIntegrator &integrator,
                                                 const mfem::FiniteElementSpace &trial,
                                                 const mfem::FiniteElementSpace *test) {
  const mfem::FiniteElementSpace &range = test ? *test : trial;
  Terms terms;
  AddTerms(integrator, trial, range, Region::kDomain, nullptr, test ? Vectors::kMixedElement : Vectors::kElement,
           terms);
  auto sum = std::make_unique<Sum<mfem::Operator>>(ElementVectorSize(range), ElementVectorSize(trial));
  sum->SetTerms(terms);
  return sum;
}

std::unique_ptr<mfem::BilinearFormExtension> MakeExtension(mfem::BilinearForm *form) {
  return std::make_unique<SquareExtension>(form);
}

std::unique_ptr<mfem::MixedBilinearFormExtension> MakeExtension(mfem::MixedBilinearForm *form) {
  return std::make_unique<MixedExtension>(form);
}

} // namespace weft::detail
