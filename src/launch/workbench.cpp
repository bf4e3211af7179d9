#include "src/launch/workbench.hpp"

#include <fmt/format.h>

#include "src/launch/rejection.hpp"
#include "src/spec/scope.hpp"
#include "src/support/text.hpp"

namespace clhone {
namespace {

constexpr std::size_t kKeptPrograms = 128;

std::int64_t scratch_cap(const DeviceInfo& device) {
  return std::max<std::int64_t>(256 << 20, device.global_memory / 50);
}

void require_within_limits(const Step& step, const cl::Kernel& kernel, const Scope& scope, const Device& device) {
  const auto require = [&](std::int64_t needed, std::int64_t limit, const char* what) {
    if (needed <= limit) return;
    throw Rejection(db::Outcome::exceeds_limits,
                    fmt::format("{} needs {} {}, and as built it may have {}", step.kernel, needed, what, limit));
  };
  std::int64_t items = 1;
  for (const Expression& extent : step.local) items *= scope.integer(extent, 1);
  // NVIDIA reports 256 for kernels that launch with 1024.
  if (device.info.model().vendor != "nvidia") {
    require(items, static_cast<std::int64_t>(kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device.handle)),
            "work-items in a group");
  }
  require(static_cast<std::int64_t>(kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device.handle)),
          device.info.local_memory, "bytes of local memory");
}

}  // namespace

Workbench::Workbench(cl::Context context, Device device)
    : context_(std::move(context)),
      device_(std::move(device)),
      scratch_(context_, scratch_cap(device_.info)),
      programs_(kKeptPrograms) {}

cl::CommandQueue Workbench::make_queue(cl_command_queue_properties properties) const {
  return {context_, device_.handle, properties};
}

std::shared_ptr<const Program> Workbench::program(const std::string& source, const std::string& options,
                                                  Binaries binaries) {
  return programs_.get(hash_of(source) + options, [&] {
    return std::make_shared<const Program>(context_, device_, source, options,
                                           binaries == Binaries::cached ? &cache_ : nullptr);
  });
}

BuiltConfig Workbench::build(const Config& config, const Instance& instance, Binaries binaries) {
  const Scope scope(config, instance, info());
  BuiltConfig built{config, program(config.variant->source, scope.build_options(), binaries)};
  for (const Step& step : config.variant->steps) {
    if (scope(step.when).truthy())
      require_within_limits(step, built.program->kernel(step.kernel).handle(), scope, device_);
  }
  return built;
}

}  // namespace clhone
