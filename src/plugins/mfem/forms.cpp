// An extension for each of MFEM's kinds of form. It gives each integrator to Weft, or else to a form of MFEM's own.
#include "plugins/mfem/plugin.hpp"

#include <functional>
#include <optional>

namespace weft::detail {
namespace {

using mfem::Array, mfem::AssemblyLevel, mfem::BilinearFormIntegrator, mfem::FiniteElementSpace, mfem::OperatorHandle;
using mfem::Vector;

// One of MFEM's forms that borrows its integrators. It also reaches the members that only derived classes may.
template <class Base> struct Host : Base {
  template <class... Spaces> explicit Host(Spaces... spaces) : Base(spaces...) { this->extern_bfs = 1; }
  static auto &Extension(Base &form) { return form.*&Host::ext; }
  static AssemblyLevel &Level(Base &form) { return form.*&Host::assembly; }
  static mfem::SparseMatrix *&Matrix(Base &form) { return form.*&Host::mat; }
  static const Array<Array<int> *> &Markers(const Base &form) { return form.*&Host::dnfi_marker; }
};

// Runs `make`, and returns false if Weft lacks what it needs.
bool Attempt(const mfem::NonlinearFormIntegrator &integrator, const std::function<void()> &make) try {
  make();
  Log("Weft runs " + ClassName(integrator));
  return true;
} catch (const Error &error) {
  if (error.GetStatus() != WEFT_ERROR_UNSUPPORTED) throw;
  Log("MFEM runs " + ClassName(integrator) + " (" + error.what() + ")");
  return false;
}

void Append(Terms &terms, const Terms &more) { terms.insert(terms.end(), more.begin(), more.end()); }

// The integrators of one kind in a form.
struct List {
  Array<BilinearFormIntegrator *> *integrators;
  Array<Array<int> *> *markers; // null for interior faces
  Region region;
  bool on_faces;

  Array<int> *GetMarker(int i) const { return markers ? (*markers)[i] : nullptr; }
};

template <class Form> std::vector<List> ListsOf(Form &form) {
  return {{form.GetDBFI(), form.GetDBFI_Marker(), Region::kDomain, false},
          {form.GetBBFI(), form.GetBBFI_Marker(), Region::kBoundary, false},
          {form.GetFBFI(), nullptr, Region::kDomain, true},
          {form.GetBFBFI(), form.GetBFBFI_Marker(), Region::kBoundary, true}};
}

std::optional<Integrand> TryIdentify(const mfem::NonlinearFormIntegrator &integrator) try {
  return Identify(integrator);
} catch (const Error &) {
  return {};
}

// Looks for a mass that one kernel can do together with `integrand`, which is number `i`. It returns -1 without one.
int FindPartner(const List &list, int i, const std::vector<bool> &done, Integrand &integrand) {
  for (int j = 0; j < list.integrators->Size(); j++) {
    if (done[j] || list.GetMarker(j) != list.GetMarker(i)) continue;
    const std::optional<Integrand> other = TryIdentify(*(*list.integrators)[j]);
    if (other && Merge(Integrand(integrand), *other, integrand)) return j;
  }
  return -1;
}

// Makes the terms of the integrators that Weft has, and appends the others to `rest`.
Terms Divide(const List &list, FiniteElementSpace &trial, FiniteElementSpace &test, bool interpolates,
             const List &rest) {
  Terms terms;
  std::vector<bool> done(list.integrators->Size());
  // Masses wait for the terms that may take them along.
  for (const bool masses : {false, true}) {
    for (int i = 0; i < list.integrators->Size(); i++) {
      BilinearFormIntegrator &integrator = *(*list.integrators)[i];
      if (done[i] || masses != (As<mfem::VectorFEMassIntegrator>(&integrator) != nullptr)) continue;
      int partner = -1;
      done[i] = Attempt(integrator, [&] {
        Integrand integrand = Identify(integrator);
        if (interpolates != (integrand.form == "derivative")) Unsupported("it has no such term in this kind of form");
        if (list.on_faces) return Append(terms, MakeFaceTerms(integrand, trial, list.region, list.GetMarker(i)));
        if (&trial == &test) partner = FindPartner(list, i, done, integrand);
        Append(terms, MakeTerms(integrand, trial, test, list.region, list.GetMarker(i), Vectors::kLocal));
      });
      if (done[i] && partner >= 0) done[partner] = Attempt(*(*list.integrators)[partner], [] {});
    }
  }
  for (int i = 0; i < list.integrators->Size(); i++) {
    if (done[i]) continue;
    rest.integrators->Append((*list.integrators)[i]);
    if (rest.markers) rest.markers->Append(list.GetMarker(i));
  }
  return terms;
}

// Base is mfem::Operator, or derives from it.
template <class Base> class SumOperator : public Base {
public:
  using Base::Base;

  void Mult(const Vector &x, Vector &y) const override { Apply(0, x, y); }
  void MultTranspose(const Vector &x, Vector &y) const override { Apply(WEFT_TRANSPOSE, x, y); }
  void AddMult(const Vector &x, Vector &y, double a) const override { AddScaled(0, x, y, a); }
  void AddMultTranspose(const Vector &x, Vector &y, double a) const override { AddScaled(WEFT_TRANSPOSE, x, y, a); }
  void AssembleDiagonal(Vector &diagonal) const override {
    CheckReady(diagonal, this->height, "the diagonal");
    sum->AssembleDiagonal(diagonal);
  }

  void Reset(int rows, int columns) {
    sum.reset();
    this->height = rows;
    this->width = columns;
  }

  std::optional<Sum> sum; // empty until it is assembled

protected:
  void CheckReady(const Vector &vector, int size, const char *role) const {
    if (!sum) Invalid("the form is not assembled: call Assemble, also after Update");
    if (vector.Size() != size)
      Invalid(std::string(role) + " has size " + std::to_string(vector.Size()) + ", but the operator needs " +
              std::to_string(size));
  }

private:
  void Apply(int flags, const Vector &x, Vector &y) const {
    CheckReady(x, flags & WEFT_TRANSPOSE ? this->height : this->width, "the input");
    CheckReady(y, flags & WEFT_TRANSPOSE ? this->width : this->height, "the output");
    sum->Apply(flags, x, y);
  }

  void AddScaled(int flags, const Vector &x, Vector &y, double a) const {
    if (a == 1) return Apply(flags | WEFT_ADD, x, y);
    product_.SetSize(y.Size());
    Apply(flags, x, product_);
    y.Add(a, product_);
  }

  mutable Vector product_;
};

template <class Form>
Sum MakeSum(Form &form, FiniteElementSpace &trial, FiniteElementSpace &test, std::shared_ptr<Form> rest,
            const std::function<void()> &assemble_rest) {
  const bool interpolates = dynamic_cast<mfem::DiscreteLinearOperator *>(&form);
  const std::vector<List> lists = ListsOf(form), others = ListsOf(*rest);
  Terms terms;
  int left = 0;
  for (size_t k = 0; k < lists.size(); k++) {
    Append(terms, Divide(lists[k], trial, test, interpolates, others[k]));
    left += others[k].integrators->Size();
  }
  if (left > 0) assemble_rest();
  const bool has_faces = form.GetFBFI()->Size() > rest->GetFBFI()->Size();
  return {terms, left > 0 ? rest : nullptr, has_faces ? &trial : nullptr};
}

// MFEM's form would reduce its diagonal to the true unknowns.
struct SquareHost final : Host<mfem::BilinearForm> {
  using Host::Host;
  void AssemblePartially() {
    SetAssemblyLevel(AssemblyLevel::PARTIAL);
    Assemble();
  }
  void AssembleDiagonal(Vector &diagonal) const override { ext->AssembleDiagonal(diagonal); }
};

class SquareExtension final : public SumOperator<mfem::BilinearFormExtension> {
public:
  using SumOperator::SumOperator;

  void Update() override {
    Reset(a->FESpace()->GetVSize(), a->FESpace()->GetVSize());
    whole_.reset();
    repeat_system = nullptr;
  }
  void Assemble() override {
    Update();
    const auto rest = std::make_shared<SquareHost>(a->FESpace());
    sum = MakeSum<mfem::BilinearForm>(*a, *a->FESpace(), *a->FESpace(), rest, [&] { rest->AssemblePartially(); });
  }
  void FormSystemMatrix(const Array<int> &essential, OperatorHandle &A) override {
    mfem::Operator *system = nullptr;
    FormSystemOperator(essential, system);
    Give(system, essential, A);
  }
  void FormLinearSystem(const Array<int> &essential, Vector &x, Vector &b, OperatorHandle &A, Vector &X, Vector &B,
                        int copy_interior) override {
    mfem::Operator *system = nullptr;
    mfem::Operator::FormLinearSystem(essential, x, b, system, X, B, copy_interior);
    Give(system, essential, A);
  }
#if MFEM_VERSION >= 40900
  void AbsMult(const Vector &x, Vector &y) const override {
    if (!whole_) {
      Log("MFEM runs AbsMult");
      whole_ = std::make_unique<SquareHost>(a->FESpace(), a);
      whole_->AssemblePartially();
    }
    SquareHost::Extension(*whole_)->AbsMult(x, y);
  }
#endif

  // Does to the form's sparse matrix what the latest system has done to this operator.
  std::function<void(mfem::BilinearForm &)> repeat_system;

private:
  void Give(mfem::Operator *system, const Array<int> &essential, OperatorHandle &A) {
    A.Reset(system);
    repeat_system = [essential](mfem::BilinearForm &form) {
      OperatorHandle matrix;
      form.SetDiagonalPolicy(DIAG_ONE);
      form.FormSystemMatrix(essential, matrix);
    };
  }

  mutable std::unique_ptr<SquareHost> whole_;
};

class MixedExtension final : public SumOperator<mfem::MixedBilinearFormExtension> {
public:
  using SumOperator::SumOperator;

  void Update() override {
    Reset(a->TestFESpace()->GetVSize(), a->TrialFESpace()->GetVSize());
    repeat_system = nullptr;
  }
  void Assemble() override {
    Update();
    if (a->GetTFBFI()->Size() + a->GetBTFBFI()->Size() + a->GetFBFI()->Size() + a->GetBFBFI()->Size() > 0)
      Unsupported("a mixed form's face and trace integrators have no partial assembly, in Weft or in MFEM");
    sum = Interpolates() ? MakeSumWith<mfem::DiscreteLinearOperator>() : MakeSumWith<mfem::MixedBilinearForm>();
  }
  void FormRectangularSystemOperator(const Array<int> &trial, const Array<int> &test, OperatorHandle &A) override {
    mfem::Operator *system = nullptr;
    if (Interpolates()) {
      // Shared entries of the result are picked, not summed.
      mfem::Operator *const whole = SetupRAP(GetProlongation(), a->GetOutputRestrictionTranspose());
      system = new mfem::RectangularConstrainedOperator(whole, trial, test, whole != this);
    } else {
      mfem::Operator::FormRectangularSystemOperator(trial, test, system);
    }
    Give(system, trial, test, A);
  }
  void FormRectangularLinearSystem(const Array<int> &trial, const Array<int> &test, Vector &x, Vector &b,
                                   OperatorHandle &A, Vector &X, Vector &B) override {
    mfem::Operator *system = nullptr;
    mfem::Operator::FormRectangularLinearSystem(trial, test, x, b, system, X, B);
    Give(system, trial, test, A);
  }
  void AssembleDiagonal_ADAt(const Vector &D, Vector &diagonal) const override {
    CheckReady(D, width, "D");
    CheckReady(diagonal, height, "the diagonal");
    auto *const rest = static_cast<mfem::MixedBilinearForm *>(sum->GetRest());
    if (rest) Host<mfem::MixedBilinearForm>::Extension(*rest)->AssembleDiagonal_ADAt(D, diagonal);
    else diagonal = 0.0;
    sum->AddDiagonalProduct(D, diagonal);
  }

  std::function<void(mfem::MixedBilinearForm &)> repeat_system;

private:
  bool Interpolates() const { return dynamic_cast<mfem::DiscreteLinearOperator *>(a) != nullptr; }

  template <class Form> Sum MakeSumWith() {
    const auto rest = std::make_shared<Host<Form>>(a->TrialFESpace(), a->TestFESpace());
    return MakeSum<mfem::MixedBilinearForm>(*a, *a->TrialFESpace(), *a->TestFESpace(), rest, [&] {
      rest->SetAssemblyLevel(AssemblyLevel::PARTIAL);
      rest->Assemble();
    });
  }

  void Give(mfem::Operator *system, const Array<int> &trial, const Array<int> &test, OperatorHandle &A) {
    A.Reset(system);
    if (Interpolates()) return;
    repeat_system = [trial, test](mfem::MixedBilinearForm &form) {
      OperatorHandle matrix;
      form.FormRectangularSystemMatrix(trial, test, matrix);
    };
  }
};

class NonlinearExtension final : public mfem::NonlinearFormExtension {
public:
  explicit NonlinearExtension(mfem::NonlinearForm &form)
      : NonlinearFormExtension(&form), space_(*form.FESpace()), rest_(&space_), gradient_(space_) {}

  void Update() override {
    height = width = space_.GetVSize();
    residual_.Reset(height, width);
    gradient_.Reset(height, width);
    host_.reset();
  }
  void Assemble() override {
    Update();
    if (nlf->GetInteriorFaceIntegrators().Size() + nlf->GetBdrFaceIntegrators().Size() > 0)
      Unsupported("a nonlinear form's face integrators have no partial assembly, in Weft or in MFEM");
    Terms residuals, gradients;
    rest_.GetDNFI()->SetSize(0);
    for (int i = 0; i < nlf->GetDNFI()->Size(); i++) {
      mfem::NonlinearFormIntegrator *const integrator = (*nlf->GetDNFI())[i];
      const Array<int> *const marker = Host<mfem::NonlinearForm>::Markers(*nlf)[i];
      const bool served = Attempt(*integrator, [&] {
        Integrand integrand = Identify(*integrator);
        if (integrand.form != "inertia") Unsupported("it has no such term in this kind of form");
        const Terms own = MakeTerms(integrand, space_, space_, Region::kDomain, marker, Vectors::kLocal);
        Append(residuals, own);
        for (const Term &term : own) gradients.push_back({term.derivative});
      });
      if (!served) rest_.GetDNFI()->Append(integrator);
    }
    if (rest_.GetDNFI()->Size() > 0) {
      host_ = std::make_shared<mfem::PANonlinearFormExtension>(&rest_);
      host_->Assemble();
    }
    residual_.sum.emplace(residuals, host_, nullptr);
    derivatives_ = gradients;
  }
  void Mult(const Vector &x, Vector &y) const override { residual_.Mult(x, y); }
  mfem::Operator &GetGradient(const Vector &x) const override {
    if (!residual_.sum) Invalid("the form is not set up: call Setup, also after Update");
    if (!state_ || state_->length != width) state_ = Allocate(width);
    Check(weft_copy(GetContext(), Input(x, UsesDeviceMemory()), *state_));
    for (const Term &term : derivatives_)
      for (const char *const field : kStateFields) Check(weft_operator_bind(term.op.get(), field, *state_));
    const std::shared_ptr<mfem::Operator> rest(host_, host_ ? &host_->GetGradient(x) : nullptr);
    gradient_.sum.emplace(derivatives_, rest, nullptr);
    return gradient_;
  }
  double GetGridFunctionEnergy(const Vector &x) const override {
    if (!derivatives_.empty()) Invalid("convection has no energy");
    return host_ ? host_->GetGridFunctionEnergy(x) : 0;
  }

private:
  struct Gradient final : SumOperator<mfem::Operator> {
    explicit Gradient(const FiniteElementSpace &own) : space(own) {}
    const mfem::Operator *GetProlongation() const override { return space.GetProlongationMatrix(); }
    const FiniteElementSpace &space;
  };

  FiniteElementSpace &space_;
  Host<mfem::NonlinearForm> rest_;
  std::shared_ptr<mfem::PANonlinearFormExtension> host_;
  Terms derivatives_;
  SumOperator<mfem::Operator> residual_;
  mutable std::shared_ptr<weft_span> state_;
  mutable Gradient gradient_;
};

int ElementVectorSize(const FiniteElementSpace &space) {
  return space.GetNE() == 0 ? 0 : space.GetNE() * space.GetVDim() * space.GetFE(0)->GetDof();
}

template <class Extension, class Form> void AdoptAs(Form &form, bool always) {
  auto &extension = Host<Form>::Extension(form);
  if (As<Extension>(extension.get()) || (!always && (!extension || Host<Form>::Level(form) != AssemblyLevel::PARTIAL)))
    return;
  Host<Form>::Level(form) = AssemblyLevel::PARTIAL;
  extension = std::make_unique<Extension>(&form);
}

// The forms of the first release were always matrix-free, and those that it took still are.
template <class Form>
bool AssembleByDefaultAs(Form &form, bool needs_matrix, std::initializer_list<const FiniteElementSpace *> spaces) {
  bool possible = !needs_matrix && !Host<Form>::Matrix(form);
  for (const FiniteElementSpace *const space : spaces)
    possible = possible && !space->GetMesh()->NURBSext &&
               space->FEColl()->GetRangeType(space->GetMesh()->Dimension()) == mfem::FiniteElement::SCALAR;
  for (const List &list : ListsOf(form)) {
    for (const BilinearFormIntegrator *const integrator : *list.integrators) {
      const std::optional<Integrand> integrand = TryIdentify(*integrator);
      possible = possible && !list.on_faces && integrand && integrand->by_default &&
                 (integrand->form == "gradient" ? list.region == Region::kDomain : *spaces.begin() == spaces.end()[-1]);
    }
  }
  if (!possible) {
    Log("a form without an assembly level has MFEM's sparse matrix");
    return false;
  }
  form.Assemble();
  return true;
}

template <class Extension, class Form, class Assemble>
std::unique_ptr<mfem::Operator> MakeLegacyFrom(Form &form, bool eliminate, Assemble assemble) {
  const Extension *const own = As<Extension>(Host<Form>::Extension(form).get());
  if (!own) return nullptr;
  Log("a form needs its sparse matrix, and is MFEM's from now on");
  std::unique_ptr<mfem::Operator> retired = std::move(Host<Form>::Extension(form));
  Host<Form>::Level(form) = AssemblyLevel::LEGACY;
  if (!own->sum) return retired;
  // Weft's terms hold the coefficients as they were at assembly.
  delete std::exchange(Host<Form>::Matrix(form), own->sum->AssembleMatrix(form.Height(), form.Width()));
  if (!Host<Form>::Matrix(form)) assemble();
  form.Finalize(0);
  if (eliminate && own->repeat_system) own->repeat_system(form);
  return retired;
}

} // namespace

std::unique_ptr<mfem::Operator> AssembleElements(const BilinearFormIntegrator &integrator,
                                                 const FiniteElementSpace &trial, const FiniteElementSpace *test) {
  const FiniteElementSpace &range = test ? *test : trial;
  Terms terms;
  if (!Attempt(integrator, [&] {
        terms = MakeTerms(Identify(integrator), trial, range, Region::kDomain, nullptr,
                          test ? Vectors::kMixedElement : Vectors::kElement);
      }))
    Unsupported(ClassName(integrator) + " is not supported on these spaces");
  auto op = std::make_unique<SumOperator<mfem::Operator>>(ElementVectorSize(range), ElementVectorSize(trial));
  op->sum.emplace(terms, nullptr, nullptr);
  return op;
}

std::unique_ptr<mfem::BilinearFormExtension> MakeExtension(mfem::BilinearForm *form) {
  return std::make_unique<SquareExtension>(form);
}

std::unique_ptr<mfem::MixedBilinearFormExtension> MakeExtension(mfem::MixedBilinearForm *form) {
  return std::make_unique<MixedExtension>(form);
}

void Adopt(mfem::BilinearForm &form, bool always) { AdoptAs<SquareExtension>(form, always); }

void Adopt(mfem::MixedBilinearForm &form, bool always) { AdoptAs<MixedExtension>(form, always); }

void Adopt(mfem::NonlinearForm &form) {
  mfem::NonlinearFormExtension *&extension = Host<mfem::NonlinearForm>::Extension(form);
  if (As<mfem::PANonlinearFormExtension>(extension)) delete std::exchange(extension, new NonlinearExtension(form));
}

bool AssembleByDefault(mfem::BilinearForm &form) {
  return AssembleByDefaultAs(form, form.StaticCondensationIsEnabled() || form.GetHybridization(), {form.FESpace()});
}

bool AssembleByDefault(mfem::MixedBilinearForm &form) {
  const bool has_traces = form.GetTFBFI()->Size() > 0 || form.GetBTFBFI()->Size() > 0;
  return AssembleByDefaultAs(form, has_traces, {form.TrialFESpace(), form.TestFESpace()});
}

std::unique_ptr<mfem::Operator> MakeLegacy(mfem::BilinearForm &form, bool eliminate) {
  return MakeLegacyFrom<SquareExtension>(form, eliminate, [&] {
#ifdef MFEM_USE_MPI
    if (auto *const parallel = dynamic_cast<mfem::ParBilinearForm *>(&form)) return parallel->Assemble();
#endif
    form.Assemble();
  });
}

std::unique_ptr<mfem::Operator> MakeLegacy(mfem::MixedBilinearForm &form, bool eliminate) {
  return MakeLegacyFrom<MixedExtension>(form, eliminate, [&] {
    if (auto *const interpolator = dynamic_cast<mfem::DiscreteLinearOperator *>(&form)) interpolator->Assemble();
    else form.Assemble();
  });
}

} // namespace weft::detail
