#pragma once

#include "tests/bench/opencl_runner.hpp"

namespace clhone::bench {

/// Calls clhone as an application does.
class ClhoneRunner final : public OpenClRunner {
 public:
  ClhoneRunner(const cl::CommandQueue& queue, const Task& task, Runtime& runtime)
      : OpenClRunner(queue, task), routine_(task.routine), runtime_(runtime) {}

  void enqueue() override {
    std::visit([this](const auto& routine) { call(routine); }, routine_);
  }

 private:
  void call(Gemm gemm) {
    gemm.a.buffer = inputs_[0]();
    gemm.b.buffer = inputs_[1]();
    gemm.c.buffer = output_();
    runtime_.gemm(queue_(), gemm);
  }

  void call(Gemv gemv) {
    gemv.a.buffer = inputs_[0]();
    gemv.x.buffer = inputs_[1]();
    gemv.y.buffer = output_();
    runtime_.gemv(queue_(), gemv);
  }

  Routine routine_;
  Runtime& runtime_;
};

}  // namespace clhone::bench
