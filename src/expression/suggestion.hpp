#pragma once

#include <span>
#include <string>
#include <string_view>

namespace clhone {

/// "; did you mean 'x'?" for the name closest to a mistyped one, or nothing where none is close.
std::string did_you_mean(std::string_view mistyped, std::span<const std::string> names);

}  // namespace clhone
