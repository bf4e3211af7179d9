#pragma once

#include <string>
#include <vector>

#include "db/records.hpp"
#include "src/device/device_info.hpp"
#include "src/spec/instance.hpp"

namespace clhone {

/// A variant and a value for each of its parameters.
struct Config {
  const Variant* variant = nullptr;
  std::vector<Value> values;

  [[nodiscard]] db::ConfigKey key() const;
  bool operator==(const Config&) const = default;
};

/// "tiled TILE_M=64 TILE_N=64".
std::string to_string(const Config& config);

/// The default config of each variant that applies, the most preferred first. The device may not allow them all.
std::vector<Config> default_configs(const Instance& instance, const DeviceInfo& device);

/// Checks a stored config against the spec and the device. A parameter that it lacks takes its default. Throws Error
/// with the reason where it cannot run this problem.
Config config_from(const db::ConfigKey& stored, const Instance& instance, const DeviceInfo& device);

}  // namespace clhone
