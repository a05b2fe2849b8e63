// A sum of terms, on MFEM's vectors.
#include "plugins/mfem/plugin.hpp"

#include <algorithm>
#include <cstring>
#include <ctime>
#include <weft/solve.h>

namespace weft::detail {
namespace {

using mfem::Vector;

// A lazy context never compiles for a small job, which would then lose to MFEM in every run: the fallback is several
// times slower than its kernels. So each time that products have spent this many CPU seconds there, a form is compiled.
constexpr double kPatience = 0.01;

int FlagsOf(const Term &term, int flags) { return term.transposed ? flags ^ WEFT_TRANSPOSE : flags; }

// Calls visit(row, column, value) for the entries of each element's matrix.
template <class Visit> void VisitEntries(const Term &term, Visit visit) {
  int64_t count = 0;
  Check(weft_operator_coo_count(term.op.get(), &count));
  std::vector<int64_t> rows(count), columns(count);
  std::vector<double> values(count);
  Check(weft_operator_coo_pattern(term.op.get(), weft_int64_span(rows.data(), count, WEFT_MEMORY_HOST),
                                  weft_int64_span(columns.data(), count, WEFT_MEMORY_HOST)));
  Check(weft_operator_coo_values(term.op.get(), weft_host_span(values.data(), count)));
  if (term.transposed) rows.swap(columns);
  for (int64_t i = 0; i < count; i++)
    if (rows[i] >= 0 && columns[i] >= 0) visit(static_cast<int>(rows[i]), static_cast<int>(columns[i]), values[i]);
}

void TakeDiagonal(const Term &term, bool on_device, Vector &diagonal) {
  const weft_status status = weft_operator_diagonal(term.op.get(), Output(diagonal, on_device, false));
  if (status != WEFT_ERROR_UNSUPPORTED) return Check(status);
  // An element or a face names an entry twice, as where a period has one cell.
  double *const entries = diagonal.HostWrite();
  std::fill_n(entries, diagonal.Size(), 0.0);
  VisitEntries(term, [&](int row, int column, double value) { entries[row] += row == column ? value : 0; });
}

// The AddMult of MFEM 4.8's forms needs a sparse matrix.
void ApplyHost(const mfem::Operator &op, int flags, const Vector &x, Vector &y) {
  if (flags == (WEFT_ADD | WEFT_TRANSPOSE)) op.Operator::AddMultTranspose(x, y);
  else if (flags == WEFT_ADD) op.Operator::AddMult(x, y);
  else if (flags == WEFT_TRANSPOSE) op.MultTranspose(x, y);
  else op.Mult(x, y);
}

} // namespace

Sum::Sum(const Terms &terms, std::shared_ptr<mfem::Operator> rest, mfem::FiniteElementSpace *neighbours)
    : rest_(std::move(rest)), neighbours_(neighbours), on_device_(UsesDeviceMemory()),
      awaits_kernels_(!terms.empty() && IsLazyByDefault()) {
  for (const bool shared : {false, true}) {
    for (const bool transposed : {false, true}) {
      std::vector<weft_operator *> alike;
      for (const Term &term : terms)
        if (term.shared == shared && term.transposed == transposed) alike.push_back(term.op.get());
      if (alike.empty()) continue;
      const auto op = Create<weft_operator>(weft_operator_create_sum, static_cast<int>(alike.size()), alike.data());
      Check(weft_operator_prepare(op.get(), transposed ? WEFT_TRANSPOSE : 0));
      sums_.push_back({op, transposed, shared});
    }
  }
  terms_ = terms;
  for (Vector &vector : extended_) vector.UseDevice(on_device_);
}

void Sum::Extend([[maybe_unused]] const Vector &x) const {
#ifdef MFEM_USE_MPI
  auto *const space = dynamic_cast<mfem::ParFiniteElementSpace *>(neighbours_);
  if (!space || space->GetFaceNbrVSize() <= 0) return;
  if (!exchanger_) exchanger_ = std::make_shared<mfem::ParGridFunction>(space);
  auto &function = static_cast<mfem::ParGridFunction &>(*exchanger_);
  Check(weft_copy(GetContext(), Input(x, on_device_), Output(function, on_device_, false)));
  function.ExchangeFaceNbrData();
  const Vector &others = function.FaceNbrData();
  for (Vector &vector : extended_) vector.SetSize(x.Size() + others.Size());
  weft_span part = Output(extended_[0], on_device_, false);
  for (const Vector *const source : {&x, &others}) {
    part.length = source->Size();
    Check(weft_copy(GetContext(), Input(*source, on_device_), part));
    part.data = static_cast<double *>(part.data) + part.length;
  }
#endif
}

void Sum::Apply(int flags, const Vector &x, Vector &y) const {
  if (rest_) {
    ApplyHost(*rest_, flags, x, y);
    flags |= WEFT_ADD;
  }
  awaits_kernels_ = awaits_kernels_ && IsOnFallback(flags);
  if (!awaits_kernels_) return ApplyOwn(flags, x, y);
  static double seconds = 0;
  const std::clock_t start = std::clock();
  ApplyOwn(flags, x, y);
  seconds += static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  if (seconds < kPatience) return;
  seconds = 0;
  awaits_kernels_ = false;
  if (IsLazyByDefault()) Compile(flags);
}

// Weft tells the path of a forward product only.
bool Sum::IsOnFallback(int flags) const {
  return std::any_of(sums_.begin(), sums_.end(), [flags](const Term &sum) {
    const char *path = "";
    if (!(FlagsOf(sum, flags) & WEFT_TRANSPOSE)) Check(weft_operator_get_info(sum.op.get(), "path", &path));
    return std::strcmp(path, "fallback") == 0;
  });
}

void Sum::Compile(int flags) const {
  Check(weft_context_set_option(GetContext(), "jit", "auto"));
  weft_status status = WEFT_OK;
  for (const Term &sum : sums_)
    if (status == WEFT_OK) status = weft_operator_prepare(sum.op.get(), FlagsOf(sum, flags));
  Check(weft_context_set_option(GetContext(), "jit", "lazy"));
  Check(status);
}

void Sum::ApplyOwn(int flags, const Vector &x, Vector &y) const {
  if (!(flags & WEFT_ADD) && (sums_.empty() || sums_.front().shared)) y = 0.0;
  Extend(x);
  for (const Term &sum : sums_) {
    const int own = FlagsOf(sum, flags);
    const weft_span in = Input(sum.shared ? extended_[0] : x, on_device_);
    if (sum.shared) {
      Check(weft_operator_apply(sum.op.get(), own & ~WEFT_ADD, in, Output(extended_[1], on_device_, false)));
      AddOwnPart(extended_[1], y);
    } else {
      Check(weft_operator_apply(sum.op.get(), own, in, Output(y, on_device_, own & WEFT_ADD)));
    }
    flags |= WEFT_ADD;
  }
}

void Sum::AddOwnPart(const Vector &extended, Vector &y) const {
  weft_span part = Input(extended, on_device_);
  part.length = y.Size();
  Check(weft_axpby(GetContext(), 1, part, 1, Output(y, on_device_, true)));
}

void Sum::AssembleDiagonal(Vector &diagonal) const {
  const bool direct = !rest_ && !sums_.empty() && !sums_.front().shared;
  if (direct) TakeDiagonal(sums_.front(), on_device_, diagonal);
  else if (rest_) rest_->AssembleDiagonal(diagonal);
  else diagonal = 0.0;
  for (auto sum = sums_.begin() + direct; sum != sums_.end(); ++sum) {
    int64_t rows = 0;
    Check(weft_operator_get_sizes(sum->op.get(), &rows, nullptr));
    Vector part(static_cast<int>(rows));
    TakeDiagonal(*sum, on_device_, part);
    AddOwnPart(part, diagonal);
  }
}

void Sum::AddDiagonalProduct(const Vector &D, Vector &diagonal) const {
  const double *const weights = D.HostRead();
  double *const entries = diagonal.HostReadWrite();
  for (const Term &sum : sums_)
    VisitEntries(sum, [&](int row, int column, double value) { entries[row] += value * weights[column] * value; });
}

mfem::SparseMatrix *Sum::AssembleMatrix(int rows, int columns) const {
  if (rest_ || neighbours_) return nullptr;
  std::vector<std::vector<std::pair<int, double>>> lists(rows);
  for (const Term &sum : sums_)
    VisitEntries(sum, [&](int row, int column, double value) { lists[row].emplace_back(column, value); });
  auto matrix = std::make_unique<mfem::SparseMatrix>(rows, columns);
  for (int row = 0; row < rows; row++) {
    matrix->SetColPtr(row);
    for (const auto &[column, value] : std::exchange(lists[row], {})) matrix->_Add_(column, value);
    matrix->ClearColPtr();
  }
  return matrix.release();
}

} // namespace weft::detail
