// Errors, the log, the context that follows MFEM's device, and MFEM's vectors as spans.
#include "plugins/mfem/plugin.hpp"

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <mutex>
#include <type_traits>

static_assert(std::is_same_v<mfem::real_t, double>, "Weft needs an MFEM in double precision");

namespace weft::detail {

void Check(weft_status status) {
  if (status != WEFT_OK) throw Error(status, weft_last_error());
}

void Unsupported(const std::string &message) { throw Error(WEFT_ERROR_UNSUPPORTED, message); }

void Invalid(const std::string &message) { throw Error(WEFT_ERROR_ARGUMENT, message); }

void Log(const std::string &message) {
  const char *const path = std::getenv("WEFT_MFEM_LOG");
  if (!path || !*path) return;
  const std::string line = "weft: " + message + '\n';
  if (std::strcmp(path, "-") == 0) std::cerr << line;
  else if (!(std::ofstream(path, std::ios::app) << line)) std::cerr << "weft: cannot write to " << path << '\n' << line;
}

bool IsLazyByDefault() {
  const char *jit = nullptr;
  Check(weft_context_get_info(GetContext(), "jit", &jit));
  return !std::getenv("WEFT_JIT") && std::strcmp(jit, "lazy") == 0;
}

std::shared_ptr<weft_span> Allocate(int64_t length) {
  const Handle<weft_context> context(static_cast<weft_context *>(weft_retain(GetContext())), weft_release);
  const std::shared_ptr<weft_span> span(new weft_span{}, [context](weft_span *owned) {
    (void)weft_free(context.get(), owned);
    delete owned;
  });
  Check(weft_allocate(context.get(), WEFT_FLOAT64, length, span.get()));
  return span;
}

// MFEM's "debug" device keeps a guarded second copy of each vector in host memory, which the CPU context can use.
bool UsesDeviceMemory() {
  return mfem::Device::Allows(mfem::Backend::CUDA_MASK) || mfem::Device::Allows(mfem::Backend::DEBUG_DEVICE);
}

weft_span Input(const mfem::Vector &vector, bool on_device) {
  return (on_device ? weft_device_span : weft_host_span)(vector.Read(on_device), vector.Size());
}

weft_span Output(mfem::Vector &vector, bool on_device, bool keep_values) {
  if (on_device) vector.UseDevice(true);
  const double *const data = keep_values ? vector.ReadWrite(on_device) : vector.Write(on_device);
  return (on_device ? weft_device_span : weft_host_span)(data, vector.Size());
}

} // namespace weft::detail

weft_context *weft::GetContext() {
  using mfem::Backend, mfem::Device;
  static std::mutex mutex;
  static detail::Handle<weft_context> context;
  static unsigned long opened_for = 0;

  const std::lock_guard<std::mutex> lock(mutex);
  // A program may configure its device after a first use of Weft.
  const unsigned long backends = Device::Allows(Backend::CUDA_MASK)  ? Backend::CUDA
                                 : Device::Allows(Backend::OMP_MASK) ? Backend::OMP
                                                                     : Backend::CPU;
  if (backends == opened_for) return context.get();
  const std::string name = backends == Backend::CUDA ? "cuda:" + std::to_string(Device::GetId()) : "cpu";
  const auto opened = detail::Create<weft_context>(weft_context_create, name.c_str());
  // MFEM's "cpu" is one thread, and its programs usually have a rank on every core.
  if (backends == Backend::CPU && !std::getenv("OMP_NUM_THREADS"))
    detail::Check(weft_context_set_option(opened.get(), "threads", "1"));
  // A small job must not wait for a compiler.
  if (!std::getenv("WEFT_JIT")) detail::Check(weft_context_set_option(opened.get(), "jit", "lazy"));
  const auto log = [](void *, weft_log_level, const char *message) { detail::Log(message); };
  detail::Check(weft_context_set_log(opened.get(), log, nullptr));
  context = opened;
  opened_for = backends;
  return context.get();
}
