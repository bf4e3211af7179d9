#include "tuner/cli/break_even_step.hpp"

#include <cmath>

#include "src/support/fail.hpp"
#include "src/support/files.hpp"
#include "src/support/log.hpp"
#include "src/support/numbers.hpp"
#include "src/support/text.hpp"
#include "tuner/measure/host_break_even.hpp"
#include "tuner/workers/host.hpp"

namespace clhone::cli {
namespace {

constexpr double kBreakEvenShare = 0.1;
constexpr double kLeastBreakEvenSeconds = 1;
constexpr double kMostBreakEvenSeconds = 40;
// Of a problem whose tuning suggests that a program might offload its like.
constexpr double kLeastFlopsToOffload = 2e9;

/// What is stored for this device, which a damaged file is not.
BreakEven stored_break_even(const std::string& device) try {
  BreakEven stored = BreakEven::load();
  return stored.device == device ? stored : BreakEven{.device = device};
} catch (const Error&) {
  return {.device = device};
}

std::string threshold_text(Load::Kind kind, const BreakEven::Threshold& least) {
  if (std::isinf(least.work)) return "stays on the host";
  if (kind == Load::matrix_vector) return fmt::format("goes to the device from {0:.0f}x{0:.0f}", std::sqrt(least.work));
  if (kind == Load::small_batch) return fmt::format("goes to the device from {:.0f} of 16x16x16", least.work / 4096);
  // A square product does a third of its side in multiply-adds for each element.
  return fmt::format(
      "goes to the device from {0:.0f}x{0:.0f}x{0:.0f}, at {1:.0f} multiply-adds or more for each element moved",
      std::max(std::cbrt(least.work), 3 * least.work_per_element), least.work_per_element);
}

/// Stores each threshold as it is found, says it on `stream`, and returns them all.
Json measure_break_even(const CommonOptions& common, std::span<const Type> types, bool products_only,
                        std::optional<double> seconds, std::FILE* stream) {
  const double deadline = now() + seconds.value_or(INFINITY);
  const Device device = chosen_device(common);
  const cl::Context context(device.handle);
  HostRuntime runtime(context(), device.handle(), {.runtime = runtime_options(common), .restore_on_error = true});
  ContestTimer timer(runtime, [&] { return host::interrupted() || now() > deadline; });
  BreakEven result = stored_break_even(runtime.device_name());
  result.host_blas = timer.host_blas();

  Json found = Json::array();
  for (const Load::Kind kind : {Load::product, Load::small_batch, Load::matrix_vector}) {
    for (const Type type : types) {
      const ElementType& element = element_types()[static_cast<std::size_t>(type)];
      if ((products_only && kind != Load::product) || (element.needs_fp64() && !device.info.has_fp64)) continue;
      const auto least = find_threshold(kind, type, std::ref(timer));
      if (!least) {
        fmt::print(stderr, "clhone: the break-even stopped at {} {}; 'clhone tune --break-even' measures all of it\n",
                   element.name, Load::kKindNames[kind]);
        return found;
      }
      result.threshold(kind, type) = least;
      const std::filesystem::path file = result.store();
      if (found.empty()) fmt::print(stream, "Break-even against {}, in {}:\n", result.host_blas, text_of(file));
      fmt::print(stream, "  {} {} {}\n", element.name, Load::kKindNames[kind], threshold_text(kind, *least));
      found.push_back({{"routine", Load::kKindNames[kind]},
                       {"type", element.name},
                       {"work", least->work},
                       {"work_per_element", least->work_per_element}});
    }
  }
  return found;
}

}  // namespace

void tune_break_even(const CommonOptions& common, std::optional<double> budget) {
  const Json found = measure_break_even(common, kBlasTypes, false, budget, common.json ? stderr : stdout);
  if (common.json) print_json(found);
}

BreakEvenStep::BreakEvenStep(CommonOptions common, const std::vector<Demand>& demands, std::optional<double>& budget)
    : common_(std::move(common)), products_only_(!demands.empty()) {
  if (lower_case(trimmed(common_.device)) == "all") common_.device.clear();
  const DeviceInfo device = chosen_device(common_).info;
  if (budget) seconds_ = std::min(*budget * kBreakEvenShare, kMostBreakEvenSeconds);
  if (seconds_.value_or(INFINITY) < kLeastBreakEvenSeconds || (device.is_cpu() && products_only_)) return;
  BreakEven stored = stored_break_even(device.model().name);
  for (const Type type : kBlasTypes) {
    const auto is_large_product = [&](const Demand& demand) {
      const Instance instance(demand.problem);
      return instance.operation().label == "gemm" && instance.flops() >= kLeastFlopsToOffload &&
             instance.output().type == &element_types()[static_cast<std::size_t>(type)];
    };
    if (demands.empty() || (!stored.threshold(Load::product, type) && std::ranges::any_of(demands, is_large_product))) {
      types_.push_back(type);
    }
  }
  if (budget && !types_.empty()) *budget -= seconds_.value_or(0);
}

void BreakEvenStep::run() const try {
  if (!types_.empty() && !host::interrupted()) measure_break_even(common_, types_, products_only_, seconds_, stderr);
} catch (const std::exception& error) {
  log::warning(fmt::format("no break-even for libclhone_cblas.so: {}", describe(error)));
}

}  // namespace clhone::cli
