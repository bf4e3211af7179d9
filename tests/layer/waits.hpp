#pragma once

#include <chrono>
#include <future>

#include "tests/layer/hooks.hpp"

namespace clhone::layer {

struct Launch {
  std::chrono::steady_clock::time_point enqueued;
  /// Not retained, and null unless the application asked for it.
  cl_event event = nullptr;
  bool resets_device = false;
  /// Ready once its `ran` line is written; not valid if there is no log.
  std::future<void> logged;
};

/// Keeps the launch for the call that waits for it.
void await_later(cl_command_queue queue, Launch launch);

/// For a new queue, whose handle may have been another's.
void forget_launches(cl_command_queue queue);

}  // namespace clhone::layer
