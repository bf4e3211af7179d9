#include "src/cblas/offload.hpp"

#include <pthread.h>

#include <atomic>
#include <cfenv>
#include <mutex>
#include <set>

#include "clhone/host.hpp"
#include "src/host/break_even.hpp"
#include "src/host/job.hpp"
#include "src/support/fail.hpp"
#include "src/support/log.hpp"
#include "src/support/os.hpp"
#include "src/support/text.hpp"

namespace clhone::cblas {
namespace {

// A shape's first call also pays for its lookup and probe, which only a call this far past the break-even earns back.
constexpr double kLeadForNewShape = 64;
constexpr std::size_t kMostRememberedShapes = 4096;

/// Why the device can no longer be used by this process; null while it can.
std::atomic<const char*> device_closed = nullptr;

// From the library's loading, since the program may have started OpenCL by itself.
[[maybe_unused]] const int kWatchesForks =
    pthread_atfork(nullptr, nullptr, [] { device_closed = "OpenCL does not work in a forked child"; });

/// Keeps a driver's arithmetic from springing the program's floating-point traps.
class MaskedTraps {
 public:
  MaskedTraps() { std::feholdexcept(&saved_); }
  MaskedTraps(const MaskedTraps&) = delete;
  MaskedTraps& operator=(const MaskedTraps&) = delete;
  ~MaskedTraps() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

class Offloader {
 public:
  Offloader() {
    const std::string mode = lower_case(trimmed(os::environment("CLHONE_OFFLOAD").value_or("auto")));
    always_ = mode == "always";
    if (always_ || mode == "never") return;
    if (mode != "auto")
      log::warning(fmt::format("CLHONE_OFFLOAD is '{}', not auto, always or never; using auto", mode));
    try {
      break_even_ = BreakEven::load();
      if (break_even_.device.empty()) log::info("BLAS stays on the host until 'clhone tune' has found a break-even");
    } catch (const std::exception& error) {
      log::warning(fmt::format("BLAS stays on the host: {}", error.what()));
    }
  }

  /// `multiply` takes the HostRuntime.
  template <typename Blas, typename Multiply>
  bool offer(const Blas& call, const Multiply& multiply) {
    const Load load(call);
    const double lead = always_ ? INFINITY : break_even_.lead(load);
    std::atomic<bool>& type_failed = failed_[static_cast<std::size_t>(call.type)];
    if (lead < 1 || type_failed) return false;
    if (const char* reason = device_closed) return give_up(reason);

    // The break-even is that of an idle device, so a thread that finds it busy is better off on its own.
    std::unique_lock lock(mutex_, std::defer_lock);
    if (always_) {
      lock.lock();
    } else if (!lock.try_lock() || (is_new_shape(load) && lead < kLeadForNewShape)) {
      return false;
    }
    const MaskedTraps masked;
    try {
      if (!runtime_) open_device();
      multiply(*runtime_);
      return true;
    } catch (const OverlapError&) {
      // BLAS forbids it, but the program may count on what its own makes of it.
      return false;
    } catch (const std::exception& error) {
      type_failed = true;
      return give_up(error.what());
    }
  }

 private:
  bool is_new_shape(const Load& load) {
    if (shapes_.size() == kMostRememberedShapes) shapes_.clear();
    return shapes_.emplace(load.type, load.work, load.elements).second;
  }

  void open_device() {
    const std::string device = os::environment("CLHONE_DEVICE").value_or(break_even_.device);
    auto opened = std::make_unique<HostRuntime>(HostOptions{.device = device, .restore_on_error = true});
    if (!always_ && opened->device_name() != break_even_.device) {
      fail("the break-even is that of {}, not of {}", break_even_.device, opened->device_name());
    }
    runtime_ = std::move(opened);
    // This runs before the driver's own handlers, and the program's earlier ones may still call BLAS.
    std::atexit([] { device_closed = "the process is ending"; });
  }

  bool give_up(std::string_view reason) {
    if (has_said_why_.test_and_set()) return false;
    // Not through the log, whose lock a forked child may inherit held, and which is gone while the process ends.
    if (always_) {
      std::fprintf(stderr, "clhone: warning: using the host's BLAS: %.*s\n", static_cast<int>(reason.size()),
                   reason.data());
    } else if (device_closed == nullptr) {
      log::info(fmt::format("using the host's BLAS: {}", reason));
    }
    return false;
  }

  bool always_ = false;
  BreakEven break_even_;
  std::array<std::atomic<bool>, static_cast<std::size_t>(Type::c64) + 1> failed_{};
  std::atomic_flag has_said_why_;

  std::mutex mutex_;
  std::set<std::tuple<Type, double, double>> shapes_;
  std::unique_ptr<HostRuntime> runtime_;
};

Offloader& offloader() {
  // Never destroyed, as a driver may be gone before static destructors run.
  static auto* const instance = new Offloader;
  return *instance;
}

}  // namespace

bool offload(const Gemm& call, const void* a, const void* b, void* c) noexcept {
  return offloader().offer(call, [&](HostRuntime& runtime) { runtime.gemm(call, a, b, c); });
}

bool offload(const Gemv& call, const void* a, const void* x, void* y) noexcept {
  return offloader().offer(call, [&](HostRuntime& runtime) { runtime.gemv(call, a, x, y); });
}

}  // namespace clhone::cblas
