#include "src/support/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "src/support/fail.hpp"
#include "src/support/os.hpp"
#include "src/support/text.hpp"

namespace clhone::log {
namespace {

std::optional<spdlog::level::level_enum> level_named(std::string_view text) {
  const std::string name = lower_case(trimmed(text));
  const auto level = spdlog::level::from_str(name);
  if (level == spdlog::level::off && name != "off") return std::nullopt;
  return level;
}

// Kept out of spdlog's registry, which belongs to the application.
spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("clhone", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("clhone: %l: %v");
    made.set_level(level_named(os::environment("CLHONE_LOG").value_or("")).value_or(spdlog::level::warn));
    return made;
  }();
  return instance;
}

}  // namespace

void set_level(std::string_view name) {
  const auto level = level_named(name);
  if (!level) fail("'{}' is not a log level; use debug, info, warning, error or off", name);
  logger().set_level(*level);
}

void debug(std::string_view message) { logger().debug(message); }
void info(std::string_view message) { logger().info(message); }
void warning(std::string_view message) { logger().warn(message); }

}  // namespace clhone::log
