// MFEM's coefficients as values at the points. Those that MFEM holds in vectors stay on its device.
#include "plugins/mfem/plugin.hpp"

#include <algorithm>
#include <cmath>
#include <weft/solve.h>

namespace weft::detail {
namespace {

bool IsConstant(const Coefficient &source) {
  if (source.divisions > 0) return false;
  if (source.matrix) return As<mfem::MatrixConstantCoefficient>(source.matrix);
  if (source.vector) return As<mfem::VectorConstantCoefficient>(source.vector);
  return !source.scalar || As<mfem::ConstantCoefficient>(source.scalar);
}

const mfem::GridFunction *GetGridFunction(const Coefficient &source) {
  const auto *const scalar = As<mfem::GridFunctionCoefficient>(source.scalar);
  const auto *const vector = As<mfem::VectorGridFunctionCoefficient>(source.vector);
  if (!scalar && !vector) return nullptr;
  const mfem::GridFunction *const function = scalar ? scalar->GetGridFunction() : vector->GetGridFunction();
  if (!function) Invalid("the GridFunctionCoefficient has no GridFunction");
  return function;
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

bool CanInterpolate(const mfem::GridFunction &function, int components, const Cells &cells) {
  const mfem::FiniteElementSpace &space = *function.FESpace();
  return cells.region == Region::kDomain && space.GetMesh() == cells.mesh && space.GetVDim() == components &&
         !space.IsVariableOrder() && !space.GetNURBSext() &&
         cells.GetElement(space).GetMapType() == mfem::FiniteElement::VALUE;
}

CoefficientValues Interpolate(const mfem::GridFunction &function, double scale, const Cells &cells,
                              const mfem::IntegrationRule &rule) {
  const int components = function.FESpace()->GetVDim();
  const Field field = MakeField(cells, rule, *function.FESpace(), Vectors::kLocal);
  const auto at_nodes = Allocate(cells.Count() * components * cells.GetElement(*function.FESpace()).GetDof());
  const auto at_points = Allocate(cells.Count() * components * rule.GetNPoints());
  Check(weft_restriction_apply(field.restriction.get(), 0, WEFT_BY_ELEMENT, Input(function, UsesDeviceMemory()),
                               *at_nodes));
  if (scale != 1) Check(weft_scale(GetContext(), scale, *at_nodes));
  Check(weft_basis_apply(field.basis.get(), WEFT_VALUE, 0, cells.Count(), components, WEFT_BY_ELEMENT, *at_nodes,
                         *at_points));
  return {{*at_points, components}, at_points};
}

// Writes the components, `stride` apart.
void Store(const Coefficient &part, const mfem::DenseMatrix &value, double scale, int stride, double *to) {
  for (int row = 0; row < part.size; row++) {
    if (part.is_velocity) to[ptrdiff_t{row} * stride] = scale * value(row, row);
    for (int column = 0; !part.is_velocity && column < part.size; column++)
      to[ptrdiff_t{row * part.size + column} * stride] =
          scale * (part.transposed ? value(column, row) : value(row, column));
  }
}

CoefficientValues Sample(const std::vector<Coefficient> &parts, const Cells &cells, const mfem::IntegrationRule &rule) {
  const bool constant = std::all_of(parts.begin(), parts.end(), IsConstant);
  const int64_t count = constant ? 1 : cells.Count();
  const int points = constant ? 1 : rule.GetNPoints();
  int components = 0;
  for (const Coefficient &part : parts) components += part.CountComponents();
  const auto values = std::make_shared<std::vector<double>>(count * components * points);
  Mapping transformation;
  mfem::DenseMatrix value;
  double *next = values->data();
  for (int64_t cell = 0; cell < count; cell++) {
    cells.GetTransformation(cells.indices[cell], transformation);
    if (!constant) transformation.SetRule(rule);
    for (const Coefficient &part : parts) {
      for (int q = 0; q < points; q++) {
        transformation.SetIntPoint(&rule[q]);
        part.Evaluate(transformation, rule[q], value);
        double scale = part.scale;
        for (int i = 0; i < part.divisions; i++) scale /= transformation.Weight();
        Store(part, value, scale, points, next + q);
      }
      next += ptrdiff_t{part.CountComponents()} * points;
    }
  }
  return {{weft_host_span(values->data(), count * components * points), components}, values};
}

} // namespace

const mfem::QuadratureFunction *Coefficient::GetQuadratureFunction() const {
  if (const auto *const given = As<mfem::QuadratureFunctionCoefficient>(scalar)) return &given->GetQuadFunction();
  const auto *const given = As<mfem::VectorQuadratureFunctionCoefficient>(vector);
  return given ? &given->GetQuadFunction() : nullptr;
}

bool Coefficient::IsStored() const { return GetQuadratureFunction() || GetGridFunction(*this); }

void Coefficient::Evaluate(mfem::ElementTransformation &transformation, const mfem::IntegrationPoint &point,
                           mfem::DenseMatrix &value) const {
  if (value.Height() != size) value.SetSize(size);
  if (matrix) return matrix->Eval(value, transformation, point);
  double *const entries = value.Data();
  if (vector) {
    mfem::Vector first_column(entries, size);
    vector->Eval(first_column, transformation, point);
  } else {
    std::fill_n(entries, size, scalar ? scalar->Eval(transformation, point) : 1);
  }
  // The first column moves to the diagonal.
  std::fill(entries + size, entries + ptrdiff_t{size} * size, 0.0);
  for (int i = 1; i < size; i++) entries[ptrdiff_t{i} * (size + 1)] = std::exchange(entries[i], 0);
}

CoefficientValues Evaluate(const std::vector<Coefficient> &parts, const Cells &cells,
                           const mfem::IntegrationRule &rule) {
  for (const Coefficient &part : parts)
    if (part.IsStored() && part.GetQuadratureFunction()) CheckPoints(*part.GetQuadratureFunction(), cells, rule);
  const Coefficient &only = parts.front();
  if (parts.size() > 1 || only.divisions > 0 || (only.size > 1 && !only.is_velocity)) return Sample(parts, cells, rule);
  const mfem::QuadratureFunction *const given = only.scalar ? only.GetQuadratureFunction() : nullptr;
  if (given && given->GetVDim() == 1 && only.scale == 1 && cells.AreAllElements() &&
      dynamic_cast<const mfem::QuadratureSpace *>(given->GetSpace()))
    return {{Input(*given, UsesDeviceMemory()), 1}, nullptr};
  const mfem::GridFunction *const nodal = GetGridFunction(only);
  if (nodal && CanInterpolate(*nodal, only.size, cells)) return Interpolate(*nodal, only.scale, cells, rule);
  return Sample(parts, cells, rule);
}

} // namespace weft::detail
