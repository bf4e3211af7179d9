#pragma once

#include <array>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>

#include "clhone/clhone.hpp"

namespace clhone {

/// The types that BLAS has.
inline constexpr std::array kBlasTypes{Type::f32, Type::f64, Type::c32, Type::c64};

/// What decides whether a call on host arrays is worth a device.
struct Load {
  enum Kind : std::size_t { product, small_batch, matrix_vector };
  static constexpr std::array kKindNames{"gemm", "batch", "gemv"};

  explicit Load(const Gemm& call);
  explicit Load(const Gemv& call);

  Kind kind;
  Type type;
  double work;      ///< Multiply-adds.
  double elements;  ///< That cross to or from the device, or are copied on the way.
};

/// The loads from which this machine's device beats its BLAS, transfers included.
struct BreakEven {
  /// A load wins where it reaches both.
  struct Threshold {
    double work = std::numeric_limits<double>::infinity();
    double work_per_element = 0;
  };

  /// Unset where it has not been measured.
  std::optional<Threshold>& threshold(Load::Kind kind, Type type) { return thresholds[kind][std::size_t(type)]; }
  /// How many times the load's work is the least that wins; 0 where too much would be transferred for it.
  [[nodiscard]] double lead(const Load& load) const;

  /// The user's, or else the machine's; an empty one where there is none. Throws Error for a file that is damaged.
  static BreakEven load();
  /// As the user's. Returns the file. Throws Error.
  std::filesystem::path store() const;

  std::string device;
  std::string host_blas;
  std::array<std::array<std::optional<Threshold>, std::size_t(Type::c64) + 1>, Load::kKindNames.size()> thresholds{};
};

}  // namespace clhone
