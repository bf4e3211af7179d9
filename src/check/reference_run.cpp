#include "src/check/reference_run.hpp"

#include "src/launch/rejection.hpp"
#include "src/support/numbers.hpp"

namespace clhone {
namespace {

// Results are cached where that is much quicker than another run, and leaves room for the binaries.
constexpr double kWorthCachingSeconds = 0.25;
constexpr std::size_t kMostCachedBytes = UserCache::kMaxBytes / 4;
constexpr std::size_t kMostStandIns = 16;

std::string results_of(Testbed& testbed, const Testbed::Run& run) {
  ArrayJudge& judge = *testbed.array_judge();
  testbed.run_afresh(testbed.operands(), Judge::Scalars::plain, run);
  return judge.results(testbed.instance().operation().reference ? ArrayJudge::Trust::given
                                                                : ArrayJudge::Trust::assumed);
}

}  // namespace

void adopt_results(Testbed& testbed, const Testbed::Run& run) {
  testbed.array_judge()->expect(results_of(testbed, run));
}

void consult(Testbed& testbed, Prober& prober, const Config& config, double max_launch,
             const std::function<void(double)>& foresee) {
  Workbench& workbench = testbed.workbench();
  const Instance& instance = testbed.instance();
  const db::Setting& setting = workbench.info().setting;
  const std::string key = fmt::format("results\n{}\n{}\n{}\n{}\n{}\n{}\n{}", setting.device.name, setting.platform,
                                      setting.driver, db::to_string(instance.key()), config.variant->source_hash,
                                      to_string(config), testbed.arrays()->file_digests());
  if (const auto cached = workbench.cache().get(key)) return testbed.array_judge()->expect(*cached);

  const BuiltConfig built = workbench.build(config, instance, Workbench::Binaries::cached);
  const Pace pace = prober.probe(instance, built, max_launch);
  if (pace.refusal) throw Rejection(db::Outcome::exceeds_limits, *pace.refusal);
  if (foresee) foresee(pace.seconds);
  const Plan plan(workbench, instance, built, pace.cut);
  const double start = now();
  const std::string results = results_of(testbed, testbed.run_of(plan));
  if (now() - start > kWorthCachingSeconds && results.size() <= kMostCachedBytes) workbench.cache().put(key, results);
  testbed.array_judge()->expect(results);
}

std::optional<Config> consult_any_reference(Testbed& testbed, Prober& prober, double max_launch,
                                            const std::function<void(double)>& foresee) {
  const Instance& instance = testbed.instance();
  const Operation& operation = instance.operation();
  if (!operation.needs_reference_run()) return std::nullopt;
  const DeviceInfo& device = testbed.workbench().info();
  std::optional<std::string> first_fault;
  for (const Config& config : operation.reference ? std::vector{defaults_of(*operation.reference, instance, device)}
                                                  : first_valid_configs(instance, device, kMostStandIns)) {
    try {
      consult(testbed, prober, config, max_launch, foresee);
      return config;
    } catch (const Rejection& rejection) {
      if (!first_fault) first_fault = rejection.what();
    }
  }
  fail("{} cannot serve as the reference: {}", describe_reference(instance, device, untuned_config(instance, device)),
       first_fault.value_or("none is valid"));
}

std::string describe_reference(const Instance& instance, const DeviceInfo& device,
                               const std::optional<Config>& stand_in) {
  const Operation& operation = instance.operation();
  if (!operation.needs_reference_run()) return "the expected data";
  if (!operation.reference) {
    if (!stand_in) return "another config";
    const bool is_default = *stand_in == defaults_of(*stand_in->variant, instance, device);
    return fmt::format("the {} config ({})", is_default ? "default" : "first valid", to_string(*stand_in));
  }
  if (!operation.reference_is_a_config) {
    std::vector<std::string_view> kernels;
    for (const Step& step : operation.reference->steps) kernels.push_back(step.kernel);
    return fmt::format("the kernel{} {}", kernels.size() > 1 ? "s" : "", fmt::join(kernels, ", "));
  }
  return fmt::format("the trusted config ({})", to_string(defaults_of(*operation.reference, instance, device)));
}

}  // namespace clhone
