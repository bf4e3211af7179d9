#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tuner/init/tokens.hpp"

namespace clhone::init {

/// A name that the source leaves for `-D` to set.
struct OpenMacro {
  std::string name;
  std::optional<std::int64_t> fallback;  ///< From a `#define` under `#ifndef`.
  bool is_switch = false;                ///< Only conditions use it.
};

/// What the names in a source are, as far as its text tells.
struct Macros {
  std::vector<OpenMacro> open;
  std::vector<std::string> open_types;                      ///< Undefined, and used as types.
  std::vector<std::pair<std::string, std::int64_t>> fixed;  ///< Whole numbers that `-D` cannot change.
  std::map<std::string, Tokens> meanings;                   ///< Of typedefs, and of macros that take no arguments.
};

Macros find_macros(const TokenizedSource& source);

/// "float", "uint4".
bool is_number_type(std::string_view token);

}  // namespace clhone::init
