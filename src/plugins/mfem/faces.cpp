// The terms of discontinuous Galerkin methods on faces. MFEM's transformations give their factors, so that they take
// any parameters, and faces that hang or lie between ranks. A face of the boundary has a second side without nodes.
#include "plugins/mfem/plugin.hpp"

#include <array>
#include <map>
#include <tuple>
#include <weft/function.h>

namespace weft::detail {
namespace {

using mfem::DenseMatrix, mfem::FaceElementTransformations, mfem::FiniteElement, mfem::IntegrationRule;

// A trace's factors weigh the sides' values in the flux. A penalty's are that of the jump, sigma, and for each side
// those that take its reference gradient to its share of the normal derivative.
WEFT_WITH_SOURCE(
    trace_source, WEFT_FUNCTION(weft_mfem_trace) {
      WEFT_RESHAPE(const weft_scalar, D, in[0], n, 2);
      WEFT_FOREACH_POINT (q, n) {
        out[0][q] = WEFT_AT(D, q, 0) * in[1][q] + WEFT_AT(D, q, 1) * in[2][q];
        out[1][q] = -out[0][q];
      }
      return 0;
    })
WEFT_WITH_SOURCE(
    penalty_source, WEFT_FUNCTION(weft_mfem_penalty) {
      WEFT_SIZES(dimension, space);
      WEFT_RESHAPE(const weft_scalar, D, in[0], n, 2);
      WEFT_RESHAPE(const weft_scalar, G, WEFT_AFTER(D), n, dimension, 2);
      WEFT_FOREACH_POINT (q, n) {
        const weft_scalar jump = in[1][q] - in[2][q];
        weft_scalar flux = WEFT_AT(D, q, 0) * jump;
        WEFT_FOR (side, 2)
          WEFT_FOR (a, dimension) {
            flux -= WEFT_AT(G, q, a, side) * in[3 + side][a * n + q];
            out[2 + side][a * n + q] = WEFT_AT(D, q, 1) * jump * WEFT_AT(G, q, a, side);
          }
        out[0][q] = flux, out[1][q] = -flux;
      }
      return 0;
    })

// The axes of a cell as turned so that a face lies where the last is 0: each as one of its own, and a direction.
struct Turn {
  std::array<int, 3> axis = {0, 1, 2}, sign = {1, 1, 1};
};

// `corners` are those of the face, in the cell. It returns false unless that is a whole face of a tensor cell.
bool FindTurn(const FiniteElement &element, const DenseMatrix &corners, Turn &turn) {
  const int last = element.GetDim() - 1;
  if (!IsTensor(element)) return false;
  turn.axis[last] = last * (last + 1) / 2;
  for (int a = 0; a < last; a++) {
    turn.sign[a] = 0;
    for (int d = 0; d <= last; d++) {
      const double step = corners(d, a == 0 ? 1 : 3) - corners(d, 0);
      if (std::abs(step) == 1) turn.axis[a] = d, turn.sign[a] = static_cast<int>(step);
    }
    if (turn.sign[a] == 0) return false;
    turn.axis[last] -= turn.axis[a];
  }
  turn.sign[last] = corners(turn.axis[last], 0) == 0 ? 1 : -1;
  return true;
}

// A cell beside a face.
struct Side {
  const FiniteElement *element;
  mfem::ElementTransformation *cell;
  mfem::IntegrationPointTransformation *place;
};

// How a face lies in such a cell.
struct Placement {
  IntegrationRule points;
  Turn turn;
  std::vector<int> nodes; // the element's own number for each node of the basis
};

// Faces that lie alike in their cells.
struct Kind {
  Placement sides[2];
  size_t group;
};

// Faces whose sides have the same bases.
struct Group {
  int64_t count = 0;
  Handle<weft_basis> bases[2];
  std::vector<int32_t> offsets[2];
  std::vector<double> factors;
};

IntegrationRule Place(const Side &side, const IntegrationRule &rule) {
  IntegrationRule placed(rule.GetNPoints());
  side.place->Transform(rule, placed);
  for (int q = 0; q < rule.GetNPoints(); q++) placed[q].weight = rule[q].weight;
  return placed;
}

std::vector<int> TurnNodes(const FiniteElement &element, const Turn &turn) {
  const int length = element.GetOrder() + 1;
  const auto stride = [length](int axis) { return (axis > 0 ? length : 1) * (axis > 1 ? length : 1); };
  const std::vector<int> order = OrderNodes(element, true);
  std::vector<int> nodes;
  for (int node = 0; node < element.GetDof(); node++) {
    int own = 0;
    for (int a = 0; a < element.GetDim(); a++) {
      const int i = node / stride(a) % length;
      own += stride(turn.axis[a]) * (turn.sign[a] > 0 ? i : length - 1 - i);
    }
    nodes.push_back(order[own]);
  }
  return nodes;
}

class Builder {
public:
  Builder(const Integrand &integrand, const mfem::FiniteElementSpace &space)
      : integrand_(integrand), space_(space), dimension_(space.GetMesh()->Dimension()),
        penalty_(integrand.form == "penalty"), normal_(dimension_), coefficient_(integrand.coefficients.front()) {
    if (!coefficient_.IsScalar()) coefficient_.size = dimension_;
  }

  // A second side of `element` and `dofs`, if the face has one.
  void Add(FaceElementTransformations &face, const FiniteElement *element, const mfem::Array<int> &dofs);
  void Finish(int64_t length, bool shared, Terms &terms) const;

private:
  int CountFactors() const { return penalty_ ? 2 + 2 * dimension_ : 2; }
  const IntegrationRule &ChooseRule(const FaceElementTransformations &face, const Side *sides) const;
  const Kind &FindKind(const Side *sides, const IntegrationRule &rule);
  void AddTrace(double weight, int stride, double *factors);
  void AddPenalty(const Kind &kind, int count, double weight, int stride, double *factors);

  const Integrand &integrand_;
  const mfem::FiniteElementSpace &space_;
  const int dimension_;
  const bool penalty_;
  mfem::Vector normal_; // as long as the face's measure
  Coefficient coefficient_;
  DenseMatrix value_;
  Mapping face_, cells_[2];
  mfem::Array<int> first_dofs_;
  // The rule, the elements, and the corners of the face in the cells. Groups of turned cells have no corners.
  using Key = std::tuple<const void *, const void *, const void *, std::vector<double>>;
  std::map<Key, Kind> kinds_;
  std::map<Key, size_t> group_of_;
  std::vector<Group> groups_;
};

const IntegrationRule &Builder::ChooseRule(const FaceElementTransformations &face, const Side *sides) const {
  static mfem::IntegrationRules lobatto(0, mfem::Quadrature1D::GaussLobatto);
  const int order = 2 * std::max(sides[0].element->GetOrder(), sides[1].element->GetOrder());
  // Partial assembly of the penalty takes only the order from a given rule.
  if (penalty_ && IsTensor(*sides[0].element) && IsTensor(*sides[1].element))
    return lobatto.Get(face.GetGeometryType(), integrand_.rule ? integrand_.rule->GetOrder() : order | 1);
  if (integrand_.rule) return *integrand_.rule;
  if (penalty_) return mfem::IntRules.Get(face.GetGeometryType(), order);
  return mfem::IntRules.Get(face.GetGeometryType(), order + std::min(sides[0].cell->OrderW(), sides[1].cell->OrderW()) +
                                                        (sides[0].element->Space() == mfem::FunctionSpace::Pk));
}

// alpha (rho u.n) {v} + beta rho |u.n| [v], with the rho of the side downstream.
void Builder::AddTrace(double weight, int stride, double *factors) {
  coefficient_.Evaluate(cells_[0], cells_[0].GetIntPoint(), value_);
  double speed = 0;
  for (int i = 0; i < dimension_; i++) speed += value_(i, i) * normal_(i);
  mfem::ElementTransformation &downstream = cells_[speed >= 0];
  if (mfem::Coefficient *const rho = integrand_.coefficients.back().scalar)
    weight *= rho->Eval(downstream, downstream.GetIntPoint());
  const double mean = integrand_.parameters[0] * speed / 2, jump = integrand_.parameters[1] * std::abs(speed);
  factors[0] = weight * (mean + jump);
  factors[stride] = weight * (mean - jump);
}

void Builder::AddPenalty(const Kind &kind, int count, double weight, int stride, double *factors) {
  factors[stride] = integrand_.parameters[0];
  for (int s = 0; s < count; s++) {
    mfem::ElementTransformation &cell = cells_[s];
    const Turn &turn = kind.sides[s].turn;
    coefficient_.Evaluate(cell, cell.GetIntPoint(), value_);
    const double share = weight / count / cell.Weight();
    const DenseMatrix &adjugate = cell.AdjugateJacobian();
    for (int i = 0; i < dimension_; i++) {
      double conormal = coefficient_.size == 1 ? value_(0, 0) * normal_(i) : 0;
      for (int k = 0; coefficient_.size > 1 && k < dimension_; k++) conormal += normal_(k) * value_(k, i);
      factors[0] += integrand_.parameters[1] * share * conormal * normal_(i);
      for (int a = 0; a < dimension_; a++)
        factors[ptrdiff_t{2 + s * dimension_ + a} * stride] +=
            turn.sign[a] * share * adjugate(turn.axis[a], i) * conormal;
    }
  }
}

const Kind &Builder::FindKind(const Side *sides, const IntegrationRule &rule) {
  Key key = {&rule, sides[0].element, sides[1].element, {}};
  auto &places = std::get<std::vector<double>>(key);
  for (int s = 0; s < 2; s++) {
    const DenseMatrix &corners = sides[s].place->Transf.GetPointMat();
    places.insert(places.end(), corners.Data(), corners.Data() + ptrdiff_t{corners.Height()} * corners.Width());
  }
  const auto [found, is_new_kind] = kinds_.try_emplace(key);
  Kind &kind = found->second;
  if (!is_new_kind) return kind;

  const LineRule line = Factorize(rule, dimension_ - 1);
  bool turned = !line.points.empty();
  for (int s = 0; s < 2; s++)
    turned = turned && FindTurn(*sides[s].element, sides[s].place->Transf.GetPointMat(), kind.sides[s].turn);
  if (turned) places.clear();
  const auto [entry, is_new_group] = group_of_.try_emplace(key, groups_.size());
  kind.group = entry->second;
  if (is_new_group) groups_.emplace_back();
  for (int s = 0; s < 2; s++) {
    const FiniteElement &element = *sides[s].element;
    Placement &side = kind.sides[s];
    side.points = Place(sides[s], rule);
    if (!turned) side.turn = {};
    side.nodes = turned ? TurnNodes(element, side.turn) : OrderNodes(element, false);
    if (is_new_group)
      groups_.back().bases[s] = turned ? TabulateSide(element, line) : Tabulate(element, side.points, false);
  }
  return kind;
}

void Builder::Add(FaceElementTransformations &face, const FiniteElement *element, const mfem::Array<int> &dofs) {
  const Side first = {space_.GetFE(face.Elem1No), face.Elem1, &face.Loc1};
  const Side sides[] = {first, element ? Side{element, face.Elem2, &face.Loc2} : first};
  const IntegrationRule &rule = ChooseRule(face, sides);
  const Kind &kind = FindKind(sides, rule);
  Group &group = groups_[kind.group];
  space_.GetElementDofs(face.Elem1No, first_dofs_);
  for (const int node : kind.sides[0].nodes) group.offsets[0].push_back(first_dofs_[node]);
  for (const int node : kind.sides[1].nodes) group.offsets[1].push_back(element ? dofs[node] : -1);

  face_.Copy(face, rule);
  for (int s = 0; s < 2; s++) cells_[s].Copy(*sides[s].cell, kind.sides[s].points);
  const int points = rule.GetNPoints();
  group.factors.resize(++group.count * CountFactors() * points);
  double *const factors = &group.factors[(group.count - 1) * CountFactors() * points];
  for (int q = 0; q < points; q++) {
    face_.SetIntPoint(&rule[q]);
    for (int s = 0; s < 2; s++) cells_[s].SetIntPoint(&kind.sides[s].points[q]);
    CalcOrtho(face_.Jacobian(), normal_);
    if (penalty_) AddPenalty(kind, element ? 2 : 1, rule[q].weight, points, factors + q);
    else AddTrace(rule[q].weight, points, factors + q);
  }
}

void Builder::Finish(int64_t length, bool shared, Terms &terms) const {
  const auto function = Create<weft_function>(
      weft_function_create_sized, GetContext(), penalty_ ? "weft_mfem_penalty" : "weft_mfem_trace",
      penalty_ ? penalty_source : trace_source, penalty_ ? weft_mfem_penalty : weft_mfem_trace, dimension_, dimension_);
  for (const Group &group : groups_) {
    const auto op = Create<weft_operator>(weft_operator_create, function.get());
    const weft_span factors = weft_host_span(group.factors.data(), static_cast<int64_t>(group.factors.size()));
    Check(weft_operator_add_input_data(op.get(), "D",
                                       ImportPoints(group.bases[0].get(), group.count, CountFactors(), factors).get()));
    Handle<weft_restriction> restrictions[2];
    for (int s = 0; s < 2; s++)
      restrictions[s] = Create<weft_restriction>(weft_restriction_create, GetContext(), group.count,
                                                 static_cast<int>(group.offsets[s].size() / group.count), 1, 0, length,
                                                 group.offsets[s].data());
    for (int field = 0; field < (penalty_ ? 4 : 2); field++) {
      const weft_mode mode = field < 2 ? WEFT_VALUE : WEFT_GRADIENT;
      weft_restriction *const restriction = restrictions[field % 2].get();
      weft_basis *const basis = group.bases[field % 2].get();
      Check(weft_operator_add_input(op.get(), ("u" + std::to_string(field)).c_str(), restriction, basis, mode));
      Check(weft_operator_add_output(op.get(), ("v" + std::to_string(field)).c_str(), restriction, basis, mode));
    }
    terms.push_back({op, integrand_.transposed, shared});
  }
}

// All ranks must decide alike, so this looks at no cell.
void CheckFaces(const Integrand &integrand, const mfem::FiniteElementSpace &space) {
  const mfem::Mesh &mesh = *space.GetMesh();
  const int dimension = mesh.Dimension();
  if (integrand.default_rule) Unsupported("it has no such term on faces");
  if (dimension == 1 || dimension != mesh.SpaceDimension() || mesh.NURBSext)
    Unsupported("it has no faces on curves, surfaces and NURBS");
  if (space.GetVDim() != 1 || space.FEColl()->GetMapType(dimension) != FiniteElement::VALUE)
    Unsupported(std::string("it has no terms on the faces of ") + space.FEColl()->Name());
  for (const Coefficient &c : integrand.coefficients) {
    if (c.GetQuadratureFunction()) Unsupported("it takes no QuadratureFunction on faces");
    if ((c.vector && c.vector->GetVDim() != dimension) ||
        (c.matrix && (c.matrix->GetHeight() != dimension || c.matrix->GetWidth() != dimension)))
      Invalid(integrand.name + ": the coefficient's size is not the dimension, " + std::to_string(dimension));
  }
}

} // namespace

Terms MakeFaceTerms(const Integrand &integrand, mfem::FiniteElementSpace &space, Region region,
                    const mfem::Array<int> *marker) {
  CheckFaces(integrand, space);
  mfem::Mesh &mesh = *space.GetMesh();
  Builder builder(integrand, space);
  mfem::Array<int> dofs;
  Terms terms;
  for (int index = 0; region == Region::kBoundary && index < mesh.GetNBE(); index++) {
    if (marker && !IsMarked(mesh, region, index, *marker)) continue;
    if (FaceElementTransformations *const face = mesh.GetBdrFaceTransformations(index))
      builder.Add(*face, nullptr, dofs);
  }
  for (int index = 0; region == Region::kDomain && index < mesh.GetNumFaces(); index++) {
    FaceElementTransformations *const face = mesh.GetInteriorFaceTransformations(index);
    if (!face) continue;
    space.GetElementDofs(face->Elem2No, dofs);
    builder.Add(*face, space.GetFE(face->Elem2No), dofs);
  }
  builder.Finish(space.GetVSize(), false, terms);
#ifdef MFEM_USE_MPI
  auto *const parallel = dynamic_cast<mfem::ParFiniteElementSpace *>(&space);
  if (!parallel || region == Region::kBoundary) return terms;
  parallel->ExchangeFaceNbrData();
  Builder shared(integrand, space);
  for (int index = 0; index < parallel->GetParMesh()->GetNSharedFaces(); index++) {
    FaceElementTransformations &face = *parallel->GetParMesh()->GetSharedFaceTransformations(index);
    const int neighbour = face.Elem2No - mesh.GetNE();
    parallel->GetFaceNbrElementVDofs(neighbour, dofs);
    for (int &dof : dofs) dof += space.GetVSize();
    shared.Add(face, parallel->GetFaceNbrFE(neighbour), dofs);
  }
  shared.Finish(space.GetVSize() + parallel->GetFaceNbrVSize(), true, terms);
#endif
  return terms;
}

} // namespace weft::detail
