#pragma once

#include <memory>
#include <string>

#include "clhone/clhone.hpp"

namespace clhone {

struct HostOptions {
  Options runtime{};
  /// An index, part of a name, "gpu" or "cpu". Empty: `CLHONE_DEVICE`, else the best GPU, else the CPU.
  std::string device{};
  /// Puts the output back as it was if the device fails during a call whose beta is not 0. That costs a copy of it.
  bool restore_on_error = false;
};

/// Multiplies arrays in host memory, and returns when the result is there. Calls from several threads take turns.
/// In a forked child every call throws.
class CLHONE_API HostRuntime {
 public:
  /// Opens the device that the options name.
  explicit HostRuntime(const HostOptions& options = {});
  /// On a device of the application's context, with queues of its own.
  HostRuntime(cl_context context, cl_device_id device, const HostOptions& options = {});
  HostRuntime(HostRuntime&&) noexcept;
  HostRuntime& operator=(HostRuntime&&) noexcept;
  ~HostRuntime();

  /// The arrays take the place of the call's buffers, which must be null. Offsets and strides count from them.
  /// An array that the call does not read may be null.
  void gemm(const Gemm& call, const void* a, const void* b, void* c);
  void gemv(const Gemv& call, const void* a, const void* x, void* y);

  /// For lookups, and for calls on buffers of `context()`.
  [[nodiscard]] Runtime& runtime();
  [[nodiscard]] cl_context context() const;
  [[nodiscard]] cl_device_id device() const;
  [[nodiscard]] const std::string& device_name() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace clhone
