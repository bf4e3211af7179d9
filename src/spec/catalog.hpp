#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "src/spec/operation.hpp"

namespace clhone {

/// Reads each operation once, and owns it for the problems that point to it. Safe from several threads.
class Catalog {
 public:
  /// A built-in operation by name, or one by the path of its .toml file. Throws Error.
  const Operation& find(std::string_view label);

  static std::vector<std::string> built_in_names();

 private:
  std::recursive_mutex mutex_;
  std::map<std::string, Operation> operations_;
};

}  // namespace clhone
