#include "tests/support/layer_log.hpp"

#include <fstream>
#include <sstream>
#include <stdexcept>

namespace clhone::test {

std::int64_t LayerCall::number(const std::string& name) const {
  const std::size_t start = (' ' + details).find(' ' + name + '=');
  if (start == std::string::npos) throw std::invalid_argument("no " + name + " in: " + details);
  return std::stoll(details.substr(start + name.size() + 1));
}

std::vector<LayerCall> read_layer_log(const std::filesystem::path& file, std::string_view what) {
  std::vector<LayerCall> calls;
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    std::istringstream words(line);
    LayerCall call;
    words >> call.process >> call.microseconds >> call.what >> std::ws;
    std::getline(words, call.details);
    if (what.empty() || call.what == what) calls.push_back(call);
  }
  return calls;
}

}  // namespace clhone::test
