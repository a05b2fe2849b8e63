// From an integrand to Weft's operators on cells.
#include "plugins/mfem/plugin.hpp"

#include <algorithm>
#include <weft/function.h>

namespace weft::detail {
namespace {

using mfem::FiniteElement, mfem::FiniteElementSpace;

// (M u, v) or (M grad u, grad v), where the matrix M couples the components.
WEFT_WITH_SOURCE(
    coupled_source, WEFT_FUNCTION(weft_mfem_coupled) {
      WEFT_SIZES(dimension, space);
      const int directions = WEFT_WIDTH(0) * WEFT_WIDTH(0) == WEFT_WIDTH(1) ? 1 : space;
      const int components = WEFT_WIDTH(0) / directions;
      WEFT_RESHAPE(const weft_scalar, u, in[0], n, components, directions);
      WEFT_RESHAPE(const weft_scalar, M, in[1], n, components, components);
      WEFT_RESHAPE(weft_scalar, v, out[0], n, components, directions);
      WEFT_FOREACH_POINT (q, n)
        WEFT_FOR (d, directions)
          WEFT_FOR (i, components)
            WEFT_SUM(WEFT_AT(v, q, i, d), j, components, in[2][q] * WEFT_AT(M, q, j, i) * WEFT_AT(u, q, j, d));
      return 0;
    })

// (c u . grad u, v), and its derivative at a state w.
WEFT_WITH_SOURCE(
    inertia_source, WEFT_FUNCTION(weft_mfem_inertia) {
      WEFT_SIZES(dimension, space);
      WEFT_RESHAPE(const weft_scalar, u, in[0], n, space);
      WEFT_RESHAPE(const weft_scalar, du, in[3], n, space, space);
      WEFT_RESHAPE(weft_scalar, v, out[0], n, space);
      WEFT_FOREACH_POINT (q, n)
        WEFT_FOR (i, space)
          WEFT_SUM(WEFT_AT(v, q, i), d, space, in[1][q] * in[2][q] * WEFT_AT(u, q, d) * WEFT_AT(du, q, i, d));
      return 0;
    })
WEFT_WITH_SOURCE(
    inertia_derivative_source, WEFT_FUNCTION(weft_mfem_inertia_derivative) {
      WEFT_SIZES(dimension, space);
      WEFT_RESHAPE(const weft_scalar, u, in[0], n, space);
      WEFT_RESHAPE(const weft_scalar, du, in[3], n, space, space);
      WEFT_RESHAPE(const weft_scalar, w, in[4], n, space);
      WEFT_RESHAPE(const weft_scalar, dw, in[5], n, space, space);
      WEFT_RESHAPE(weft_scalar, v, out[0], n, space);
      WEFT_FOREACH_POINT (q, n)
        WEFT_FOR (i, space)
          WEFT_SUM(WEFT_AT(v, q, i), d, space,
                   in[1][q] * in[2][q] *
                       (WEFT_AT(u, q, d) * WEFT_AT(dw, q, i, d) + WEFT_AT(w, q, d) * WEFT_AT(du, q, i, d)));
      return 0;
    })

// A group of cells, with what each of its terms needs.
struct Block {
  const Cells &cells;
  const mfem::IntegrationRule &rule;
  const FiniteElementSpace &trial, &test;
  Vectors vectors;
};

bool Fits(Space wanted, const FiniteElementSpace &space, const FiniteElement &element) {
  if (IsVector(element)) {
    const bool edges = element.GetMapType() == FiniteElement::H_CURL;
    // Some elements have three components on cells of fewer dimensions.
    return space.GetVDim() == 1 && element.GetRangeDim() == element.GetDim() &&
           (wanted == (edges ? Space::kEdges : Space::kFaces) || wanted == Space::kEdgesOrFaces ||
            wanted == Space::kAnyVectors);
  }
  if (wanted == Space::kScalar) return space.GetVDim() == 1;
  if (wanted == Space::kVectorH1 || wanted == Space::kAnyVectors)
    return space.GetVDim() == space.GetMesh()->SpaceDimension();
  return wanted == Space::kComponents;
}

void CheckSpaces(const Integrand &integrand, const Block &block) {
  const FiniteElementSpace &trial = block.trial, &test = block.test;
  const FiniteElement &from = block.cells.GetElement(trial), &to = block.cells.GetElement(test);
  const int dimension = from.GetDim(), space_dimension = trial.GetMesh()->SpaceDimension();
  const bool scalars = !IsVector(from) && !IsVector(to);
  if (scalars && integrand.trial == Space::kScalar && &trial == &test && integrand.test == Space::kScalar &&
      integrand.by_default && trial.GetVDim() != 1)
    Invalid(integrand.name + " needs a space with vdim 1; use its vector version");
  if (scalars && integrand.form == "gradient" && integrand.test == Space::kVectorH1 && dimension == space_dimension &&
      (trial.GetVDim() != 1 || test.GetVDim() != dimension))
    Invalid(integrand.name + " needs a trial space with vdim 1 and a test space with vdim " +
            std::to_string(dimension) + ", not " + std::to_string(trial.GetVDim()) + " and " +
            std::to_string(test.GetVDim()));
  if (!Fits(integrand.trial, trial, from) || !Fits(integrand.test, test, to))
    Unsupported(std::string("it has no such term between ") + trial.FEColl()->Name() + " and " + test.FEColl()->Name());
  if (integrand.trial == integrand.test && &trial != &test)
    Unsupported("it needs one space for trial and test functions");
  if (scalars && dimension < space_dimension && integrand.form != "mass" && integrand.form != "diffusion")
    Unsupported("the term is not defined on boundaries and surfaces");
}

// MFEM divides the values of an element of map type INTEGRAL by det J, except in convection, but not its gradients.
int CountDivisions(const std::string &form, const FiniteElement &trial, const FiniteElement &test) {
  const auto is_integral = [](const FiniteElement &element) { return element.GetMapType() == FiniteElement::INTEGRAL; };
  if (form == "mass") return is_integral(trial) + is_integral(test);
  return (form == "gradient" || form == "divergence" || form == "curl") && is_integral(test);
}

// The size that a matrix or a velocity has as a part of the form's coefficient.
int SizeOfPart(const Integrand &integrand, const Block &block, size_t part) {
  if (integrand.trial == Space::kComponents) return block.trial.GetVDim();
  const bool of_curls = part == 0 && (integrand.form == "curl_curl" || integrand.form == "maxwell");
  if (of_curls) return block.cells.GetElement(block.trial).GetDim() == 3 ? 3 : 1;
  return part == 0 && integrand.form == "grad_div" ? 1 : block.cells.mesh->SpaceDimension();
}

CoefficientValues EvaluateCoefficients(const Integrand &integrand, const Block &block) {
  std::vector<Coefficient> parts = integrand.coefficients;
  bool scalars = true;
  for (size_t p = 0; p < parts.size(); p++) {
    const Coefficient &c = parts[p];
    const int size = SizeOfPart(integrand, block, p);
    if ((c.vector && c.vector->GetVDim() != size) ||
        (c.matrix && (c.matrix->GetHeight() != size || c.matrix->GetWidth() != size)))
      Invalid(integrand.name + ": the coefficient's size is not that of what it multiplies, " + std::to_string(size));
    scalars = scalars && (c.IsScalar() || size == 1);
  }
  for (size_t p = 0; p < parts.size(); p++) {
    parts[p].size = scalars ? 1 : SizeOfPart(integrand, block, p);
    parts[p].divisions =
        CountDivisions(integrand.form, block.cells.GetElement(block.trial), block.cells.GetElement(block.test));
  }
  return Evaluate(parts, block.cells, block.rule);
}

// An operator with the fields u, the coefficient and the measure, to which others may be added.
Handle<weft_operator> BeginOwn(const char *name, const char *source, weft_pointwise compiled,
                               const Handle<weft_geometry> &geometry, const Field &u, weft_mode mode,
                               const weft_coefficient &c) {
  int64_t cells = 0;
  int dimension = 0, space = 0;
  Check(weft_geometry_get_sizes(geometry.get(), &cells, nullptr, &dimension, &space));
  const auto function =
      Create<weft_function>(weft_function_create_sized, GetContext(), name, source, compiled, dimension, space);
  const auto op = Create<weft_operator>(weft_operator_create, function.get());
  Check(weft_operator_add_input_physical(op.get(), "u", u.restriction.get(), u.basis.get(), mode, geometry.get()));
  Check(weft_operator_add_input_data(op.get(), "c", ImportPoints(u.basis.get(), cells, c.components, c.values).get()));
  Check(weft_operator_add_input_geometry(op.get(), "dx", geometry.get(), WEFT_MEASURE));
  Check(weft_operator_add_output_physical(op.get(), "v", u.restriction.get(), u.basis.get(), mode, geometry.get()));
  // It may read the Jacobians again, which last as long as this handle of the geometry.
  return {op.get(), [op, geometry](weft_operator *) {}};
}

Handle<weft_operator> MakeInertia(bool derivative, const Handle<weft_geometry> &geometry, const Field &u,
                                  const weft_coefficient &c) {
  auto op = BeginOwn(derivative ? "weft_mfem_inertia_derivative" : "weft_mfem_inertia",
                     derivative ? inertia_derivative_source : inertia_source,
                     derivative ? weft_mfem_inertia_derivative : weft_mfem_inertia, geometry, u, WEFT_VALUE, c);
  const auto add = [&](const char *name, weft_mode mode) {
    Check(weft_operator_add_input_physical(op.get(), name, u.restriction.get(), u.basis.get(), mode, geometry.get()));
  };
  add("grad u", WEFT_GRADIENT);
  if (derivative) {
    add(kStateFields[0], WEFT_VALUE);
    add(kStateFields[1], WEFT_GRADIENT);
  }
  return op;
}

// The derivative of a function lies in the next space of its order, so the dual basis there finds it exactly.
Handle<weft_operator> MakeDerivative(const Block &block) {
  const FiniteElement &from = block.cells.GetElement(block.trial), &to = block.cells.GetElement(block.test);
  const LineRule line = Factorize(block.rule, to.GetDim());
  if (!IsTensor(from) || !IsTensor(to) || block.trial.IsDGSpace() || from.GetOrder() > to.GetOrder() ||
      !block.cells.AreAllElements() || (IsVector(from) && from.GetDim() != 3))
    Unsupported("it interpolates only derivatives that lie in the range, on a whole mesh of tensor cells");
  const Field u = MakeField(block.cells, block.rule, block.trial, Vectors::kLocal);
  const Field v = MakeField(block.cells, block.rule, block.test, Vectors::kLocal, true);
  auto op = Create<weft_operator>(weft_operator_create,
                                  Create<weft_function>(weft_function_create_identity, GetContext()).get());
  Check(weft_operator_add_input(op.get(), "du", u.restriction.get(), u.basis.get(),
                                IsVector(from) ? WEFT_CURL : WEFT_GRADIENT));
  Check(weft_operator_add_output(op.get(), "v", v.restriction.get(), TabulateDual(to, line, *block.test.FEColl()).get(),
                                 WEFT_VALUE));
  return op;
}

Term MakeTerm(const Integrand &integrand, const Block &block) {
  if (integrand.form == "derivative") return {MakeDerivative(block)};
  const CoefficientValues c = EvaluateCoefficients(integrand, block);
  const auto geometry = MakeGeometry(block.cells, block.rule);
  const Field u = MakeField(block.cells, block.rule, block.trial, block.vectors);
  if (integrand.form == "inertia")
    return {MakeInertia(false, geometry, u, c.coefficient), false, false,
            MakeInertia(true, geometry, u, c.coefficient)};
  if (integrand.trial == Space::kComponents && c.coefficient.components > 1)
    return {BeginOwn("weft_mfem_coupled", coupled_source, weft_mfem_coupled, geometry, u,
                     integrand.form == "mass" ? WEFT_VALUE : WEFT_GRADIENT, c.coefficient)};
  const Field v = &block.trial == &block.test ? u : MakeField(block.cells, block.rule, block.test, block.vectors);
  return {Create<weft_operator>(weft_operator_create_form, geometry.get(), integrand.form.c_str(), u.restriction.get(),
                                u.basis.get(), v.restriction.get(), v.basis.get(), &c.coefficient)};
}

} // namespace

Handle<weft_point_data> ImportPoints(weft_basis *basis, int64_t elements, int components, weft_span values) {
  int points = 0;
  Check(weft_basis_get_sizes(basis, nullptr, nullptr, &points));
  std::vector<double> repeated(values.length == elements * components * points ? 0 : elements * components * points);
  for (size_t i = 0; i < repeated.size(); i++)
    repeated[i] = static_cast<double *>(values.data)[i / points % components];
  if (!repeated.empty()) values = weft_host_span(repeated.data(), elements * components * points);
  auto data = Create<weft_point_data>(weft_point_data_create, basis, elements, components);
  Check(weft_point_data_import(data.get(), WEFT_BY_ELEMENT, values));
  return data;
}

Terms MakeTerms(const Integrand &integrand, const FiniteElementSpace &from, const FiniteElementSpace &to, Region region,
                const mfem::Array<int> *marker, Vectors vectors) {
  const FiniteElementSpace &trial = integrand.transposed ? to : from, &test = integrand.transposed ? from : to;
  if (test.GetMesh() != trial.GetMesh())
    Invalid(integrand.name + ": the trial and test spaces are on different meshes");
  if (!integrand.default_rule) Unsupported("the term belongs on faces");
  if (trial.GetNURBSext() || test.GetNURBSext()) Unsupported("it has no spaces of NURBS");
  const std::vector<Cells> groups = GroupCells(trial, test, region, marker);
  if (vectors != Vectors::kLocal && groups.size() > 1)
    Invalid(integrand.name + ": MFEM's form needs elements of one shape and order; use Weft's form");

  Terms terms;
  mfem::IsoparametricTransformation transformation;
  for (const Cells &cells : groups) {
    cells.GetTransformation(cells.indices.front(), transformation);
    const bool own_rule = integrand.rule && integrand.form != "derivative";
    const Block block = {cells,
                         own_rule
                             ? *integrand.rule
                             : integrand.default_rule(cells.GetElement(trial), cells.GetElement(test), transformation),
                         trial, test, vectors};
    CheckSpaces(integrand, block);
    terms.push_back(MakeTerm(integrand, block));
    terms.back().transposed = integrand.transposed;
  }
  return terms;
}

} // namespace weft::detail
