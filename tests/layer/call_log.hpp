#pragma once

#include <string>

#include "tests/layer/settings.hpp"

namespace clhone::layer {

/// The log that LAYER_LOG named when this was made, so that a driver's thread can write without reading the
/// environment.
class CallLog {
 public:
  [[nodiscard]] bool is_on() const { return !path_.empty(); }

  /// Lines from several threads and processes never mix.
  void write(const std::string& what) const;

 private:
  std::string path_ = setting("LAYER_LOG");
};

}  // namespace clhone::layer
