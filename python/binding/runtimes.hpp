#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "clhone/host.hpp"

namespace clhone::python {

/// The runtimes behind one `clhone.Runtime`, each started at its first use. Safe from several threads.
class Runtimes {
 public:
  /// A runtime keeps its context alive, so only those of the latest few are kept.
  static constexpr std::size_t kKeptContexts = 8;

  explicit Runtimes(HostOptions options) : options_(std::move(options)) {}

  std::shared_ptr<HostRuntime> for_host();
  std::shared_ptr<Runtime> for_queue(cl_command_queue queue);
  /// Later calls start new ones, which read the databases again.
  void forget();

 private:
  struct OnDevice {
    cl_context context;
    cl_device_id device;
    std::shared_ptr<Runtime> runtime;
  };

  const HostOptions options_;
  std::mutex mutex_;
  std::shared_ptr<HostRuntime> host_;
  std::list<OnDevice> on_devices_;  ///< The latest first.
};

}  // namespace clhone::python
