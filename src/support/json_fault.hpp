#pragma once

#include <algorithm>
#include <exception>
#include <string_view>

namespace clhone {

/// The JSON library's complaint without its error code, and without the text that it last read, which can be megabytes
/// of anything.
inline std::string_view json_fault(const std::exception& error) {
  std::string_view message = error.what();
  message.remove_prefix(message.find(' ') + 1);
  return message.substr(0, std::min<std::size_t>(message.find("; last read"), 200));
}

}  // namespace clhone
