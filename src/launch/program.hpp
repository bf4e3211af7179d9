#pragma once

#include <map>
#include <mutex>
#include <string>

#include "src/device/device.hpp"
#include "src/support/user_cache.hpp"

namespace clhone {

/// A built program and its kernels.
class Program {
 public:
  /// Takes the binary from `cache`, or leaves it there, where one is given. Throws Rejection.
  Program(const cl::Context& context, const Device& device, const std::string& source, const std::string& options,
          UserCache* cache);

  /// Throws Rejection where there is none of that name.
  [[nodiscard]] const cl::Kernel& kernel(const std::string& name) const;

  /// Held from setting a kernel's arguments until it is enqueued, as OpenCL does not make that thread-safe.
  [[nodiscard]] std::mutex& mutex() const { return mutex_; }

 private:
  std::map<std::string, cl::Kernel> kernels_;
  mutable std::mutex mutex_;
};

}  // namespace clhone
