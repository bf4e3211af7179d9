#pragma once

#include <stdexcept>
#include <string>

namespace clhone::db {

/// The message names the file and what is wrong with it.
class Error : public std::runtime_error {
 public:
  enum class Kind { missing, busy, unusable };

  Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  [[nodiscard]] Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

}  // namespace clhone::db
