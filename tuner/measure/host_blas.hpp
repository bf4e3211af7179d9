#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "src/spec/instance.hpp"

namespace clhone {

/// The system's BLAS, loaded at run time and called through its C interface.
class HostBlas {
 public:
  /// The lowest elements of A, B and C, in the order of the instance's views.
  using Matrices = std::array<std::byte*, 3>;
  /// Computes one product of the batch, with an alpha of 1 and a beta of 0.
  using Product = std::function<void(const Matrices&, std::int64_t)>;

  /// `CLHONE_HOST_BLAS`, or else the first of the usual ones. Throws Error where there is none.
  HostBlas();

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Throws Error for a problem that BLAS cannot compute.
  [[nodiscard]] Product product_for(const Instance& instance) const;

  /// As many as the library uses by itself, or else as the machine has.
  [[nodiscard]] int threads() const { return threads_; }
  /// Has no effect on a library that offers no such control.
  void use_threads(int count) const;

 private:
  std::string name_;
  void* library_ = nullptr;
  int threads_;
  void (*set_threads_)(int) = nullptr;
};

}  // namespace clhone
