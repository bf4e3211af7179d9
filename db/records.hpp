#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clhone::db {

// NOLINTBEGIN(modernize-use-nullptr): a false alarm at each defaulted <=>

/// A model of device; two identical cards are the same one.
struct DeviceModel {
  std::string kind;  ///< "gpu", "cpu" or "accelerator".
  std::string vendor;
  std::string name;
  std::string architecture;
  std::int64_t compute_units = 0;

  auto operator<=>(const DeviceModel&) const = default;
};

/// Where a measurement was made.
struct Setting {
  DeviceModel device;
  std::string platform;
  std::string driver;

  auto operator<=>(const Setting&) const = default;
};

struct Size {
  std::string name;
  std::int64_t value = 0;

  auto operator<=>(const Size&) const = default;
};

struct ProblemKey {
  std::string operation;
  std::string traits;       ///< Matched exactly: "type=f32,transa=n,transb=t".
  std::vector<Size> sizes;  ///< Matched by distance; in the operation's order.

  auto operator<=>(const ProblemKey&) const = default;
};

/// The problem as one word: "gemm:m=16,n=4096,k=4096,batch=1,type=f32,transa=n".
std::string to_string(const ProblemKey& problem);

struct ConfigKey {
  std::string variant;
  std::string source_hash;  ///< Of the kernel, its includes, its build options and its launches.
  std::string parameters;   ///< "TILE_K=16 TILE_M=64". A claim, until it is checked against the spec.

  auto operator<=>(const ConfigKey&) const = default;
};

// NOLINTEND(modernize-use-nullptr)

enum class Outcome {
  ok,
  too_slow,  ///< Dropped on a small slice: its time is an estimate, and its result was not checked.
  build_failed,
  build_timeout,
  exceeds_limits,  ///< The built kernel's own limits forbid the launch.
  launch_failed,
  wrong_result,
  out_of_bounds,  ///< Wrote outside its output.
  crashed,
  timeout,
  device_reset,
};

std::string_view name_of(Outcome outcome);
std::optional<Outcome> outcome_named(std::string_view name);

/// Whether the outcome rules a config out. `too_slow` does not: it is relative to the rivals of the moment.
constexpr bool is_failure(Outcome outcome) { return outcome != Outcome::ok && outcome != Outcome::too_slow; }

/// One config built, checked and timed. A stored trial never changes.
struct Trial {
  Setting setting;
  ProblemKey problem;
  ConfigKey config;
  Outcome outcome = Outcome::ok;
  std::optional<double> seconds;  ///< Finite and positive; present for `ok` and `too_slow` alone.
  bool finalist = false;          ///< Re-timed beside its rivals at the end of a tune.
  std::int64_t measured_at = 0;   ///< Microseconds since 1970.
  std::string message;

  bool operator==(const Trial&) const = default;
};

/// Selects trials. An empty field selects all.
struct Filter {
  std::string device;     ///< Part of the device's name, in any ASCII case.
  std::string operation;  ///< The whole name.

  [[nodiscard]] bool matches(const Setting& setting, const ProblemKey& problem) const;
};

}  // namespace clhone::db
