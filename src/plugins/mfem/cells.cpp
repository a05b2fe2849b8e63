// Groups of like cells, with their geometry and their part of a space.
#include "plugins/mfem/plugin.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace weft::detail {
namespace {

const mfem::FiniteElement &ElementAt(const mfem::FiniteElementSpace &space, Region region, int index) {
  const mfem::FiniteElement *const element = region == Region::kDomain ? space.GetFE(index) : space.GetBE(index);
  if (!element || element->GetDim() == 0)
    Unsupported(std::string(space.FEColl()->Name()) + " has no element on these cells, or one on a point");
  return *element;
}

// MFEM maps a mesh without nodes by elements that do not say that they are tensor products.
bool IsMultilinear(const mfem::FiniteElement &element) {
  return dynamic_cast<const mfem::Linear1DFiniteElement *>(&element) ||
         dynamic_cast<const mfem::BiLinear2DFiniteElement *>(&element) ||
         dynamic_cast<const mfem::TriLinear3DFiniteElement *>(&element);
}

// For values held as [cell][component][node].
Handle<weft_restriction> RestrictByElement(const Cells &cells, int nodes, int components) {
  const int64_t size = int64_t{nodes} * components;
  return Create<weft_restriction>(weft_restriction_create_strided, GetContext(), cells.Count(), nodes, components, 1,
                                  nodes, size, cells.Count() * size);
}

// Row n of a transformation, from column n - 1 to n + 1. It mixes only neighbours, so three products show them all.
void AppendBands(const mfem::DofTransformation &transformation, const mfem::Array<int> &dofs,
                 std::vector<int8_t> &bands) {
  const size_t start = bands.size();
  bands.resize(start + 3 * static_cast<size_t>(dofs.Size()));
  std::vector<double> column(dofs.Size());
  for (int third = 0; third < 3; third++) {
    for (int n = 0; n < dofs.Size(); n++) column[n] = n % 3 != third ? 0 : dofs[n] < 0 ? -1 : 1;
    transformation.InvTransformPrimal(column.data());
    for (int n = 0; n < dofs.Size(); n++)
      bands[start + 3 * static_cast<size_t>(n) + (third + 4 - n % 3) % 3] = static_cast<int8_t>(std::lround(column[n]));
  }
}

Handle<weft_restriction> RestrictLocal(const Cells &cells, const mfem::FiniteElementSpace &space,
                                       const std::vector<int> &order, bool once) {
  const bool interleaved = space.GetOrdering() == mfem::Ordering::byVDIM;
  std::vector<int32_t> offsets;
  std::vector<int8_t> signs, bands;
  mfem::Array<int> dofs;
  for (const int index : cells.indices) {
    const mfem::DofTransformation *const mixing =
        cells.region == Region::kDomain ? space.GetElementDofs(index, dofs) : space.GetBdrElementDofs(index, dofs);
    // Such elements are not tensor products, and so keep their own order.
    if (mixing && IsVector(cells.GetElement(space))) AppendBands(*mixing, dofs, bands);
    for (const int node : order) {
      const int dof = dofs[node < 0 ? -1 - node : node], entry = dof < 0 ? -1 - dof : dof;
      offsets.push_back(interleaved ? entry * space.GetVDim() : entry);
      signs.push_back((node < 0) == (dof < 0) ? 1 : -1);
    }
  }
  std::vector<bool> taken(once ? space.GetVSize() : 0);
  for (auto offset = offsets.rbegin(); once && offset != offsets.rend(); ++offset) {
    if (taken[*offset]) *offset = -1;
    else taken[*offset] = true;
  }
  auto plain =
      Create<weft_restriction>(weft_restriction_create, GetContext(), cells.Count(), static_cast<int>(order.size()),
                               space.GetVDim(), interleaved ? 1 : space.GetNDofs(), space.GetVSize(), offsets.data());
  if (!bands.empty()) return Create<weft_restriction>(weft_restriction_create_oriented, plain.get(), 3, bands.data());
  if (std::find(signs.begin(), signs.end(), -1) == signs.end()) return plain;
  return Create<weft_restriction>(weft_restriction_create_oriented, plain.get(), 1, signs.data());
}

// The functions of NURBS differ from cell to cell, so MFEM evaluates the Jacobians. They last as long as the geometry.
Handle<weft_geometry> MakeRationalGeometry(const Cells &cells, const mfem::IntegrationRule &rule,
                                           const mfem::FiniteElement &linear) {
  const int space_dimension = cells.mesh->SpaceDimension(), entries = space_dimension * linear.GetDim();
  const int points = rule.GetNPoints();
  std::vector<double> values(cells.Count() * entries * points);
  mfem::IsoparametricTransformation transformation;
  for (int64_t cell = 0; cell < cells.Count(); cell++) {
    cells.GetTransformation(cells.indices[cell], transformation);
    for (int q = 0; q < points; q++) {
      transformation.SetIntPoint(&rule[q]);
      for (int i = 0; i < entries; i++) values[(cell * entries + i) * points + q] = transformation.Jacobian().Data()[i];
    }
  }
  const auto jacobians = Allocate(cells.Count() * entries * points);
  Check(weft_copy(GetContext(), weft_host_span(values.data(), jacobians->length), *jacobians));
  const auto geometry = Create<weft_geometry>(weft_geometry_create_from_jacobians, Tabulate(linear, rule, true).get(),
                                              cells.Count(), space_dimension, *jacobians);
  return {geometry.get(), [geometry, jacobians](weft_geometry *) {}};
}

bool IsLexicographic(const mfem::FiniteElementSpace &space, const mfem::FiniteElement &element, Vectors vectors) {
  // The element vectors of a discontinuous space keep its order, which is lexicographic in a tensor element.
  if (vectors == Vectors::kLocal || space.IsDGSpace()) return IsTensor(element);
  return vectors == Vectors::kMixedElement ||
         mfem::GetEVectorOrdering(space) == mfem::ElementDofOrdering::LEXICOGRAPHIC;
}

} // namespace

bool IsMarked(const mfem::Mesh &mesh, Region region, int index, const mfem::Array<int> &marker) {
  const int attribute = region == Region::kDomain ? mesh.GetAttribute(index) : mesh.GetBdrAttribute(index);
  if (attribute < 1 || attribute > marker.Size())
    Invalid(std::string(region == Region::kDomain ? "element " : "boundary element ") + std::to_string(index) +
            " has attribute " + std::to_string(attribute) + ", but the marker has size " +
            std::to_string(marker.Size()));
  return marker.HostRead()[attribute - 1] != 0;
}

void Cells::GetTransformation(int index, mfem::IsoparametricTransformation &transformation) const {
  if (region == Region::kDomain) mesh->GetElementTransformation(index, &transformation);
  else mesh->GetBdrElementTransformation(index, &transformation);
}

const mfem::FiniteElement &Cells::GetElement(const mfem::FiniteElementSpace &space) const {
  return ElementAt(space, region, indices.front());
}

std::vector<Cells> GroupCells(const mfem::FiniteElementSpace &trial, const mfem::FiniteElementSpace &test,
                              Region region, const mfem::Array<int> *marker) {
  const Cells none = {trial.GetMesh(), region, {}};
  std::vector<Cells> groups;
  std::map<std::tuple<const void *, const void *, const void *, int>, size_t> group_of;
  mfem::IsoparametricTransformation transformation;
  const int count = region == Region::kDomain ? none.mesh->GetNE() : none.mesh->GetNBE();
  for (int index = 0; index < count; index++) {
    if (marker && !IsMarked(*none.mesh, region, index, *marker)) continue;
    none.GetTransformation(index, transformation);
    // One object stands for the NURBS of all orders.
    const auto [entry, is_new] =
        group_of.try_emplace({&ElementAt(trial, region, index), &ElementAt(test, region, index), transformation.GetFE(),
                              transformation.Order()},
                             groups.size());
    if (is_new) groups.push_back(none);
    groups[entry->second].indices.push_back(index);
  }
  return groups;
}

// The nodes come from each cell's transformation, which is the same for vertices, curved nodes and periodic meshes.
Handle<weft_geometry> MakeGeometry(const Cells &cells, const mfem::IntegrationRule &rule) {
  mfem::IsoparametricTransformation transformation;
  cells.GetTransformation(cells.indices.front(), transformation);
  const mfem::FiniteElement &own = *transformation.GetFE();
  const mfem::H1_FECollection linear(1, own.GetDim());
  if (dynamic_cast<const mfem::NURBSFiniteElement *>(&own))
    return MakeRationalGeometry(cells, rule, *linear.FiniteElementForGeometry(own.GetGeomType()));
  const mfem::FiniteElement &element = IsMultilinear(own) ? *linear.FiniteElementForGeometry(own.GetGeomType()) : own;
  const std::vector<int> order = OrderNodes(element, IsTensor(element));
  const int space_dimension = cells.mesh->SpaceDimension();

  std::vector<double> coordinates;
  coordinates.reserve(cells.indices.size() * space_dimension * order.size());
  for (const int index : cells.indices) {
    cells.GetTransformation(index, transformation);
    const mfem::DenseMatrix &nodes = transformation.GetPointMat();
    for (int d = 0; d < space_dimension; d++)
      for (const int node : order) coordinates.push_back(nodes(d, node));
  }
  auto geometry =
      Create<weft_geometry>(weft_geometry_create, RestrictByElement(cells, element.GetDof(), space_dimension).get(),
                            Tabulate(element, rule, IsTensor(element)).get(),
                            weft_host_span(coordinates.data(), static_cast<int64_t>(coordinates.size())));
  // A mesh that moves is assembled again, with a new geometry.
  Check(weft_geometry_set_option(geometry.get(), "fixed", "1"));
  return geometry;
}

Field MakeField(const Cells &cells, const mfem::IntegrationRule &rule, const mfem::FiniteElementSpace &space,
                Vectors vectors, bool once) {
  const mfem::FiniteElement &element = cells.GetElement(space);
  const bool lexicographic = IsLexicographic(space, element, vectors);
  return {vectors == Vectors::kLocal ? RestrictLocal(cells, space, OrderNodes(element, lexicographic), once)
                                     : RestrictByElement(cells, element.GetDof(), space.GetVDim()),
          Tabulate(element, rule, lexicographic, space.FEColl())};
}

} // namespace weft::detail
