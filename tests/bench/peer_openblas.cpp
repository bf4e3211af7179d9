#include <cblas.h>

#include <algorithm>

#include "tests/bench/peer.hpp"

namespace clhone::bench {
namespace {

CBLAS_TRANSPOSE to_cblas(Transpose transpose) { return transpose == Transpose::no ? CblasNoTrans : CblasTrans; }

/// A copy that starts on a cache line, as an OpenCL buffer does.
class AlignedBytes {
 public:
  explicit AlignedBytes(std::size_t size) : lines_(size / sizeof(Line) + 1), size_(size) {}

  std::span<std::byte> bytes() { return {as<std::byte>(), size_}; }

  template <typename Element>
  Element* as() {
    return reinterpret_cast<Element*>(lines_.data());
  }

 private:
  struct alignas(64) Line {
    std::byte bytes[64];
  };

  std::vector<Line> lines_;
  std::size_t size_;
};

class OpenBlasRunner final : public Runner {
 public:
  OpenBlasRunner(const Task& task, int threads)
      : routine_(task.routine), output_(task.output_bytes), threads_(threads) {
    for (const std::vector<std::byte>& input : task.inputs) {
      std::ranges::copy(input, inputs_.emplace_back(input.size()).bytes().begin());
    }
  }

  void run(int calls) override {
    for (int i = 0; i < calls; ++i) std::visit([this](const auto& routine) { call(routine); }, routine_);
  }

  void spoil_output() override { std::ranges::fill(output_.bytes(), std::byte{kSpoiledByte}); }

  void read_output(std::size_t first_byte, std::span<std::byte> target) override {
    std::ranges::copy(output_.bytes().subspan(first_byte, target.size()), target.begin());
  }

 private:
  /// OpenBLAS has no batches: threads share a loop, unless it is too short to keep them busy.
  template <typename Body>
  void for_each_of_batch(std::int64_t batch, const Body& body) const {
    const bool share_loop = batch >= threads_;
    openblas_set_num_threads(share_loop ? 1 : threads_);
#pragma omp parallel for num_threads(threads_) schedule(static) if (share_loop)
    for (std::int64_t index = 0; index < batch; ++index) body(index);
  }

  void call(const Gemm& gemm) {
    for_each_of_batch(gemm.batch, [&](std::int64_t index) {
      cblas_sgemm(gemm.layout == Layout::row_major ? CblasRowMajor : CblasColMajor, to_cblas(gemm.transpose_a),
                  to_cblas(gemm.transpose_b), static_cast<int>(gemm.m), static_cast<int>(gemm.n),
                  static_cast<int>(gemm.k), gemm.alpha, inputs_[0].as<float>() + index * stride(gemm.a),
                  leading(gemm.a), inputs_[1].as<float>() + index * stride(gemm.b), leading(gemm.b), gemm.beta,
                  output_.as<float>() + index * stride(gemm.c), leading(gemm.c));
    });
  }

  Routine routine_;
  std::vector<AlignedBytes> inputs_;
  AlignedBytes output_;
  int threads_;
};

class OpenBlas final : public Peer {
 public:
  [[nodiscard]] std::string version() const override {
    const std::string config = openblas_get_config();  // "OpenBLAS 0.3.21 DYNAMIC_ARCH ..."
    const std::size_t start = config.find(' ') + 1;
    return config.substr(start, config.find(' ', start) - start) + ", " + openblas_get_corename() + " kernels, " +
           std::to_string(threads_) + " threads";
  }

  std::unique_ptr<Runner> load(const Task& task) override { return std::make_unique<OpenBlasRunner>(task, threads_); }

 private:
  int threads_ = openblas_get_num_threads();
};

}  // namespace
}  // namespace clhone::bench

clhone::bench::Peer* clhone_make_peer(cl_command_queue /*queue*/) { return new clhone::bench::OpenBlas; }
