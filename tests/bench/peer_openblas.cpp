#include <cblas.h>
#include <sched.h>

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

cpu_set_t allowed_cores() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  return cores;
}

void run_on(const cpu_set_t& cores) { sched_setaffinity(0, sizeof cores, &cores); }

/// One allowed core for each thread. Two spinning threads that shared a core would wait for each other's time slices.
std::vector<cpu_set_t> seats_for(std::size_t threads) {
  const cpu_set_t allowed = allowed_cores();
  std::vector<cpu_set_t> seats;
  for (int core = 0; core < CPU_SETSIZE && seats.size() < threads; ++core) {
    if (CPU_ISSET(core, &allowed) == 0) continue;
    cpu_set_t& seat = seats.emplace_back();
    CPU_SET(core, &seat);
  }
  return seats;
}

class OpenBlasRunner final : public Runner {
 public:
  OpenBlasRunner(const Task& task, int threads, const cpu_set_t& callers_seat)
      : routine_(task.routine), output_(task.output_bytes), threads_(threads), callers_seat_(callers_seat) {
    for (const std::vector<std::byte>& input : task.inputs) {
      std::ranges::copy(input, inputs_.emplace_back(input.size()).bytes().begin());
    }
  }

  void run(int calls) override {
    const cpu_set_t former = allowed_cores();
    run_on(callers_seat_);
    for (int i = 0; i < calls; ++i) std::visit([this](const auto& routine) { call(routine); }, routine_);
    run_on(former);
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
                  static_cast<int>(gemm.k), kAlpha, inputs_[0].as<float>() + index * stride(gemm.a), leading(gemm.a),
                  inputs_[1].as<float>() + index * stride(gemm.b), leading(gemm.b), kBeta,
                  output_.as<float>() + index * stride(gemm.c), leading(gemm.c));
    });
  }

  void call(const Gemv& gemv) {
    openblas_set_num_threads(threads_);
    cblas_sgemv(gemv.layout == Layout::row_major ? CblasRowMajor : CblasColMajor, to_cblas(gemv.transpose),
                static_cast<int>(gemv.m), static_cast<int>(gemv.n), kAlpha, inputs_[0].as<float>(), leading(gemv.a),
                inputs_[1].as<float>(), 1, kBeta, output_.as<float>(), 1);
  }

  Routine routine_;
  std::vector<AlignedBytes> inputs_;
  AlignedBytes output_;
  int threads_;
  cpu_set_t callers_seat_;
};

class OpenBlas final : public Peer {
 public:
  /// Pins the workers of OpenBLAS and of the batch loop, as PoCL's are. The caller is the first thread of both.
  OpenBlas() {
    const cpu_set_t former = allowed_cores();
    for (int worker = 1; worker < threads_; ++worker)
      openblas_setaffinity(worker - 1, sizeof(cpu_set_t), &seats_[worker]);
#pragma omp parallel for num_threads(threads_) schedule(static)
    for (int thread = 0; thread < threads_; ++thread) run_on(seats_[thread]);
    run_on(former);
  }

  [[nodiscard]] std::string version() const override {
    const std::string config = openblas_get_config();  // "OpenBLAS 0.3.21 DYNAMIC_ARCH ..."
    const std::size_t start = config.find(' ') + 1;
    return config.substr(start, config.find(' ', start) - start) + ", " + openblas_get_corename() + " kernels, " +
           std::to_string(threads_) + " pinned threads";
  }

  std::unique_ptr<Runner> load(const Task& task) override {
    return std::make_unique<OpenBlasRunner>(in_f32(task), threads_, seats_[0]);
  }

 private:
  std::vector<cpu_set_t> seats_ = seats_for(openblas_get_num_threads());
  int threads_ = static_cast<int>(seats_.size());
};

}  // namespace
}  // namespace clhone::bench

clhone::bench::Peer* clhone_make_peer(cl_command_queue /*queue*/) { return new clhone::bench::OpenBlas; }
