// MFEM's coefficients as values at the points. Those that MFEM holds in vectors stay on its device.
#include "plugins/mfem/plugin.hpp"

#include <cmath>
#include <typeinfo>

namespace weft::detail {
namespace {

// A derived class may evaluate in another way.
template <class Exact, class Base> Exact *As(Base *coefficient) {
  return coefficient && typeid(*coefficient) == typeid(Exact) ? static_cast<Exact *>(coefficient) : nullptr;
}

bool IsConstant(const Coefficients &source) {
  if (source.matrix) return As<mfem::MatrixConstantCoefficient>(source.matrix);
  if (source.vector) return As<mfem::VectorConstantCoefficient>(source.vector);
  return !source.scalar || As<mfem::ConstantCoefficient>(source.scalar);
}

// MFEM finds such values by the number of the point alone.
void CheckPoints(const mfem::QuadratureFunction &function, const Cells &cells, const mfem::IntegrationRule &rule) {
  const mfem::QuadratureSpaceBase &space = *function.GetSpace();
  if (space.GetMesh() != cells.mesh) Invalid("the coefficient's QuadratureFunction is on another mesh");
  mfem::IsoparametricTransformation transformation;
  for (const int index : cells.indices) {
    cells.GetTransformation(index, transformation);
    const int entity = space.GetEntityIndex(transformation);
    if (entity < 0) continue;
    const mfem::IntegrationRule &own = space.GetIntRule(entity);
    bool same = own.GetNPoints() == rule.GetNPoints();
    for (int q = 0; same && q < rule.GetNPoints(); q++) same = std::abs(own[q].x - rule[q].x) < 1e-14;
    if (same) return;
    Invalid("the coefficient's QuadratureFunction has a rule of " + std::to_string(own.GetNPoints()) +
            " points, and the integrator another of " + std::to_string(rule.GetNPoints()) + "; call SetIntRule");
  }
}

bool CanInterpolate(const mfem::GridFunction &function, const Cells &cells) {
  const mfem::FiniteElementSpace &space = *function.FESpace();
  return cells.region == Region::kDomain && space.GetMesh() == cells.mesh && space.GetVDim() == 1 &&
         !space.IsVariableOrder() && cells.GetElement(space).GetMapType() == mfem::FiniteElement::VALUE;
}

std::shared_ptr<weft_span> Allocate(int64_t length) {
  weft_context *const context = GetContext();
  const std::shared_ptr<weft_span> span(new weft_span{}, [context](weft_span *owned) {
    (void)weft_free(context, owned);
    delete owned;
  });
  Check(weft_allocate(context, WEFT_FLOAT64, length, span.get()));
  return span;
}

CoefficientValues Interpolate(const mfem::GridFunction &function, const Cells &cells,
                              const mfem::IntegrationRule &rule) {
  const Field field = MakeField(cells, rule, *function.FESpace(), Vectors::kLocal);
  const auto at_nodes = Allocate(cells.Count() * cells.GetElement(*function.FESpace()).GetDof());
  const auto at_points = Allocate(cells.Count() * rule.GetNPoints());
  Check(weft_restriction_apply(field.restriction.get(), 0, WEFT_BY_ELEMENT, Input(function, UsesDeviceMemory()),
                               *at_nodes));
  Check(weft_basis_apply(field.basis.get(), WEFT_VALUE, 0, cells.Count(), 1, WEFT_BY_ELEMENT, *at_nodes, *at_points));
  return {{*at_points, 1}, at_points};
}

// `value` is square, and stays 0 off the diagonal unless the coefficient is a matrix.
void EvaluateAt(const Coefficients &source, mfem::ElementTransformation &transformation,
                const mfem::IntegrationPoint &point, mfem::Vector &diagonal, mfem::DenseMatrix &value) {
  transformation.SetIntPoint(&point);
  if (source.matrix) {
    source.matrix->Eval(value, transformation, point);
  } else if (source.vector) {
    source.vector->Eval(diagonal, transformation, point);
    for (int i = 0; i < value.Height(); i++) value(i, i) = diagonal(i);
  } else {
    value(0, 0) = source.scalar ? source.scalar->Eval(transformation, point) : 1;
  }
}

CoefficientValues Sample(const Coefficients &source, const Cells &cells, const mfem::IntegrationRule &rule,
                         int divisions) {
  const int size = source.vector || source.matrix ? cells.mesh->SpaceDimension() : 1, components = size * size;
  const bool constant = divisions == 0 && IsConstant(source);
  const int64_t count = constant ? 1 : cells.Count();
  const int points = constant ? 1 : rule.GetNPoints();
  const auto values = std::make_shared<std::vector<double>>(count * components * points);
  mfem::IsoparametricTransformation transformation;
  mfem::Vector diagonal(size);
  mfem::DenseMatrix value(size);
  for (int64_t cell = 0; cell < count; cell++) {
    cells.GetTransformation(cells.indices[cell], transformation);
    for (int q = 0; q < points; q++) {
      EvaluateAt(source, transformation, rule[q], diagonal, value);
      for (int i = 0; i < divisions; i++) value *= 1 / transformation.Weight();
      for (int c = 0; c < components; c++) (*values)[(cell * components + c) * points + q] = value(c / size, c % size);
    }
  }
  return {{weft_host_span(values->data(), count * components * points), components}, values};
}

} // namespace

CoefficientValues Evaluate(const Coefficients &source, const Cells &cells, const mfem::IntegrationRule &rule,
                           int divisions) {
  if (const auto *const given = As<mfem::VectorQuadratureFunctionCoefficient>(source.vector))
    CheckPoints(given->GetQuadFunction(), cells, rule);
  if (const auto *const given = As<mfem::QuadratureFunctionCoefficient>(source.scalar)) {
    const mfem::QuadratureFunction &function = given->GetQuadFunction();
    CheckPoints(function, cells, rule);
    if (divisions == 0 && cells.AreAllElements() && dynamic_cast<const mfem::QuadratureSpace *>(function.GetSpace()))
      return {{Input(function, UsesDeviceMemory()), 1}, nullptr};
  }
  const auto *const nodal = As<mfem::GridFunctionCoefficient>(source.scalar);
  if (nodal && !nodal->GetGridFunction()) Invalid("the GridFunctionCoefficient has no GridFunction");
  if (nodal && divisions == 0 && CanInterpolate(*nodal->GetGridFunction(), cells))
    return Interpolate(*nodal->GetGridFunction(), cells, rule);
  return Sample(source, cells, rule, divisions);
}

} // namespace weft::detail
