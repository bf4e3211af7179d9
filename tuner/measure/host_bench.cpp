#include "tuner/measure/host_bench.hpp"

#include <algorithm>
#include <barrier>
#include <thread>
#include <vector>

#include "src/launch/rejection.hpp"
#include "src/support/numbers.hpp"

namespace clhone {
namespace {

/// A testbed's matrices in ordinary host memory.
class HostArrays {
 public:
  HostArrays(const Testbed& testbed, std::int64_t copies) : testbed_(testbed) {
    constexpr std::int64_t cache_line = 64;
    for (const View& view : testbed.instance().views()) {
      const auto pitch = static_cast<std::size_t>(round_up(view.span * view.type->bytes, cache_line));
      const auto count = static_cast<std::size_t>(view.output ? 1 : copies);
      std::byte* first = arrays_.emplace_back(Array{pitch, count, std::vector<std::byte>(pitch * count)}).bytes.data();
      download(view, first);
      for (std::size_t copy = 1; copy < count; ++copy) std::copy_n(first, pitch, first + copy * pitch);
    }
  }

  HostBlas::Matrices next() {
    HostBlas::Matrices matrices{};
    std::ranges::transform(arrays_, matrices.begin(),
                           [&](Array& array) { return &array.bytes[turn_ % array.copies * array.pitch]; });
    ++turn_;
    return matrices;
  }

  /// Does not wait.
  void upload(const View& view, const std::byte* source) const {
    const Region region = region_of(view);
    testbed_.queue().enqueueWriteBuffer(region.memory, CL_FALSE, region.offset, region.size, source);
  }

  void download(const View& view, std::byte* target) const {
    const Region region = region_of(view);
    testbed_.queue().enqueueReadBuffer(region.memory, CL_TRUE, region.offset, region.size, target);
  }

 private:
  struct Array {
    std::size_t pitch;
    std::size_t copies;
    std::vector<std::byte> bytes;
  };
  struct Region {
    cl::Buffer memory;
    std::size_t offset;
    std::size_t size;
  };

  [[nodiscard]] Region region_of(const View& view) const {
    const Operands::Buffer& buffer = testbed_.operands().buffers.at(view.operand);
    return {cl::Buffer(buffer.memory, true), static_cast<std::size_t>(buffer.offset * view.type->bytes),
            static_cast<std::size_t>(view.span * view.type->bytes)};
  }

  const Testbed& testbed_;
  std::vector<Array> arrays_;
  std::size_t turn_ = 0;
};

/// A loop over a batch, shared among threads that outlast the calls. The caller is one of them.
class BatchLoop {
 public:
  BatchLoop(HostBlas::Product product, std::int64_t batch, int threads)
      : product_(std::move(product)), batch_(batch), threads_(threads), gate_(threads) {
    for (int member = 1; member < threads; ++member) {
      helpers_.emplace_back([this, member] {
        for (gate_.arrive_and_wait(); matrices_ != nullptr; gate_.arrive_and_wait()) do_share(member);
      });
    }
  }
  BatchLoop(const BatchLoop&) = delete;
  BatchLoop& operator=(const BatchLoop&) = delete;
  ~BatchLoop() {
    matrices_ = nullptr;
    meet();
    for (std::thread& helper : helpers_) helper.join();
  }

  void run(const HostBlas::Matrices& matrices) {
    matrices_ = &matrices;
    meet();
    do_share(0);
  }

 private:
  void meet() {
    if (threads_ > 1) gate_.arrive_and_wait();
  }

  void do_share(int member) {
    const std::int64_t end = batch_ * (member + 1) / threads_;
    for (std::int64_t index = batch_ * member / threads_; index < end; ++index) product_(*matrices_, index);
    meet();
  }

  HostBlas::Product product_;
  std::int64_t batch_;
  int threads_;
  std::barrier<> gate_;
  const HostBlas::Matrices* matrices_ = nullptr;
  std::vector<std::thread> helpers_;
};

}  // namespace

HostTimes bench_host(const HostBlas& blas, Testbed& testbed, const Testbed::Run& on_device, std::int64_t copies,
                     const Effort& effort) {
  const Instance& instance = testbed.instance();
  const std::vector<View>& views = instance.views();
  HostArrays arrays(testbed, copies);
  HostTimes times;
  times.seconds_with_transfers = median_time(
      [&](int count) {
        for (int call = 0; call < count; ++call) {
          const auto [a, b, c] = arrays.next();
          arrays.upload(views[0], a);
          arrays.upload(views[1], b);
          on_device(testbed.operands());
          arrays.download(views[2], c);
        }
      },
      effort);

  const std::int64_t batch = instance.output().axes.back().extent;
  const auto time_loop = [&](int threads) {
    blas.use_threads(threads == 1 ? blas.threads() : 1);
    BatchLoop loop(blas.product_for(instance), batch, threads);
    try {
      testbed.check_plain([&](const Operands&) {
        const HostBlas::Matrices matrices = arrays.next();
        arrays.download(views[2], matrices[2]);
        loop.run(matrices);
        arrays.upload(views[2], matrices[2]);
      });
    } catch (const Rejection& rejection) {
      times.fault = rejection.what();
    }
    return median_time(
        [&](int count) {
          for (int call = 0; call < count; ++call) loop.run(arrays.next());
        },
        effort);
  };
  times.seconds = time_loop(1);
  const auto threads = static_cast<int>(std::min<std::int64_t>(blas.threads(), batch));
  if (threads > 1) times.seconds = std::min(times.seconds, time_loop(threads));
  return times;
}

}  // namespace clhone
