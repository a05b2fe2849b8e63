// Positions and Jacobians for what is evaluated on the host. On a GPU they are most of an assembly's time.
#include "plugins/mfem/plugin.hpp"

#include <functional>

namespace weft::detail {
namespace {

// It sums in a register, which for so few rows is much faster than DenseMatrix::Mult.
void Combine(const mfem::DenseMatrix &nodes, const double *weights, double *sums) {
  for (int d = 0; d < nodes.Height(); d++) {
    double sum = 0;
    for (int n = 0; n < nodes.Width(); n++) sum += nodes(d, n) * weights[n];
    sums[d] = sum;
  }
}

} // namespace

void Mapping::SetRule(const mfem::IntegrationRule &rule) {
  const auto [entry, is_new] = tables_.try_emplace({GetFE(), &rule});
  // One object stands for the NURBS of all cells, so their table stays empty.
  if (is_new && !dynamic_cast<const mfem::NURBSFiniteElement *>(GetFE()))
    for (int q = 0; q < rule.GetNPoints(); q++) entry->second.push_back(Evaluate(rule[q]));
  table_ = &entry->second;
  points_ = rule.GetData();
}

void Mapping::Copy(const mfem::ElementTransformation &cell, const mfem::IntegrationRule &rule) {
  IsoparametricTransformation::operator=(static_cast<const IsoparametricTransformation &>(cell));
  SetRule(rule);
}

Mapping::Functions Mapping::Evaluate(const mfem::IntegrationPoint &point) const {
  const mfem::FiniteElement &element = *GetFE();
  Functions functions = {mfem::Vector(element.GetDof()), mfem::DenseMatrix(element.GetDof(), element.GetDim())};
  element.CalcShape(point, functions.values);
  element.CalcDShape(point, functions.gradients);
  return functions;
}

// A coefficient may ask for points of its own.
const Mapping::Functions &Mapping::Find(const mfem::IntegrationPoint &point) {
  const std::less<const mfem::IntegrationPoint *> before;
  if (table_ && !before(&point, points_) && before(&point, points_ + table_->size()))
    return (*table_)[&point - points_];
  return elsewhere_ = Evaluate(point);
}

void Mapping::Transform(const mfem::IntegrationPoint &point, mfem::Vector &x) {
  if (!table_ || table_->empty()) return IsoparametricTransformation::Transform(point, x);
  x.SetSize(GetPointMat().Height());
  Combine(GetPointMat(), Find(point).values.GetData(), x.HostWrite());
}

const mfem::DenseMatrix &Mapping::EvalJacobian() {
  dFdx.SetSize(GetPointMat().Height(), GetFE()->GetDim());
  const mfem::DenseMatrix &gradients = Find(*IntPoint).gradients;
  for (int a = 0; a < dFdx.Width(); a++) Combine(GetPointMat(), gradients.GetColumn(a), dFdx.GetColumn(a));
  EvalState |= JACOBIAN_MASK;
  return dFdx;
}

} // namespace weft::detail
