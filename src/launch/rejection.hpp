#pragma once

#include <string>

#include "clhone/error.hpp"
#include "db/records.hpp"

namespace clhone {

/// A config's own fault: it does not build, does not fit the device, or computes the wrong thing.
class Rejection : public Error {
 public:
  Rejection(db::Outcome outcome, const std::string& message) : Error(message), outcome_(outcome) {}
  [[nodiscard]] db::Outcome outcome() const { return outcome_; }

 private:
  db::Outcome outcome_;
};

}  // namespace clhone
