// What the plug-in's files share. An integrator becomes one term for each group of like cells; an operator sums them.
#ifndef WEFT_PLUGINS_MFEM_PLUGIN_HPP
#define WEFT_PLUGINS_MFEM_PLUGIN_HPP

#include <vector>
#include <weft/mfem.hpp>

namespace weft::detail {

// ---- device.cpp ----

template <class T> using Handle = std::shared_ptr<T>;

void Check(weft_status status);
[[noreturn]] void Unsupported(const std::string &message);
[[noreturn]] void Invalid(const std::string &message);

// Calls one of Weft's create functions, and owns the result.
template <class T, class Function, class... Arguments> Handle<T> Create(Function create, Arguments... arguments) {
  T *created = nullptr;
  Check(create(arguments..., &created));
  return Handle<T>(created, weft_release);
}

// Whether the context works on the device copies of MFEM's vectors.
bool UsesDeviceMemory();
weft_span Input(const mfem::Vector &vector, bool on_device);
weft_span Output(mfem::Vector &vector, bool on_device, bool keep_values);

// ---- basis.cpp ----

// With `lexicographic`, the element's own number for each node in that order; without, 0, 1, 2 and so on.
std::vector<int> OrderNodes(const mfem::FiniteElement &element, bool lexicographic);
bool IsTensor(const mfem::FiniteElement &element);
// A basis with its nodes in the order of OrderNodes. It is a tensor product if the element and the rule both are.
Handle<weft_basis> Tabulate(const mfem::FiniteElement &element, const mfem::IntegrationRule &rule, bool lexicographic);

// ---- cells.cpp ----

enum class Region { kDomain, kBoundary };

// The vectors that an operator acts on.
enum class Vectors {
  kLocal,        // as a GridFunction
  kElement,      // what a BilinearForm gives its integrators
  kMixedElement, // what a MixedBilinearForm does
};

// Elements, or boundary elements, that have one reference element for each space and for their geometry.
struct Cells {
  mfem::Mesh *mesh;
  Region region;
  std::vector<int> indices;

  int64_t Count() const { return static_cast<int64_t>(indices.size()); }
  bool AreAllElements() const { return region == Region::kDomain && Count() == mesh->GetNE(); }
  void GetTransformation(int index, mfem::IsoparametricTransformation &transformation) const;
  // Of the first cell.
  const mfem::FiniteElement &GetElement(const mfem::FiniteElementSpace &space) const;
};

struct Field {
  Handle<weft_restriction> restriction;
  Handle<weft_basis> basis;
};

// `marker` may be null.
std::vector<Cells> GroupCells(const mfem::FiniteElementSpace &trial, const mfem::FiniteElementSpace &test,
                              Region region, const mfem::Array<int> *marker);
Handle<weft_geometry> MakeGeometry(const Cells &cells, const mfem::IntegrationRule &rule);
Field MakeField(const Cells &cells, const mfem::IntegrationRule &rule, const mfem::FiniteElementSpace &space,
                Vectors vectors);

// ---- coefficient.cpp ----

// At most one is given; none means 1. A vector is the diagonal of a matrix.
struct Coefficients {
  mfem::Coefficient *scalar;
  mfem::VectorCoefficient *vector;
  mfem::MatrixCoefficient *matrix;
};

struct CoefficientValues {
  weft_coefficient coefficient;
  std::shared_ptr<void> storage;
};

// The coefficient at the cells' points, divided `divisions` times by det J.
CoefficientValues Evaluate(const Coefficients &source, const Cells &cells, const mfem::IntegrationRule &rule,
                           int divisions);

// ---- terms.cpp ----

using Terms = std::vector<Handle<weft_operator>>;

void AddTerms(const mfem::BilinearFormIntegrator &integrator, const mfem::FiniteElementSpace &trial,
              const mfem::FiniteElementSpace &test, Region region, const mfem::Array<int> *marker, Vectors vectors,
              Terms &terms);

} // namespace weft::detail

#endif
