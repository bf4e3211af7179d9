#include "tests/bench/clhone_runner.hpp"

namespace clhone::bench {
namespace {

class Clhone final : public Peer {
 public:
  explicit Clhone(cl_command_queue queue)
      : queue_(queue, true), runtime_(queue_.getInfo<CL_QUEUE_CONTEXT>()(), queue_.getInfo<CL_QUEUE_DEVICE>()()) {}

  [[nodiscard]] std::string version() const override { return CLHONE_VERSION; }

  std::unique_ptr<Runner> load(const Task& task) override {
    return std::make_unique<ClhoneRunner>(queue_, task, runtime_);
  }

 private:
  cl::CommandQueue queue_;
  Runtime runtime_;
};

}  // namespace
}  // namespace clhone::bench

clhone::bench::Peer* clhone_make_peer(cl_command_queue queue) { return new clhone::bench::Clhone(queue); }
