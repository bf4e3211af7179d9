#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tuner/workers/host.hpp"

namespace clhone {

/// Another process of this program, spoken to in lines. It is killed when this is destroyed.
class ChildProcess {
 public:
  /// Called on another thread with each line that the child prints, and with nothing once it has ended.
  using Listener = std::function<void(std::optional<std::string>)>;

  ChildProcess(const std::vector<std::string>& arguments, bool shares_stderr, Listener listener);
  ~ChildProcess();

  void send(const std::string& line);
  void set_paused(bool paused);
  [[nodiscard]] bool is_paused() const;
  /// Asks nothing and waits for nothing.
  void kill();
  /// How it ended, once the listener has been told that it has.
  host::Exit exit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace clhone
