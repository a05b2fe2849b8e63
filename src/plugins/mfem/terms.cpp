// From one of MFEM's integrators to Weft's one-call operators.
#include "plugins/mfem/plugin.hpp"

#include <cstdlib>
#include <cxxabi.h>
#include <typeinfo>

namespace weft::detail {
namespace {

using mfem::FiniteElement, mfem::FiniteElementSpace;

enum class Kind { kMass, kDiffusion, kGradient };

struct Integrand {
  std::string name;
  Kind kind;
  bool on_vectors;
  Coefficients coefficients;
};

// MFEM's integrators show their coefficients only to derived classes.
template <class Base> struct Reader : Base {
  static Coefficients Scalar(const Base &integrator) { return {integrator.*&Reader::Q, nullptr, nullptr}; }
  static Coefficients Any(const Base &integrator) {
    return {integrator.*&Reader::Q, integrator.*&Reader::VQ, integrator.*&Reader::MQ};
  }
};

// A class that a user has derived from MFEM's may integrate something else.
template <class Base> const Base *As(const mfem::BilinearFormIntegrator &integrator) {
  const bool known = typeid(integrator) == typeid(Base) || dynamic_cast<const Integrator<Base> *>(&integrator);
  return known ? static_cast<const Base *>(&integrator) : nullptr;
}

std::string ClassName(const mfem::BilinearFormIntegrator &integrator) {
  const char *const mangled = typeid(integrator).name();
  const std::unique_ptr<char, void (*)(void *)> name(abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr),
                                                     std::free);
  return name ? name.get() : mangled;
}

Integrand Identify(const mfem::BilinearFormIntegrator &integrator) {
  if (const auto *const it = As<mfem::MassIntegrator>(integrator))
    return {"MassIntegrator", Kind::kMass, false, Reader<mfem::MassIntegrator>::Scalar(*it)};
  if (const auto *const it = As<mfem::DiffusionIntegrator>(integrator))
    return {"DiffusionIntegrator", Kind::kDiffusion, false, Reader<mfem::DiffusionIntegrator>::Any(*it)};
  if (const auto *const it = As<mfem::VectorMassIntegrator>(integrator))
    return {"VectorMassIntegrator", Kind::kMass, true, Reader<mfem::VectorMassIntegrator>::Any(*it)};
  if (const auto *const it = As<mfem::VectorDiffusionIntegrator>(integrator))
    return {"VectorDiffusionIntegrator", Kind::kDiffusion, true, Reader<mfem::VectorDiffusionIntegrator>::Any(*it)};
  if (const auto *const it = As<mfem::GradientIntegrator>(integrator))
    return {"GradientIntegrator", Kind::kGradient, false, Reader<mfem::GradientIntegrator>::Scalar(*it)};
  Unsupported(ClassName(integrator) + " is not supported: a form takes mass, diffusion and gradient integrators. Use "
                                      "MFEM's form, with Weft's integrators beside this one");
}

void CheckSpace(const Integrand &integrand, const FiniteElementSpace &space) {
  const mfem::Mesh &mesh = *space.GetMesh();
  if (space.GetNURBSext() || mesh.NURBSext)
    Unsupported(integrand.name + ": NURBS are not supported; Mesh::SetCurvature makes a mesh polynomial");
  if (space.FEColl()->GetRangeType(mesh.Dimension()) != FiniteElement::SCALAR)
    Unsupported(integrand.name + " needs scalar elements, such as H1 and L2, not " + space.FEColl()->Name());
}

void CheckSpaces(const Integrand &integrand, const FiniteElementSpace &trial, const FiniteElementSpace &test,
                 Region region) {
  CheckSpace(integrand, trial);
  CheckSpace(integrand, test);
  const mfem::Mesh &mesh = *trial.GetMesh();
  if (test.GetMesh() != &mesh) Invalid(integrand.name + ": the trial and test spaces are on different meshes");
  if (integrand.kind != Kind::kGradient) {
    if (&trial != &test) Unsupported(integrand.name + " needs one space for trial and test functions");
    if (!integrand.on_vectors && trial.GetVDim() != 1)
      Invalid(integrand.name + " needs a space with vdim 1; use Vector" + integrand.name);
  } else if (region == Region::kBoundary || mesh.Dimension() != mesh.SpaceDimension()) {
    Unsupported(integrand.name + " is not defined on boundaries and surfaces");
  } else if (trial.GetVDim() != 1 || test.GetVDim() != mesh.Dimension()) {
    Invalid(integrand.name + " needs a trial space with vdim 1 and a test space with vdim " +
            std::to_string(mesh.Dimension()) + ", not " + std::to_string(trial.GetVDim()) + " and " +
            std::to_string(test.GetVDim()));
  }
}

void CheckCoefficients(const Integrand &integrand, int size) {
  const Coefficients &c = integrand.coefficients;
  if (integrand.on_vectors && (c.vector || c.matrix))
    Unsupported(integrand.name + " is supported with a scalar coefficient only");
  if ((c.vector && c.vector->GetVDim() != size) ||
      (c.matrix && (c.matrix->GetHeight() != size || c.matrix->GetWidth() != size)))
    Invalid(integrand.name + ": the coefficient's size is not the dimension of space, " + std::to_string(size));
}

const mfem::IntegrationRule &DefaultRule(Kind kind, const Cells &cells, const FiniteElement &trial,
                                         const FiniteElement &test) {
  mfem::IsoparametricTransformation transformation;
  cells.GetTransformation(cells.indices.front(), transformation);
  if (kind == Kind::kMass) return mfem::MassIntegrator::GetRule(trial, test, transformation);
  if (kind == Kind::kDiffusion) return mfem::DiffusionIntegrator::GetRule(trial, test);
  return mfem::GradientIntegrator::GetRule(trial, test, transformation);
}

// MFEM divides the values of an element of map type INTEGRAL by det J, and leaves its gradients alone.
int CountDivisions(Kind kind, const FiniteElement &test) {
  if (test.GetMapType() != FiniteElement::INTEGRAL) return 0;
  return kind == Kind::kMass ? 2 : kind == Kind::kGradient ? 1 : 0;
}

} // namespace

void AddTerms(const mfem::BilinearFormIntegrator &integrator, const FiniteElementSpace &trial,
              const FiniteElementSpace &test, Region region, const mfem::Array<int> *marker, Vectors vectors,
              Terms &terms) {
  const Integrand integrand = Identify(integrator);
  const Kind kind = integrand.kind;
  CheckSpaces(integrand, trial, test, region);
  CheckCoefficients(integrand, trial.GetMesh()->SpaceDimension());
  const std::vector<Cells> groups = GroupCells(trial, test, region, marker);
  if (vectors != Vectors::kLocal && groups.size() > 1)
    Unsupported(integrand.name + ": MFEM's form needs elements of one shape and order; use Weft's form");

  for (const Cells &cells : groups) {
    const FiniteElement &test_element = cells.GetElement(test);
    const mfem::IntegrationRule &rule = integrator.GetIntRule()
                                            ? *integrator.GetIntRule()
                                            : DefaultRule(kind, cells, cells.GetElement(trial), test_element);
    const auto geometry = MakeGeometry(cells, rule);
    const Field u = MakeField(cells, rule, trial, vectors);
    const CoefficientValues c = Evaluate(integrand.coefficients, cells, rule, CountDivisions(kind, test_element));
    if (kind == Kind::kGradient) {
      const Field v = MakeField(cells, rule, test, vectors);
      terms.push_back(Create<weft_operator>(weft_operator_create_gradient, geometry.get(), u.restriction.get(),
                                            u.basis.get(), v.restriction.get(), v.basis.get(), &c.coefficient));
    } else {
      terms.push_back(
          Create<weft_operator>(kind == Kind::kMass ? weft_operator_create_mass : weft_operator_create_diffusion,
                                geometry.get(), u.restriction.get(), u.basis.get(), &c.coefficient));
    }
  }
}

} // namespace weft::detail
