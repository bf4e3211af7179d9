#include "src/launch/workbench.hpp"

#include <fmt/format.h>

#include "src/launch/rejection.hpp"
#include "src/launch/signature.hpp"
#include "src/support/text.hpp"

namespace clhone {
namespace {

constexpr std::size_t kKeptPrograms = 128;

Config fallback_config(const std::string& name, const Instance& instance, const DeviceInfo& device) {
  try {
    return config_from({.variant = name}, instance, device);
  } catch (const Error& error) {
    throw Rejection(db::Outcome::exceeds_limits, fmt::format("its fallback {} cannot run: {}", name, error.what()));
  }
}

void require_within_limits(const Step& step, const Kernel& kernel, const Scope& scope, const Device& device) {
  const auto require = [&](std::int64_t needed, std::int64_t limit, const char* what) {
    if (needed <= limit) return;
    throw Rejection(db::Outcome::exceeds_limits,
                    fmt::format("{} needs {} {}, and as built it may have {}", step.kernel, needed, what, limit));
  };
  std::int64_t items = 1;
  for (const Expression& extent : step.local) items *= scope.integer(extent, 1);
  // NVIDIA reports 256 for kernels that launch with 1024.
  if (device.info.model().vendor != "nvidia") {
    require(items,
            static_cast<std::int64_t>(kernel.handle().getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device.handle)),
            "work-items in a group");
  }
  require(kernel.own_local_bytes() + scope.local_bytes_of(step), scope.local_memory_limit(), "bytes of local memory");
}

}  // namespace

Workbench::Workbench(cl::Context context, Device device, std::optional<std::int64_t> max_scratch)
    : context_(std::move(context)),
      device_(std::move(device)),
      scratch_(context_, max_scratch.value_or(std::max<std::int64_t>(256 << 20, device_.info.global_memory / 50))),
      programs_(kKeptPrograms) {}

cl::CommandQueue Workbench::make_queue(cl_command_queue_properties properties) const {
  return {context_, device_.handle, properties};
}

std::shared_ptr<const Program> Workbench::program(const std::string& source, const std::string& options,
                                                  Binaries binaries, std::span<const BinaryEdit> transform) {
  return programs_.get(hash_of(source) + options + text_of(transform), [&] {
    return std::make_shared<const Program>(context_, device_, source, options,
                                           binaries == Binaries::cached ? &cache_ : nullptr, transform);
  });
}

BuiltConfig Workbench::build_alone(const Config& config, const Scope& scope, const char* more_options,
                                   Binaries binaries) {
  const Variant& variant = *config.variant;
  BuiltConfig built{config, program(variant.source, scope.build_options() + more_options, binaries, variant.transform)};
  for (const Step& step : variant.steps) {
    if (!scope(step.when).truthy()) continue;
    if (!scope.operation().is_product) require_signature(step, *built.program, scope);
    require_within_limits(step, built.program->kernel(step.kernel), scope, device_);
  }
  return built;
}

BuiltConfig Workbench::build(const Config& config, const Instance& instance, Binaries binaries) {
  instance.operation().require_source();
  const Scope scope(config, instance, info());
  if (!instance.operation().is_product) return build_alone(config, scope, " -cl-kernel-arg-info", binaries);
  const std::string name = scope.fallback_name();
  if (name.empty()) return build_alone(config, scope, "", binaries);

  const Config other = fallback_config(name, instance, info());
  BuiltConfig built = build_alone(config, scope, " -DRAISES_FLAG=1", binaries);
  // Every config of the variant shares it, so its binary is worth keeping even while tuning.
  BuiltConfig fallback = build_alone(other, Scope(other, instance, info()), " -DAWAITS_FLAG=1", Binaries::cached);
  built.takes_flag = fallback.takes_flag = true;
  built.fallback = std::make_shared<const BuiltConfig>(std::move(fallback));
  return built;
}

}  // namespace clhone
