#pragma once

#include <string>
#include <vector>

#include "src/spec/config.hpp"

namespace clhone {

/// The values that all the failed configs share and that set them apart from those that passed, such as "TILE=12 or 24,
/// and WORK=4". Empty where there are none.
std::string failure_pattern(const std::vector<Config>& failed, const std::vector<Config>& passed);

}  // namespace clhone
