// What the extensions of forms share with their stewards.
#ifndef WEFT_PLUGINS_MFEM_FORMS_HPP
#define WEFT_PLUGINS_MFEM_FORMS_HPP

#include "plugins/mfem/plugin.hpp"

#include <cmath>
#include <functional>
#include <optional>

namespace weft::detail {

// One of MFEM's forms that borrows its integrators. It also reaches the members that only derived classes may.
template <class Base> struct Host : Base {
  template <class... Spaces> explicit Host(Spaces... spaces) : Base(spaces...) { this->extern_bfs = 1; }
  static auto &Extension(Base &form) { return form.*&Host::ext; }
  static mfem::AssemblyLevel &Level(Base &form) { return form.*&Host::assembly; }
  static mfem::SparseMatrix *&Matrix(Base &form) { return form.*&Host::mat; }
  static mfem::SparseMatrix *&Eliminated(Base &form) { return form.*&Host::mat_e; }
  static mfem::Operator::DiagonalPolicy &Policy(Base &form) { return form.*&Host::diag_policy; }
  static bool StoresElements(const Base &form) { return form.*&Host::element_matrices != nullptr; }
  static const mfem::DenseMatrix &ElementMatrix(const Base &form) { return form.*&Host::elemmat; }
  static const mfem::Array<mfem::Array<int> *> &Markers(const Base &form) { return form.*&Host::dnfi_marker; }
};

// Base is mfem::Operator, or derives from it.
template <class Base> class SumOperator : public Base {
public:
  using Base::Base;

  void Mult(const mfem::Vector &x, mfem::Vector &y) const override { Apply(0, x, y); }
  void MultTranspose(const mfem::Vector &x, mfem::Vector &y) const override { Apply(WEFT_TRANSPOSE, x, y); }
  void AddMult(const mfem::Vector &x, mfem::Vector &y, double a) const override { AddScaled(0, x, y, a); }
  void AddMultTranspose(const mfem::Vector &x, mfem::Vector &y, double a) const override {
    AddScaled(WEFT_TRANSPOSE, x, y, a);
  }
  void AssembleDiagonal(mfem::Vector &diagonal) const override {
    CheckReady(diagonal, this->height, "the diagonal");
    sum->AssembleDiagonal(diagonal);
  }

  void Reset(int rows, int columns) {
    sum.reset();
    this->height = rows;
    this->width = columns;
  }

  std::optional<Sum> sum; // empty until it is assembled

protected:
  void CheckReady(const mfem::Vector &vector, int size, const char *role) const {
    if (!sum)
      Invalid("the form is not assembled: call Assemble, also after Update. If it has become a sparse matrix, form "
              "its systems again");
    if (vector.Size() != size)
      Invalid(std::string(role) + " has size " + std::to_string(vector.Size()) + ", but the operator needs " +
              std::to_string(size));
  }

private:
  void Apply(int flags, const mfem::Vector &x, mfem::Vector &y) const {
    CheckReady(x, flags & WEFT_TRANSPOSE ? this->height : this->width, "the input");
    CheckReady(y, flags & WEFT_TRANSPOSE ? this->width : this->height, "the output");
    // MFEM's partial assembly may work in place.
    if (x.Size() > 0 && x.GetData() == y.GetData()) sum->Apply(flags, mfem::Vector(x), y);
    else sum->Apply(flags, x, y);
  }

  void AddScaled(int flags, const mfem::Vector &x, mfem::Vector &y, double a) const {
    if (a == 1) return Apply(flags | WEFT_ADD, x, y);
    product_.SetSize(y.Size());
    Apply(flags, x, product_);
    y.Add(a, product_);
  }

  mutable mfem::Vector product_;
};

// Weft's extension of a square or a mixed form.
template <class Base> class Extension : public SumOperator<Base> {
public:
  using SumOperator<Base>::SumOperator;

  bool has_systems = false; // it has given out operators that refer to it
  bool adds_matrix = false; // to a square system, for a dynamic_cast
  // Does to the form's sparse matrix what the latest system has done to this operator.
  std::function<void()> repeat_system;
  // MFEM's matrix of the same assembly, to which the program may still refer.
  std::unique_ptr<mfem::SparseMatrix> former_matrix;

protected:
  void Forget(int rows, int columns) {
    this->Reset(rows, columns);
    repeat_system = nullptr;
    if (former_matrix) *former_matrix = NAN;
  }
};

// ---- forms.cpp ----

// Whether Weft runs the form though it has no assembly level.
bool IsMatrixFreeByDefault(mfem::BilinearForm &form);
bool IsMatrixFreeByDefault(mfem::MixedBilinearForm &form);

// ---- steward.cpp ----

// Whether this is a steward's own integrator, which is zero.
bool IsLookout(const mfem::BilinearFormIntegrator *integrator);

} // namespace weft::detail

#endif
