#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace clhone {

/// "; did you mean 'x'?" for the name closest to a mistyped one, or nothing where none is close. Up to a
/// third of the letters may differ, and no more than `most_slips`.
std::string did_you_mean(std::string_view mistyped, std::span<const std::string> names,
                         std::size_t most_slips = SIZE_MAX);

}  // namespace clhone
