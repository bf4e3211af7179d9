#include "tuner/measure/host_break_even.hpp"

#include <fmt/format.h>

#include "src/runtime/blas.hpp"
#include "src/support/log.hpp"
#include "src/support/text.hpp"
#include "tuner/measure/timing.hpp"

namespace clhone {
namespace {

// A win must outlast noise, and shapes that suit the host better than the measured one.
constexpr double kClearWin = 1.25;
// Larger calls than one that takes this long would tell nothing new.
constexpr double kLongestContest = 0.06;
constexpr Effort kContestEffort{0.003, 0.003, 0.02, 5};

Gemv gemv_like(const Gemm& call) { return {.type = call.type, .m = call.m, .n = call.k, .beta = call.beta}; }
Load load_of(const Gemm& call) { return call.n == 1 ? Load(gemv_like(call)) : Load(call); }

/// Of calls in growing order.
struct Series {
  std::optional<Gemm> first_of_wins;  ///< The device won this one and all after it.
  std::size_t wins = 0;
  Gemm last;
};

std::optional<Series> run_series(std::initializer_list<std::int64_t> sizes,
                                 const std::function<Gemm(std::int64_t)>& call_of_size, const TimeContest& time) {
  Series series;
  for (const std::int64_t size : sizes) {
    series.last = call_of_size(size);
    const std::optional<Contest> contest = time(series.last);
    if (!contest) return std::nullopt;
    series.wins = contest->device * kClearWin <= contest->host ? series.wins + 1 : 0;
    if (series.wins <= 1) series.first_of_wins = series.wins == 1 ? std::optional(series.last) : std::nullopt;
    if (std::max(contest->host, contest->device) > kLongestContest && series.wins != 1) break;
  }
  // One win at the end may be luck.
  if (series.wins < 2) series.first_of_wins.reset();
  return series;
}

std::optional<Series> run_sizes(Load::Kind kind, Type type, const TimeContest& time) {
  if (kind == Load::small_batch) {
    const auto batch = [&](std::int64_t count) {
      return Gemm{.type = type, .m = 16, .n = 16, .k = 16, .batch = count};
    };
    return run_series({64, 256, 1024, 4096, 16384}, batch, time);
  }
  // With a beta, which costs the device most.
  const auto square = [&](std::int64_t side) {
    return Gemm{.type = type, .m = side, .n = kind == Load::product ? side : 1, .k = side, .beta = 1};
  };
  if (kind == Load::matrix_vector) return run_series({256, 512, 1024, 2048, 4096}, square, time);
  return run_series({64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048, 3072}, square, time);
}

}  // namespace

std::optional<BreakEven::Threshold> find_threshold(Load::Kind kind, Type type, const TimeContest& time) {
  const std::optional<Series> sizes = run_sizes(kind, type, time);
  if (!sizes) return std::nullopt;
  if (!sizes->first_of_wins) return BreakEven::Threshold{};
  const Load least = load_of(*sizes->first_of_wins);
  if (kind != Load::product) return BreakEven::Threshold{least.work, least.work / least.elements};

  // A BLAS is at its best on a large output, so it is there that transfers must be earned back.
  const std::int64_t side = sizes->last.m;
  const auto thin = [&](std::int64_t k) { return Gemm{.type = type, .m = side, .n = side, .k = std::min(k, side)}; };
  const std::optional<Series> depths = run_series({16, 32, 64, 128, 192, 256, 384, 512, 1024}, thin, time);
  if (!depths) return std::nullopt;
  const Load thinnest(depths->first_of_wins.value_or(sizes->last));
  return BreakEven::Threshold{least.work, thinnest.work / thinnest.elements};
}

ContestTimer::ContestTimer(HostRuntime& runtime, std::function<bool()> must_stop)
    : runtime_(runtime), must_stop_(std::move(must_stop)) {}

std::optional<Contest> ContestTimer::operator()(const Gemm& call) {
  if (must_stop_()) return std::nullopt;
  const Problem problem = call_of(call, catalog_.find("gemm")).problem;
  const Instance instance(problem);
  HostBlas::Matrices matrices{};
  for (std::size_t i = 0; i < matrices.size(); ++i) {
    const View& view = instance.views()[i];
    // Repeated, this byte is a small but normal number of every type.
    arrays_[i].assign(static_cast<std::size_t>(view.span * view.type->bytes), std::byte{0x3c});
    matrices[i] = arrays_[i].data();
  }
  const auto seconds_of = [](const auto& once) {
    once();
    return median_time(
        [&](int count) {
          while (count-- > 0) once();
        },
        kContestEffort);
  };
  const HostBlas::Product product = blas_.product_for(instance);
  Contest contest{};
  contest.device = seconds_of([&] {
    const auto [a, b, c] = matrices;
    call.n == 1 ? runtime_.gemv(gemv_like(call), a, b, c) : runtime_.gemm(call, a, b, c);
  });
  contest.host = seconds_of([&] {
    for (std::int64_t index = 0; index < call.batch; ++index) product(matrices, index);
  });
  log::info(fmt::format("{}: {} on the host, {} on the device", to_string(problem), format_duration(contest.host),
                        format_duration(contest.device)));
  return contest;
}

}  // namespace clhone
