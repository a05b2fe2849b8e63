// Bases from MFEM's elements and rules. The tables are MFEM's own, so any element and any rule will do.
#include "plugins/mfem/plugin.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <weft/faces.h>

namespace weft::detail {
namespace {

// As [point][node].
struct LineTables {
  std::vector<double> values, gradients;
};

// MFEM 4.8's elements do not show their open polynomials.
int OpenType(const mfem::FiniteElementCollection &family) {
  if (const auto *const edges = dynamic_cast<const mfem::ND_FECollection *>(&family)) return edges->GetOpenBasisType();
  if (const auto *const faces = dynamic_cast<const mfem::RT_FECollection *>(&family)) return faces->GetOpenBasisType();
  Unsupported(std::string("it does not know the polynomials of ") + family.Name());
}

// The closed polynomials, or given the element's family the open ones.
LineTables TabulateLine(const mfem::FiniteElement &element, const mfem::FiniteElementCollection *open,
                        const std::vector<double> &points) {
  const mfem::Poly_1D::Basis &polynomials = open ? mfem::poly1d.GetBasis(element.GetOrder() - 1, OpenType(*open))
                                                 : dynamic_cast<const mfem::TensorBasisElement &>(element).GetBasis1D();
  // Elements of all map types share these polynomials, and each scales them for itself before every use.
  const_cast<mfem::Poly_1D::Basis &>(polynomials).ScaleIntegrated(element.GetMapType() == mfem::FiniteElement::VALUE);
  const int nodes = element.GetOrder() + !open;
  LineTables tables = {std::vector<double>(nodes * points.size()), std::vector<double>(nodes * points.size())};
  for (size_t q = 0; q < points.size(); q++) {
    mfem::Vector value(&tables.values[q * nodes], nodes), gradient(&tables.gradients[q * nodes], nodes);
    if (open) polynomials.Eval(points[q], value);
    else polynomials.Eval(points[q], value, gradient);
  }
  return tables;
}

weft_piola PiolaOf(const mfem::FiniteElement &element) {
  return element.GetMapType() == mfem::FiniteElement::H_CURL ? WEFT_COVARIANT : WEFT_CONTRAVARIANT;
}

Handle<weft_basis> CreatePiola(const mfem::FiniteElement &element, const LineRule &line, const LineTables &closed,
                               const LineTables &open) {
  return Create<weft_basis>(weft_basis_create_tensor_piola, GetContext(), PiolaOf(element), element.GetDim(),
                            element.GetOrder(), static_cast<int>(line.points.size()), closed.values.data(),
                            closed.gradients.data(), open.values.data(), line.weights.data());
}

Handle<weft_basis> TabulateTensor(const mfem::FiniteElement &element, const LineRule &line,
                                  const mfem::FiniteElementCollection *family) {
  const LineTables tables = TabulateLine(element, nullptr, line.points);
  if (IsVector(element)) return CreatePiola(element, line, tables, TabulateLine(element, family, line.points));
  return Create<weft_basis>(weft_basis_create_tensor, GetContext(), element.GetDim(), element.GetOrder() + 1,
                            static_cast<int>(line.points.size()), tables.values.data(), tables.gradients.data(),
                            line.weights.data());
}

Handle<weft_basis> TabulateDense(const mfem::FiniteElement &element, const mfem::IntegrationRule &rule,
                                 const std::vector<int> &order) {
  const int dimension = element.GetDim(), nodes = element.GetDof(), points = rule.GetNPoints();
  const bool scalar = !IsVector(element), covariant = !scalar && PiolaOf(element) == WEFT_COVARIANT;
  mfem::DenseMatrix value(nodes, scalar ? 1 : dimension);
  mfem::DenseMatrix derivative(nodes, scalar ? dimension : covariant ? dimension * (dimension - 1) / 2 : 1);
  mfem::Vector shape(value.Data(), nodes), divergence(derivative.Data(), derivative.Width() ? nodes : 0);
  std::vector<double> values(value.Width() * points * nodes), derivatives(derivative.Width() * points * nodes);
  std::vector<double> weights(points);
  for (int q = 0; q < points; q++) {
    weights[q] = rule[q].weight;
    if (scalar) element.CalcShape(rule[q], shape);
    else element.CalcVShape(rule[q], value);
    if (scalar) element.CalcDShape(rule[q], derivative);
    else if (!covariant) element.CalcDivShape(rule[q], divergence);
    else if (dimension > 1) element.CalcCurlShape(rule[q], derivative);
    for (int n = 0; n < nodes; n++) {
      const int own = order[n] < 0 ? -1 - order[n] : order[n], sign = order[n] < 0 ? -1 : 1;
      for (int d = 0; d < value.Width(); d++) values[(d * points + q) * nodes + n] = sign * value(own, d);
      for (int d = 0; d < derivative.Width(); d++)
        derivatives[(d * points + q) * nodes + n] = sign * derivative(own, d);
    }
  }
  if (scalar)
    return Create<weft_basis>(weft_basis_create_dense, GetContext(), dimension, nodes, points, values.data(),
                              derivatives.data(), weights.data());
  return Create<weft_basis>(weft_basis_create_dense_piola, GetContext(), PiolaOf(element), dimension, nodes, points,
                            values.data(), derivatives.empty() ? nullptr : derivatives.data(), weights.data());
}

// B becomes B (B^T B)^-1, whose transpose is a left inverse of it.
LineTables Dualize(LineTables tables, int points) {
  const int nodes = static_cast<int>(tables.values.size()) / points;
  mfem::DenseMatrix transpose(tables.values.data(), nodes, points), gram(nodes), dual(nodes, points);
  MultAAt(transpose, gram);
  gram.Invert();
  Mult(gram, transpose, dual);
  std::copy_n(dual.Data(), tables.values.size(), tables.values.begin());
  return tables;
}

} // namespace

LineRule Factorize(const mfem::IntegrationRule &rule, int dimension) {
  const int count = rule.GetNPoints(), n = static_cast<int>(std::lround(std::pow(count, 1.0 / dimension)));
  if (std::lround(std::pow(n, dimension)) != count) return {};
  LineRule line;
  const double other_directions = std::pow(rule[0].weight, (dimension - 1.0) / dimension);
  for (int i = 0; i < n; i++) {
    line.points.push_back(rule[i].x);
    line.weights.push_back(rule[i].weight / other_directions);
  }
  for (int q = 0; q < count; q++) {
    double position[3], weight = 1;
    rule[q].Get(position, dimension);
    for (int d = 0, rest = q; d < dimension; d++, rest /= n) {
      if (position[d] != line.points[rest % n]) return {};
      weight *= line.weights[rest % n];
    }
    if (!(std::abs(weight - rule[q].weight) <= 1e-14 * std::abs(rule[q].weight))) return {};
  }
  return line;
}

bool IsVector(const mfem::FiniteElement &element) { return element.GetRangeType() == mfem::FiniteElement::VECTOR; }

// The vector element of a segment has no closed polynomials.
bool IsTensor(const mfem::FiniteElement &element) {
  return dynamic_cast<const mfem::TensorBasisElement *>(&element) && !(IsVector(element) && element.GetDim() == 1);
}

std::vector<int> OrderNodes(const mfem::FiniteElement &element, bool lexicographic) {
  std::vector<int> order(element.GetDof());
  std::iota(order.begin(), order.end(), 0);
  if (!lexicographic) return order;
  const auto *const tensor = dynamic_cast<const mfem::TensorBasisElement *>(&element);
  const auto *const nodal = dynamic_cast<const mfem::NodalFiniteElement *>(&element);
  if (!tensor && !nodal) Unsupported("MFEM orders this element's nodes in a way that is not known; use Weft's form");
  // An empty map is the identity.
  const mfem::Array<int> &map = tensor ? tensor->GetDofMap() : nodal->GetLexicographicOrdering();
  std::copy_n(map.HostRead(), map.Size(), order.begin());
  return order;
}

Handle<weft_basis> Tabulate(const mfem::FiniteElement &element, const mfem::IntegrationRule &rule, bool lexicographic,
                            const mfem::FiniteElementCollection *family) {
  if (rule.GetNPoints() == 0) Invalid("the integration rule has no points");
  const LineRule line = lexicographic && IsTensor(element) ? Factorize(rule, element.GetDim()) : LineRule{};
  if (line.points.empty()) return TabulateDense(element, rule, OrderNodes(element, lexicographic));
  return TabulateTensor(element, line, family);
}

Handle<weft_basis> TabulateSide(const mfem::FiniteElement &element, const LineRule &line) {
  const LineTables along = TabulateLine(element, nullptr, line.points);
  LineTables across = TabulateLine(element, nullptr, {0});
  across.values.insert(across.values.end(), across.gradients.begin(), across.gradients.end());
  return Create<weft_basis>(weft_basis_create_tensor_side, GetContext(), element.GetDim(), element.GetOrder() + 1,
                            static_cast<int>(line.points.size()), along.values.data(), along.gradients.data(),
                            line.weights.data(), across.values.data());
}

Handle<weft_basis> TabulateDual(const mfem::FiniteElement &element, const LineRule &line,
                                const mfem::FiniteElementCollection &family) {
  if (OpenType(family) == mfem::BasisType::IntegratedGLL) Unsupported("MFEM interpolates such elements in another way");
  const int points = static_cast<int>(line.points.size());
  return CreatePiola(element, line, Dualize(TabulateLine(element, nullptr, line.points), points),
                     Dualize(TabulateLine(element, &family, line.points), points));
}

} // namespace weft::detail
