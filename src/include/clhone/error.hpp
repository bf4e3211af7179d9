#pragma once

#include <stdexcept>

#include "clhone/export.h"

namespace clhone {

/// What every clhone function throws. The message says what was wrong, where, and what to do.
class CLHONE_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace clhone
