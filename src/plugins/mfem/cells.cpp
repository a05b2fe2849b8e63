// Groups of like cells, with their geometry and their part of a space.
#include "plugins/mfem/plugin.hpp"

#include <array>
#include <map>

namespace weft::detail {
namespace {

const mfem::FiniteElement &ElementAt(const mfem::FiniteElementSpace &space, Region region, int index) {
  const mfem::FiniteElement *const element = region == Region::kDomain ? space.GetFE(index) : space.GetBE(index);
  if (!element || element->GetDim() == 0)
    Unsupported("a boundary integrator needs a continuous space, in two or three dimensions");
  return *element;
}

bool IsMarked(const mfem::Mesh &mesh, Region region, int index, const mfem::Array<int> &marker) {
  const int attribute = region == Region::kDomain ? mesh.GetAttribute(index) : mesh.GetBdrAttribute(index);
  if (attribute < 1 || attribute > marker.Size())
    Invalid(std::string(region == Region::kDomain ? "element " : "boundary element ") + std::to_string(index) +
            " has attribute " + std::to_string(attribute) + ", but the marker has size " +
            std::to_string(marker.Size()));
  return marker.HostRead()[attribute - 1] != 0;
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

Handle<weft_restriction> RestrictLocal(const Cells &cells, const mfem::FiniteElementSpace &space,
                                       const std::vector<int> &order) {
  const bool interleaved = space.GetOrdering() == mfem::Ordering::byVDIM;
  std::vector<int32_t> offsets;
  offsets.reserve(cells.indices.size() * order.size());
  mfem::Array<int> dofs;
  for (const int index : cells.indices) {
    if (cells.region == Region::kDomain) space.GetElementDofs(index, dofs);
    else space.GetBdrElementDofs(index, dofs);
    for (const int node : order) {
      if (dofs[node] < 0) Unsupported("spaces whose degrees of freedom have signs are not supported");
      offsets.push_back(interleaved ? dofs[node] * space.GetVDim() : dofs[node]);
    }
  }
  return Create<weft_restriction>(weft_restriction_create, GetContext(), cells.Count(), static_cast<int>(order.size()),
                                  space.GetVDim(), interleaved ? 1 : space.GetNDofs(), space.GetVSize(),
                                  offsets.data());
}

bool IsLexicographic(const mfem::FiniteElementSpace &space, const mfem::FiniteElement &element, Vectors vectors) {
  // The element vectors of a discontinuous space keep its order, which is lexicographic in a tensor element.
  if (vectors == Vectors::kLocal || space.IsDGSpace()) return IsTensor(element);
  return vectors == Vectors::kMixedElement ||
         mfem::GetEVectorOrdering(space) == mfem::ElementDofOrdering::LEXICOGRAPHIC;
}

} // namespace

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
  std::map<std::array<const mfem::FiniteElement *, 3>, size_t> group_of;
  mfem::IsoparametricTransformation transformation;
  const int count = region == Region::kDomain ? none.mesh->GetNE() : none.mesh->GetNBE();
  for (int index = 0; index < count; index++) {
    if (marker && !IsMarked(*none.mesh, region, index, *marker)) continue;
    none.GetTransformation(index, transformation);
    const auto [entry, is_new] = group_of.try_emplace(
        {&ElementAt(trial, region, index), &ElementAt(test, region, index), transformation.GetFE()}, groups.size());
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
                Vectors vectors) {
  const mfem::FiniteElement &element = cells.GetElement(space);
  const bool lexicographic = IsLexicographic(space, element, vectors);
  return {vectors == Vectors::kLocal ? RestrictLocal(cells, space, OrderNodes(element, lexicographic))
                                     : RestrictByElement(cells, element.GetDof(), space.GetVDim()),
          Tabulate(element, rule, lexicographic)};
}

} // namespace weft::detail
