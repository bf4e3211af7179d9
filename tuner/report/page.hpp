#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "tuner/report/summary.hpp"

namespace clhone::report {

/// Words a time, with the rate that it means for a problem.
using SpeedFormat = std::function<std::string(const Problem&, double seconds)>;

/// One HTML page that loads nothing and runs nothing. The summaries of a setting come together.
std::string page_of(std::span<const Summary> summaries, std::string_view database_name, const SpeedFormat& speed);

}  // namespace clhone::report
