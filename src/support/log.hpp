#pragma once

#include <string_view>

/// Messages on stderr. The level starts as `CLHONE_LOG` says, or at warnings.
namespace clhone::log {

/// Throws Error for anything but debug, info, warning, error and off.
void set_level(std::string_view name);

void debug(std::string_view message);
void info(std::string_view message);
void warning(std::string_view message);

}  // namespace clhone::log
