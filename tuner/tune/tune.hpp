#pragma once

#include <cstddef>
#include <vector>

#include "src/device/device_info.hpp"
#include "tuner/tune/tuning.hpp"

namespace clhone {

/// Throws Error where a problem does not fit the device, or has no valid config there.
void require_tunable(const Problem& problem, const DeviceInfo& device);

/// Tunes the problems in turn on one device, until they are done or Ctrl-C is pressed. Time that one leaves unused
/// goes to the rest. There is a result for each, in order, even where the budget did not reach it.
std::vector<TuneResult> tune(const DeviceInfo& device, std::size_t device_index,
                             const std::vector<Assignment>& assignments, const TuneOptions& options,
                             TuneObserver& observer);

}  // namespace clhone
