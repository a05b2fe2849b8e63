// Bases from MFEM's elements and rules. The tables are MFEM's own, so any scalar element and any rule will do.
#include "plugins/mfem/plugin.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace weft::detail {
namespace {

struct LineRule {
  std::vector<double> points, weights;
};

// The rule on a segment whose product with itself is `rule`, with x fastest; empty if there is none.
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

Handle<weft_basis> TabulateTensor(const mfem::FiniteElement &element, const LineRule &line) {
  const mfem::Poly_1D::Basis &polynomials = dynamic_cast<const mfem::TensorBasisElement &>(element).GetBasis1D();
  // Elements of both map types share these polynomials, and each scales them for itself before every use.
  const_cast<mfem::Poly_1D::Basis &>(polynomials).ScaleIntegrated(element.GetMapType() == mfem::FiniteElement::VALUE);
  const int nodes = element.GetOrder() + 1, points = static_cast<int>(line.points.size());
  std::vector<double> values(nodes * points), gradients(nodes * points);
  for (int q = 0; q < points; q++) {
    mfem::Vector value(&values[q * nodes], nodes), gradient(&gradients[q * nodes], nodes);
    polynomials.Eval(line.points[q], value, gradient);
  }
  return Create<weft_basis>(weft_basis_create_tensor, GetContext(), element.GetDim(), nodes, points, values.data(),
                            gradients.data(), line.weights.data());
}

Handle<weft_basis> TabulateDense(const mfem::FiniteElement &element, const mfem::IntegrationRule &rule,
                                 const std::vector<int> &order) {
  const int dimension = element.GetDim(), nodes = element.GetDof(), points = rule.GetNPoints();
  std::vector<double> values(nodes * points), gradients(dimension * values.size()), weights(points);
  mfem::Vector value(nodes);
  mfem::DenseMatrix gradient(nodes, dimension);
  for (int q = 0; q < points; q++) {
    weights[q] = rule[q].weight;
    element.CalcShape(rule[q], value);
    element.CalcDShape(rule[q], gradient);
    for (int n = 0; n < nodes; n++) {
      values[q * nodes + n] = value(order[n]);
      for (int d = 0; d < dimension; d++) gradients[(d * points + q) * nodes + n] = gradient(order[n], d);
    }
  }
  return Create<weft_basis>(weft_basis_create_dense, GetContext(), dimension, nodes, points, values.data(),
                            gradients.data(), weights.data());
}

} // namespace

bool IsTensor(const mfem::FiniteElement &element) {
  return dynamic_cast<const mfem::TensorBasisElement *>(&element) != nullptr;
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

Handle<weft_basis> Tabulate(const mfem::FiniteElement &element, const mfem::IntegrationRule &rule, bool lexicographic) {
  if (rule.GetNPoints() == 0) Invalid("the integration rule has no points");
  const LineRule line = lexicographic && IsTensor(element) ? Factorize(rule, element.GetDim()) : LineRule{};
  if (line.points.empty()) return TabulateDense(element, rule, OrderNodes(element, lexicographic));
  return TabulateTensor(element, line);
}

} // namespace weft::detail
