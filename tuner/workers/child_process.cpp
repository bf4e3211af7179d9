#include "tuner/workers/child_process.hpp"

#ifdef _WIN32
// Boost.Process 1.74 uses these without declaring them.
#include <windows.h>
#ifndef __kernel_entry
#define __kernel_entry
#endif
#endif

#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/env.hpp>
#include <boost/process/environment.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/io.hpp>
#include <boost/process/pipe.hpp>
#include <mutex>
#include <thread>
#include <utility>

namespace clhone {

namespace process = boost::process;

// Copied before any OpenCL call, as some ICD loaders cut OCL_ICD_FILENAMES short in place when they read it.
static const process::environment kStartingEnvironment = boost::this_process::environment();

struct ChildProcess::State {
  process::pipe requests;
  process::ipstream replies;
  process::child child;
  std::thread reader;
  bool paused = false;
};

ChildProcess::ChildProcess(const std::vector<std::string>& arguments, bool shares_stderr, Listener listener) {
  // No other child may start before this one's pipes are kept from being inherited.
  static std::mutex spawning;
  const std::scoped_lock lock(spawning);
  state_ = std::make_unique<State>();
  host::keep_from_children(state_->requests.native_sink());
  host::keep_from_children(state_->replies.pipe().native_source());
  const auto spawn = [&](const auto& errors) {
    return process::child(process::exe = boost::filesystem::path(host::own_executable().native()),
                          process::args = arguments, process::env = kStartingEnvironment,
                          (process::std_in < state_->requests), (process::std_out > state_->replies), errors);
  };
  state_->child = shares_stderr ? spawn(process::std_err > stderr) : spawn(process::std_err > process::null);
  state_->reader = std::thread([&replies = state_->replies, listener = std::move(listener)] {
    for (std::string line; std::getline(replies, line);) listener(line);
    listener(std::nullopt);
  });
}

ChildProcess::~ChildProcess() {
  kill();
  std::error_code ignored;
  state_->child.wait(ignored);
  state_->reader.join();
}

void ChildProcess::send(const std::string& line) {
  const std::string whole = line + '\n';
  try {
    for (std::size_t sent = 0; sent < whole.size();) {
      sent += static_cast<std::size_t>(state_->requests.write(&whole[sent], static_cast<int>(whole.size() - sent)));
    }
  } catch (const process::process_error&) {
    // The child has died, which the listener will hear.
  }
}

void ChildProcess::set_paused(bool paused) {
  if (std::exchange(state_->paused, paused) != paused) host::set_paused(state_->child.native_handle(), paused);
}

bool ChildProcess::is_paused() const { return state_->paused; }

void ChildProcess::kill() {
  // What a dead child has started would stay paused for ever.
  set_paused(false);
  std::error_code ignored;
  if (state_->child.running(ignored)) host::kill_process(state_->child.native_handle());
}

host::Exit ChildProcess::exit() {
  set_paused(false);
  std::error_code ignored;
  state_->child.wait(ignored);
  return host::exit_of(state_->child.native_exit_code());
}

}  // namespace clhone
