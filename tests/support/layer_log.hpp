#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace clhone::test {

/// One line of the layer's log, whose words tests/layer/layer.cpp lists.
struct LayerCall {
  std::int64_t process = 0;
  std::int64_t microseconds = 0;
  std::string what;     ///< "build", "launch", "flush"...
  std::string details;  ///< The rest of the line.

  /// The number after `name=` in the details, such as "buffers" of a "live" line. Throws where there is none.
  [[nodiscard]] std::int64_t number(const std::string& name) const;
};

/// The lines so far, in order; with `what`, only those of that kind.
std::vector<LayerCall> read_layer_log(const std::filesystem::path& file, std::string_view what = {});

}  // namespace clhone::test
