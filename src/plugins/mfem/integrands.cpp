// The integrators that Weft has, each as a form, its spaces, MFEM's rule for its partial assembly, and its
// coefficients.
#include "plugins/mfem/plugin.hpp"

#include <cstdlib>
#include <cxxabi.h>

namespace weft::detail {
namespace {

using mfem::ElementTransformation, mfem::FiniteElement, mfem::IntegrationRule;
using Source = const mfem::NonlinearFormIntegrator;

// MFEM's integrators show their coefficients only to derived classes.
template <class Base> struct Reader : Base {
  static Coefficient Scalar(const Base &it) { return {it.*&Reader::Q}; }
  static Coefficient Any(const Base &it) { return {it.*&Reader::Q, it.*&Reader::VQ, it.*&Reader::MQ}; }
  static Coefficient Diagonal(const Base &it) { return {it.*&Reader::Q, it.*&Reader::DQ, it.*&Reader::MQ}; }
  static Coefficient Velocity(const Base &it) { return {nullptr, it.*&Reader::Q, nullptr, it.*&Reader::alpha, true}; }
  static std::vector<Coefficient> Lame(const Base &it) {
    if (it.*&Reader::lambda) return {{it.*&Reader::lambda}, {it.*&Reader::mu}};
    return {{it.*&Reader::mu, nullptr, nullptr, it.*&Reader::q_lambda},
            {it.*&Reader::mu, nullptr, nullptr, it.*&Reader::q_mu}};
  }
  static Integrand Trace(const Base &it) {
    return {"trace",
            Space::kScalar,
            Space::kScalar,
            nullptr,
            {{nullptr, it.*&Reader::u, nullptr, 1, true}, {it.*&Reader::rho}},
            false,
            {it.*&Reader::alpha, it.*&Reader::beta}};
  }
  static Integrand Penalty(const Base &it) {
    return {"penalty",
            Space::kScalar,
            Space::kScalar,
            nullptr,
            {{it.*&Reader::Q, nullptr, it.*&Reader::MQ}},
            false,
            {it.*&Reader::sigma, it.*&Reader::kappa}};
  }
};

// Three keep something private, and only an explicit instantiation may name such a member.
mfem::BilinearFormIntegrator *GetInner(const mfem::TransposeIntegrator &it);
mfem::Coefficient *GetInner(const mfem::VectorConvectionNLFIntegrator &it);
int GetInner(const mfem::VectorMassIntegrator &it); // the increment of its rule's order
template <class Owner, class Type, Type Owner::*member> struct Opener {
  friend Type GetInner(const Owner &it) { return it.*member; }
};
template struct Opener<mfem::TransposeIntegrator, mfem::BilinearFormIntegrator *, &mfem::TransposeIntegrator::bfi>;
template struct Opener<mfem::VectorConvectionNLFIntegrator, mfem::Coefficient *,
                       &mfem::VectorConvectionNLFIntegrator::Q>;
template struct Opener<mfem::VectorMassIntegrator, int, &mfem::VectorMassIntegrator::Q_order>;

const IntegrationRule &MassRule(const FiniteElement &trial, const FiniteElement &, ElementTransformation &cell) {
  return mfem::MassIntegrator::GetRule(trial, trial, cell);
}
const IntegrationRule &TestMassRule(const FiniteElement &, const FiniteElement &test, ElementTransformation &cell) {
  return mfem::MassIntegrator::GetRule(test, test, cell);
}
const IntegrationRule &DiffusionRule(const FiniteElement &trial, const FiniteElement &test, ElementTransformation &) {
  return mfem::DiffusionIntegrator::GetRule(trial, test);
}
const IntegrationRule &ElasticityRule(const FiniteElement &trial, const FiniteElement &, ElementTransformation &cell) {
  return mfem::IntRules.Get(trial.GetGeomType(), 2 * cell.OrderGrad(&trial));
}
const IntegrationRule &InertiaRule(const FiniteElement &trial, const FiniteElement &, ElementTransformation &cell) {
  return mfem::VectorConvectionNLFIntegrator::GetRule(trial, cell);
}
const IntegrationRule &DerivativeRule(const FiniteElement &, const FiniteElement &test, ElementTransformation &) {
  return mfem::IntRules.Get(test.GetGeomType(), 2 * test.GetOrder());
}
template <class Owner>
const IntegrationRule &OwnRule(const FiniteElement &trial, const FiniteElement &test, ElementTransformation &cell) {
  return Owner::GetRule(trial, test, cell);
}

// These five also come as Weft's integrators.
template <class Base> const Base *AsEither(Source &source) {
  const Base *const own = As<const Base>(&source);
  return own ? own : dynamic_cast<const Integrator<Base> *>(&source);
}

Integrand ByDefault(Integrand integrand, bool has_sparse_rule = true) {
  integrand.by_default =
      has_sparse_rule && (integrand.coefficients.front().IsScalar() || integrand.trial == Space::kScalar);
  return integrand;
}

// The weak form: the transpose of `integrand` with the transposed coefficient.
Integrand Weak(Integrand integrand, double sign) {
  integrand.transposed = integrand.coefficients.front().transposed = true;
  integrand.coefficients.front().scale = sign;
  return integrand;
}

template <class Base> Coefficient Scalar(const Base *it) { return Reader<Base>::Scalar(*it); }
template <class Base> Coefficient Any(const Base *it) { return Reader<Base>::Any(*it); }
template <class Base> Coefficient Diagonal(const Base *it) { return Reader<Base>::Diagonal(*it); }

Integrand LookUp(Source &source) {
  using namespace mfem;
  constexpr Space scalar = Space::kScalar, components = Space::kComponents, vector = Space::kVectorH1;
  constexpr Space edges = Space::kEdges, faces = Space::kFaces, either = Space::kEdgesOrFaces;
  constexpr Space any = Space::kAnyVectors;
  Source *const s = &source;
  if (auto *it = AsEither<mfem::MassIntegrator>(source))
    return ByDefault({"mass", scalar, scalar, MassRule, {Scalar(it)}});
  if (auto *it = AsEither<mfem::DiffusionIntegrator>(source))
    return ByDefault({"diffusion", scalar, scalar, DiffusionRule, {Any(it)}});
  if (auto *it = AsEither<mfem::VectorMassIntegrator>(source))
    return ByDefault({"mass", components, components, MassRule, {Any(it)}}, GetInner(*it) == 0);
  if (auto *it = AsEither<mfem::VectorDiffusionIntegrator>(source))
    return ByDefault({"diffusion", components, components, DiffusionRule, {Any(it)}});
  if (auto *it = AsEither<mfem::GradientIntegrator>(source))
    return ByDefault({"gradient", scalar, vector, OwnRule<mfem::GradientIntegrator>, {Scalar(it)}});
  if (auto *it = As<const ConvectionIntegrator>(s))
    return {"convection", scalar, scalar, OwnRule<ConvectionIntegrator>, {Reader<ConvectionIntegrator>::Velocity(*it)}};
  if (auto *it = As<const ElasticityIntegrator>(s))
    return {"elasticity", vector, vector, ElasticityRule, Reader<ElasticityIntegrator>::Lame(*it)};
  if (auto *it = As<const VectorDivergenceIntegrator>(s))
    return {"divergence", vector, scalar, OwnRule<VectorDivergenceIntegrator>, {Scalar(it)}};
  if (auto *it = As<const VectorFEMassIntegrator>(s)) return {"mass", either, any, MassRule, {Diagonal(it)}};
  if (auto *it = As<const CurlCurlIntegrator>(s)) return {"curl_curl", edges, edges, MassRule, {Diagonal(it)}};
  if (auto *it = As<const DivDivIntegrator>(s)) return {"div_div", faces, faces, MassRule, {Scalar(it)}};
  if (auto *it = As<const VectorFEDivergenceIntegrator>(s))
    return {"divergence", faces, scalar, MassRule, {Scalar(it)}};
  if (auto *it = As<const MixedVectorGradientIntegrator>(s))
    return {"gradient", scalar, either, MassRule, {Diagonal(it)}};
  if (auto *it = As<const MixedVectorCurlIntegrator>(s)) return {"curl", edges, either, MassRule, {Diagonal(it)}};
  if (auto *it = As<const MixedScalarCurlIntegrator>(s)) return {"curl", edges, scalar, TestMassRule, {Scalar(it)}};
  if (auto *it = As<const MixedVectorWeakCurlIntegrator>(s))
    return Weak({"curl", edges, either, TestMassRule, {Diagonal(it)}}, 1);
  if (auto *it = As<const MixedScalarWeakGradientIntegrator>(s))
    return Weak({"divergence", faces, scalar, MassRule, {Scalar(it)}}, -1);
  if (As<const GradientInterpolator>(s)) return {"derivative", scalar, edges, DerivativeRule, {{}}};
  if (As<const CurlInterpolator>(s)) return {"derivative", edges, faces, DerivativeRule, {{}}};
  if (auto *it = As<const VectorConvectionNLFIntegrator>(s))
    return {"inertia", vector, vector, InertiaRule, {{GetInner(*it)}}};
  if (auto *it = As<const DGTraceIntegrator>(s)) return Reader<DGTraceIntegrator>::Trace(*it);
  if (auto *it = As<const DGDiffusionIntegrator>(s)) return Reader<DGDiffusionIntegrator>::Penalty(*it);
  Unsupported("it has no kernel for this integrator");
}

} // namespace

std::string ClassName(Source &integrator) {
  const char *const mangled = typeid(integrator).name();
  const std::unique_ptr<char, void (*)(void *)> name(abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr),
                                                     std::free);
  return name ? name.get() : mangled;
}

Integrand Identify(Source &integrator) {
  Source *const s = &integrator;
  const bool transposes = As<const mfem::TransposeIntegrator>(s) ||
                          As<const mfem::ConservativeConvectionIntegrator>(s) ||
                          As<const mfem::NonconservativeDGTraceIntegrator>(s);
  if (integrator.Patchwise()) Unsupported("it is integrated by patches");
  Integrand integrand =
      transposes ? Identify(*GetInner(static_cast<const mfem::TransposeIntegrator &>(integrator))) : LookUp(integrator);
  integrand.name = ClassName(integrator);
  if (transposes) integrand.transposed = !integrand.transposed, integrand.by_default = false;
  else integrand.rule = integrator.GetIntRule();
  return integrand;
}

bool Merge(const Integrand &stiffness, const Integrand &mass, Integrand &sum) {
  if ((stiffness.form != "curl_curl" && stiffness.form != "div_div") || mass.form != "mass" ||
      mass.trial != Space::kEdgesOrFaces || stiffness.rule != mass.rule || stiffness.transposed || mass.transposed)
    return false;
  // Alone, such a coefficient is set up on the device.
  if (stiffness.coefficients.front().IsStored() || mass.coefficients.front().IsStored()) return false;
  sum = stiffness;
  sum.form = stiffness.form == "curl_curl" ? "maxwell" : "grad_div";
  sum.coefficients.push_back(mass.coefficients.front());
  return true;
}

} // namespace weft::detail
