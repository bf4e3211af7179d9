#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "src/device/device_info.hpp"
#include "src/spec/catalog.hpp"
#include "tuner/tune/tuning.hpp"

namespace clhone {

/// A problem, and how often an application calls it where that is known.
struct Demand {
  Problem problem;
  std::optional<double> calls;
};

/// Reads lines of "[COUNT] PROBLEM", with # comments. Throws Error that names the file and line.
std::vector<Demand> read_workload(const std::filesystem::path& file, Catalog& catalog);

/// The usual shapes of the built-in operations, as far as the device runs them in little time and memory.
std::vector<Demand> usual_workload(const DeviceInfo& device, Catalog& catalog);

/// Joins equal problems and weighs them: by the time that their calls take, heaviest first, where calls are known.
/// Returns the shard's part: its problems, or where there are fewer of those than shards, its configs of one.
std::vector<Assignment> assign(const std::vector<Demand>& demands, const DeviceInfo& device, Shard shard);

/// "2/8". Both 1 to N and 0 to N-1 name every shard. Throws Error.
Shard parse_shard(std::string_view text);

}  // namespace clhone
