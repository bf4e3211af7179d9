#pragma once

#include <string>
#include <string_view>

#include "clhone/clhone.hpp"

namespace clhone::exports {

/// What a program that does not link clhone needs to build and launch a choice, as C macros named after the operation.
std::string header_of(const Choice& choice, std::string_view operation, std::string_view problem,
                      std::string_view device);

}  // namespace clhone::exports
