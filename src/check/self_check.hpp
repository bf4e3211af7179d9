#pragma once

#include <optional>
#include <string>

#include "src/launch/workbench.hpp"

namespace clhone {

/// Why a config is checked. One that is only `lent` by other sizes passes where the check is slow or cannot run.
enum class Doubt { unproven, lent };

/// Builds a config that was not measured in this setting, and checks it on a small problem that is ragged and
/// aligned as this one is. The verdict is kept in the user's cache, and so is a mark for the duration, so that a
/// config which has taken two processes down is not tried by the next. Returns why the config must not be used, if so.
std::optional<std::string> self_check(Workbench& workbench, const Instance& instance, const Config& config,
                                      double max_launch, Doubt doubt);

}  // namespace clhone
