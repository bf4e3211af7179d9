#include "tuner/export/header.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "src/support/text.hpp"

namespace clhone::exports {
namespace {

/// In ASCII, and with no trigraph.
std::string c_string(std::string_view text) {
  std::string literal;
  for (const char letter : text) {
    const bool is_plain = letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\' && letter != '?';
    literal += is_plain ? std::string(1, letter) : fmt::format("\\{:03o}", static_cast<unsigned char>(letter));
  }
  return '"' + literal + '"';
}

}  // namespace

std::string header_of(const Choice& choice, std::string_view operation, std::string_view problem,
                      std::string_view device) {
  // A user's operation is named after its file.
  std::string prefix(operation.substr(0, operation.rfind('.')));
  if (!is_identifier(prefix.substr(0, 1))) prefix.insert(0, "KERNEL_");
  std::ranges::transform(prefix, prefix.begin(), [](char letter) {
    if (!is_identifier(std::string{'_', letter})) return '_';
    return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
  });
  std::string text =
      fmt::format("/* Written by clhone query. */\n#ifndef {0}_TUNED_H\n#define {0}_TUNED_H\n\n", prefix);
  const auto define = [&](std::string_view name, std::string_view value) {
    text += fmt::format("#define {}_{} {}\n", prefix, name, value);
  };
  define("PROBLEM", c_string(problem));
  define("DEVICE", c_string(device));
  define("VARIANT", c_string(choice.variant));
  define("BUILD_OPTIONS", c_string(choice.build_options));
  for (const auto& [name, value] : choice.parameters) define("PARAMETER_" + name, value);
  define("STEPS", fmt::to_string(choice.steps.size()));
  for (std::size_t i = 0; i < choice.steps.size(); ++i) {
    const Choice::Step& step = choice.steps[i];
    const std::string number = i == 0 ? "" : fmt::format("_{}", i + 1);
    text += '\n';
    define("KERNEL" + number, c_string(step.kernel));
    define("DIMENSIONS" + number, fmt::to_string(step.global_size.size()));
    define("GLOBAL_SIZE" + number, fmt::format("{{{}}}", fmt::join(step.global_size, ", ")));
    define("LOCAL_SIZE" + number, fmt::format("{{{}}}", fmt::join(step.local_size, ", ")));
  }
  return text + "\n#endif\n";
}

}  // namespace clhone::exports
