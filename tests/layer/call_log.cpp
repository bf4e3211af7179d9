#include "tests/layer/call_log.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <chrono>

namespace clhone::layer {

void CallLog::write(const std::string& what) const {
  if (!is_on()) return;
  const auto now = std::chrono::steady_clock::now().time_since_epoch() / std::chrono::microseconds(1);
  std::string line = std::to_string(getpid()) + ' ' + std::to_string(now) + ' ' + what;
  std::replace(line.begin(), line.end(), '\n', ' ');
  line += '\n';
  const int file = open(path_.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0 || ::write(file, line.data(), line.size()) < 0) std::perror("test layer: LAYER_LOG");
  if (file >= 0) close(file);
}

}  // namespace clhone::layer
