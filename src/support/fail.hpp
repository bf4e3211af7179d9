#pragma once

#include <fmt/format.h>

#include <utility>

#include "clhone/error.hpp"

namespace clhone {

template <typename... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Error(fmt::format(format, std::forward<Arguments>(arguments)...));
}

}  // namespace clhone
