// Usage: [CLHONE_DEVICE=...] bench_host_arrays [SIZE...]
// Square products from ordinary host arrays: clhone, against copying to CUDA's first device, cuBLAS, and copying back.
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <cstring>

#include "clhone/host.hpp"
#include "src/spec/catalog.hpp"
#include "src/support/fail.hpp"
#include "tests/bench/exercise.hpp"
#include "tests/bench/turns.hpp"

namespace clhone::bench {
namespace {

template <typename Status>
void require_zero(Status status, const char* call) {
  if (status != Status{}) fail("{} failed with {}", call, static_cast<int>(status));
}

/// A call whose output is a host array.
class HostArrayRunner final : public Runner {
 public:
  HostArrayRunner(const Task& task, std::function<void(std::byte*)> call)
      : output_(task.output_bytes), call_(std::move(call)) {}

  void run(int calls) override {
    for (int i = 0; i < calls; ++i) call_(output_.data());
  }
  void spoil_output() override { std::memset(output_.data(), kSpoiledByte, output_.size()); }
  void read_output(std::size_t first_byte, std::span<std::byte> target) override {
    std::memcpy(target.data(), &output_[first_byte], target.size());
  }

 private:
  std::vector<std::byte> output_;
  std::function<void(std::byte*)> call_;
};

bool race_from_host(HostRuntime& host, cublasHandle_t cublas, int size) {
  Catalog catalog;
  const Exercise exercise(parse_problem(fmt::format("gemm:{0}x{0}x{0}", size), catalog));
  const Task& task = exercise.task();
  const std::byte* a = task.inputs[0].data();
  const std::byte* b = task.inputs[1].data();
  const std::size_t bytes = task.output_bytes;
  void* memory = nullptr;
  require_zero(cudaMalloc(&memory, 3 * bytes), "cudaMalloc");
  const std::unique_ptr<void, decltype(&cudaFree)> owner(memory, cudaFree);
  const auto on_device = [&](std::size_t matrix) {
    return static_cast<float*>(memory) + matrix * bytes / sizeof(float);
  };

  HostArrayRunner ours(task, [&](std::byte* c) { host.gemm(std::get<Gemm>(task.routine), a, b, c); });
  HostArrayRunner theirs(task, [&](std::byte* c) {
    require_zero(cudaMemcpy(on_device(0), a, bytes, cudaMemcpyHostToDevice), "cudaMemcpy");
    require_zero(cudaMemcpy(on_device(1), b, bytes, cudaMemcpyHostToDevice), "cudaMemcpy");
    require_zero(cublasSgemm(cublas, CUBLAS_OP_N, CUBLAS_OP_N, size, size, size, &kAlpha, on_device(1), size,
                             on_device(0), size, &kBeta, on_device(2), size),
                 "cublasSgemm");
    require_zero(cudaMemcpy(c, on_device(2), bytes, cudaMemcpyDeviceToHost), "cudaMemcpy");
  });
  const auto timer = [](Runner& runner) { return [&runner] { return seconds_of_repeat([&] { runner.run(1); }); }; };
  const std::vector<double> times = medians_in_turn({timer(ours), timer(theirs)}, size > 4096 ? 1.2 : 0.3);

  bool right = true;
  for (Runner* runner : {&ours, &theirs}) {
    runner->spoil_output();
    runner->run(1);
    right = right && exercise.error_of(*runner) <= exercise.tolerance();
  }
  fmt::print("{:>6} {:>12.1f} {:>12.1f} {:>6.2f}{}\n", size, times[0] * 1e6, times[1] * 1e6, times[1] / times[0],
             right ? "" : " WRONG");
  std::fflush(stdout);
  return right;
}

bool race_sizes(const std::vector<int>& sizes) {
  HostRuntime host;
  cublasHandle_t cublas = nullptr;
  require_zero(cublasCreate(&cublas), "cublasCreate");
  const std::unique_ptr<cublasContext, decltype(&cublasDestroy)> owner(cublas, cublasDestroy);
  fmt::print("{}\n{:>6} {:>12} {:>12} {:>6}\n", host.device_name(), "size", "clhone, us", "cuBLAS, us", "ratio");
  return std::ranges::count_if(sizes, [&](int size) { return !race_from_host(host, cublas, size); }) == 0;
}

}  // namespace
}  // namespace clhone::bench

int main(int count, char** words) try {
  std::vector<int> sizes{16, 256, 1024, 2048, 4096, 8192};
  if (count > 1) sizes.clear();
  for (int i = 1; i < count; ++i) sizes.push_back(std::stoi(words[i]));
  return clhone::bench::race_sizes(sizes) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_host_arrays: %s\n", error.what());
  return 1;
}
