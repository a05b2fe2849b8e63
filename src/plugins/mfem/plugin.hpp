// What the plug-in's files share. An integrator becomes one term for each group of like cells; an operator sums them.
#ifndef WEFT_PLUGINS_MFEM_PLUGIN_HPP
#define WEFT_PLUGINS_MFEM_PLUGIN_HPP

#include <array>
#include <map>
#include <typeinfo>
#include <vector>
#include <weft/mfem.hpp>

namespace weft::detail {

// ---- device.cpp ----

template <class T> using Handle = std::shared_ptr<T>;

void Log(const std::string &message);
void Check(weft_status status);
// What is unsupported goes to MFEM.
[[noreturn]] void Unsupported(const std::string &message);
[[noreturn]] void Invalid(const std::string &message);

// Calls one of Weft's create functions, and owns the result.
template <class T, class Function, class... Arguments> Handle<T> Create(Function create, Arguments... arguments) {
  T *created = nullptr;
  Check(create(arguments..., &created));
  return Handle<T>(created, weft_release);
}

// An object of exactly this class, since a derived one may compute something else.
template <class Exact, class Base> Exact *As(Base *object) {
  return object && typeid(*object) == typeid(Exact) ? static_cast<Exact *>(object) : nullptr;
}

// Whether the context has the plug-in's own choice of jit, and so leaves kernels on the fallback.
bool IsLazyByDefault();
// Doubles on the context's device.
std::shared_ptr<weft_span> Allocate(int64_t length);
// Whether the context works on the device copies of MFEM's vectors.
bool UsesDeviceMemory();
weft_span Input(const mfem::Vector &vector, bool on_device);
weft_span Output(mfem::Vector &vector, bool on_device, bool keep_values);

// ---- basis.cpp ----

struct LineRule {
  std::vector<double> points, weights;
};

// The rule on a segment whose product with itself is `rule`, with x fastest; empty if there is none.
LineRule Factorize(const mfem::IntegrationRule &rule, int dimension);
// With `lexicographic`, the element's own number for each node in that order, or -1 less it where the function has the
// other sign; without, 0, 1, 2 and so on.
std::vector<int> OrderNodes(const mfem::FiniteElement &element, bool lexicographic);
bool IsTensor(const mfem::FiniteElement &element);
bool IsVector(const mfem::FiniteElement &element);
// A basis with its nodes in the order of OrderNodes. It is a tensor product if the element and the rule both are.
// A vector element needs its family.
Handle<weft_basis> Tabulate(const mfem::FiniteElement &element, const mfem::IntegrationRule &rule, bool lexicographic,
                            const mfem::FiniteElementCollection *family = nullptr);
// That of a scalar tensor element, on the face where its last coordinate is 0.
Handle<weft_basis> TabulateSide(const mfem::FiniteElement &element, const LineRule &line);
// The basis whose transpose takes a function of a tensor vector element from its values at the points to its nodes.
Handle<weft_basis> TabulateDual(const mfem::FiniteElement &element, const LineRule &line,
                                const mfem::FiniteElementCollection &family);

// ---- mapping.cpp ----

// A transformation that tabulates its element once for each rule. MFEM's evaluates it at each point of each cell.
class Mapping final : public mfem::IsoparametricTransformation {
public:
  using IsoparametricTransformation::Transform;

  // Call one of these for each cell. The rule must last as long as this.
  void SetRule(const mfem::IntegrationRule &rule);
  void Copy(const mfem::ElementTransformation &cell, const mfem::IntegrationRule &rule);
  void Transform(const mfem::IntegrationPoint &point, mfem::Vector &x) override;

private:
  struct Functions {
    mfem::Vector values;
    mfem::DenseMatrix gradients;
  };

  const mfem::DenseMatrix &EvalJacobian() override;
  Functions Evaluate(const mfem::IntegrationPoint &point) const;
  const Functions &Find(const mfem::IntegrationPoint &point);

  std::map<std::pair<const void *, const void *>, std::vector<Functions>> tables_; // by element and rule
  const std::vector<Functions> *table_ = nullptr;
  const mfem::IntegrationPoint *points_ = nullptr;
  Functions elsewhere_;
};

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

bool IsMarked(const mfem::Mesh &mesh, Region region, int index, const mfem::Array<int> &marker);
// `marker` may be null.
std::vector<Cells> GroupCells(const mfem::FiniteElementSpace &trial, const mfem::FiniteElementSpace &test,
                              Region region, const mfem::Array<int> *marker);
Handle<weft_geometry> MakeGeometry(const Cells &cells, const mfem::IntegrationRule &rule);
// With `once`, each entry of a local vector belongs only to the last cell that has it.
Field MakeField(const Cells &cells, const mfem::IntegrationRule &rule, const mfem::FiniteElementSpace &space,
                Vectors vectors, bool once = false);

// ---- coefficient.cpp ----

// At most one is given; none means 1. A vector is the diagonal of a matrix, unless it is a velocity.
struct Coefficient {
  mfem::Coefficient *scalar = nullptr;
  mfem::VectorCoefficient *vector = nullptr;
  mfem::MatrixCoefficient *matrix = nullptr;
  double scale = 1;
  bool is_velocity = false, transposed = false;
  int size = 1;      // of the matrix or the velocity that it is evaluated as
  int divisions = 0; // by det J

  bool IsScalar() const { return !vector && !matrix; }
  int CountComponents() const { return is_velocity ? size : size * size; }
  // Whether its values lie in one of MFEM's vectors, and at which points if they are those of a rule.
  bool IsStored() const;
  const mfem::QuadratureFunction *GetQuadratureFunction() const;
  // `value` is square, and a velocity is its diagonal.
  void Evaluate(mfem::ElementTransformation &transformation, const mfem::IntegrationPoint &point,
                mfem::DenseMatrix &value) const;
};

struct CoefficientValues {
  weft_coefficient coefficient;
  std::shared_ptr<void> storage;
};

// The components of all parts, one after another, at the cells' points.
CoefficientValues Evaluate(const std::vector<Coefficient> &parts, const Cells &cells,
                           const mfem::IntegrationRule &rule);

// ---- integrands.cpp ----

// What a form needs of a space.
enum class Space { kScalar, kComponents, kVectorH1, kEdges, kFaces, kEdgesOrFaces, kAnyVectors };

using RuleOf = const mfem::IntegrationRule &(const mfem::FiniteElement &trial, const mfem::FiniteElement &test,
                                             mfem::ElementTransformation &transformation);

// An integrator in Weft's words.
struct Integrand {
  std::string form; // as weft_operator_create_form names it, or one of the plug-in's own
  Space trial, test;
  RuleOf *default_rule;
  std::vector<Coefficient> coefficients;
  bool transposed = false; // the integrator is the transpose of the form, whose trial space is then its test space
  double parameters[2] = {};
  bool by_default = false; // a form of such terms needs no assembly level to be matrix-free
  std::string name = {};
  const mfem::IntegrationRule *rule = nullptr;
};

std::string ClassName(const mfem::NonlinearFormIntegrator &integrator);
Integrand Identify(const mfem::NonlinearFormIntegrator &integrator);
// The one integrand for the sum of a derivative's square and a mass. It returns false if there is none.
bool Merge(const Integrand &stiffness, const Integrand &mass, Integrand &sum);

// ---- terms.cpp ----

struct Term {
  Handle<weft_operator> op;
  bool transposed = false;
  bool shared = false; // it acts on a local vector followed by the values of the neighbouring ranks' cells
  Handle<weft_operator> derivative = nullptr; // of a nonlinear term
};
using Terms = std::vector<Term>;

// The fields of a derivative to which the state is bound.
inline constexpr const char *kStateFields[] = {"w", "grad w"};

Terms MakeTerms(const Integrand &integrand, const mfem::FiniteElementSpace &trial, const mfem::FiniteElementSpace &test,
                Region region, const mfem::Array<int> *marker, Vectors vectors);
// Values at the points of `basis`, for one of the plug-in's own functions.
Handle<weft_point_data> ImportPoints(weft_basis *basis, int64_t elements, int components, weft_span values);

// ---- faces.cpp ----

// On interior faces for Region::kDomain.
Terms MakeFaceTerms(const Integrand &integrand, mfem::FiniteElementSpace &space, Region region,
                    const mfem::Array<int> *marker);

// ---- operators.cpp ----

// The sum of some terms, and of what MFEM does with the others.
class Sum {
public:
  // `neighbours` is the space if some rank may have shared terms, else null.
  Sum(const Terms &terms, std::shared_ptr<mfem::Operator> rest, mfem::FiniteElementSpace *neighbours);

  void Apply(int flags, const mfem::Vector &x, mfem::Vector &y) const;
  void AssembleDiagonal(mfem::Vector &diagonal) const;
  // Adds the diagonal of A D A^T for each element of Weft's terms.
  void AddDiagonalProduct(const mfem::Vector &D, mfem::Vector &diagonal) const;
  // Null unless all of the sum is Weft's, and has no faces between ranks.
  mfem::SparseMatrix *AssembleMatrix(int rows, int columns) const;
  mfem::Operator *GetRest() const { return rest_.get(); }

private:
  void ApplyOwn(int flags, const mfem::Vector &x, mfem::Vector &y) const;
  bool IsOnFallback(int flags) const;
  void Compile(int flags) const;
  void Extend(const mfem::Vector &x) const;
  void AddOwnPart(const mfem::Vector &extended, mfem::Vector &y) const;

  Terms terms_, sums_; // one sum for each way of applying terms
  std::shared_ptr<mfem::Operator> rest_;
  mfem::FiniteElementSpace *neighbours_;
  bool on_device_;
  mutable bool awaits_kernels_;
  mutable std::shared_ptr<mfem::Vector> exchanger_;
  mutable std::array<mfem::Vector, 2> extended_; // x and y of the shared terms
};

} // namespace weft::detail

#endif
