#pragma once

#include <string>

#include "src/check/testbed.hpp"
#include "src/launch/prober.hpp"

// How a single kernel's testbed learns the results that its spec does not give.
namespace clhone {

/// Runs a plan, and expects its results from now on. Throws Rejection where they cannot serve.
void adopt_results(Testbed& testbed, const Testbed::Run& run);

/// The same for a config: the reference's defaults, or one that stands in for a reference. The results of a slow one
/// are kept in the user's cache. `foresee` is told how long the run should take. Throws Rejection.
void consult(Testbed& testbed, Prober& prober, const Config& config, double max_launch,
             const std::function<void(double)>& foresee = {});

/// Consults the spec's reference, or else the first config that can stand in for one, and returns that config. Does
/// nothing where there is no need. Throws Error.
std::optional<Config> consult_any_reference(Testbed& testbed, Prober& prober, double max_launch,
                                            const std::function<void(double)>& foresee = {});

/// What a single kernel's results are compared with, in words; `stand_in` is for a spec that lacks a reference.
std::string describe_reference(const Instance& instance, const DeviceInfo& device,
                               const std::optional<Config>& stand_in);

}  // namespace clhone
