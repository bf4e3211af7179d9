#pragma once

#include <memory>
#include <string>

#include "src/device/device.hpp"
#include "src/launch/program.hpp"
#include "src/launch/scratch_pool.hpp"
#include "src/spec/config.hpp"
#include "src/spec/scope.hpp"
#include "src/support/once_map.hpp"
#include "src/support/user_cache.hpp"

namespace clhone {

/// A config built for a problem. It is also right for any part of that problem whose extents are whole, multiples
/// of the grain, or what those leave over.
struct BuiltConfig {
  Config config;
  std::shared_ptr<const Program> program;
  std::shared_ptr<const BuiltConfig> fallback{};
  bool takes_flag = false;  ///< It has a fallback, or is one.
};

/// One device of a context, with the programs and scratch that its plans share. Safe from several threads.
class Workbench {
 public:
  enum class Binaries { cached, uncached };

  /// Without `max_scratch` the cap is 256 MiB or 2% of the device's memory, whichever is more.
  Workbench(cl::Context context, Device device, std::optional<std::int64_t> max_scratch = std::nullopt);

  [[nodiscard]] const cl::Context& context() const { return context_; }
  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] const DeviceInfo& info() const { return device_.info; }
  [[nodiscard]] ScratchPool& scratch() { return scratch_; }
  [[nodiscard]] UserCache& cache() { return cache_; }

  /// A new in-order queue.
  [[nodiscard]] cl::CommandQueue make_queue(cl_command_queue_properties properties = 0) const;

  /// Throws Rejection.
  std::shared_ptr<const Program> program(const std::string& source, const std::string& options, Binaries binaries,
                                         std::span<const BinaryEdit> transform = {});
  /// Throws Rejection, also where the built kernels allow less than the config's launches need.
  BuiltConfig build(const Config& config, const Instance& instance, Binaries binaries);

 private:
  BuiltConfig build_alone(const Config& config, const Scope& scope, const char* more_options, Binaries binaries);

  cl::Context context_;
  Device device_;
  ScratchPool scratch_;
  UserCache cache_;
  OnceMap<std::string, const Program> programs_;
};

}  // namespace clhone
