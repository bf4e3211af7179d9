// Usage: bench_database [SCALE]
// At scale 1 it looks among 100,000 winners and merges a million trials, in the folder for temporary files.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <random>
#include <sstream>

#include "db/encoding.hpp"
#include "db/upkeep.hpp"

namespace {

using namespace clhone::db;
using namespace std::chrono_literals;
namespace fs = std::filesystem;

template <class Work>
double seconds_for(Work&& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

template <class Work>
std::vector<double> sorted_times(int repeats, Work&& work) {
  std::vector<double> times(static_cast<std::size_t>(repeats));
  for (double& time : times) time = seconds_for(work);
  std::ranges::sort(times);
  return times;
}

double quantile(const std::vector<double>& sorted, double fraction) {
  return sorted[static_cast<std::size_t>(fraction * static_cast<double>(sorted.size()))];
}

std::string peak_memory() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (int kibibytes = 0; word == "VmHWM:" && status >> kibibytes)
      return fmt::format("{:.0f} MB", kibibytes * 1024e-6);
  }
  return "unknown";
}

/// Random GEMM trials, with sizes spread evenly over their logarithms.
class Workload {
 public:
  Workload(int devices, int types) : devices_(devices), types_(types) {}

  Trial next_problem() {
    Trial trial;
    trial.setting = {{"gpu", "Vendor", fmt::format("Card {}", below(devices_)), "arch", 132}, "Platform", "550.54.15"};
    trial.problem = {"gemm",
                     fmt::format("type=t{},transa=n,transb=n", below(types_)),
                     {{"m", size(14)}, {"n", size(14)}, {"k", size(14)}, {"batch", below(2) == 0 ? 1 : size(10)}}};
    trial.config = {"tiled", "0123456789abcdef", ""};
    return trial;
  }

  const Trial& next_config(Trial& trial) {
    trial.config.parameters = fmt::format("STAGES={} TILE_K={} TILE_M={} TILE_N={} VECTOR_WIDTH={} WORK_M={} WORK_N={}",
                                          size(2), size(6), size(8), size(8), size(3), size(4), size(4));
    trial.seconds = std::uniform_real_distribution(1e-5, 1e-2)(random_);
    trial.measured_at = ++clock_;
    return trial;
  }

  void fill(const fs::path& file, int problems, int trials_each) {
    Database database = Database::write(file);
    std::vector<Trial> batch;
    for (int problem = 1; problem <= problems; ++problem) {
      Trial trial = next_problem();
      for (int i = 0; i < trials_each; ++i) batch.push_back(next_config(trial));
      if (batch.size() < 50'000 && problem < problems) continue;
      database.add(batch);
      batch.clear();
    }
  }

 private:
  int below(int limit) { return std::uniform_int_distribution(0, limit - 1)(random_); }
  std::int64_t size(double bits) { return std::llround(std::exp2(std::uniform_real_distribution(0.0, bits)(random_))); }

  int devices_;
  int types_;
  std::mt19937_64 random_{1};
  std::int64_t clock_ = 1'700'000'000'000'000;
};

void bench_merge(const fs::path& folder, int scale, int trials_each) {
  const std::vector<fs::path> inputs{folder / "0.db", folder / "1.db", folder / "2.db", folder / "3.db"};
  Workload workload(4, 4);
  for (const fs::path& input : inputs) workload.fill(input, 250'000 / trials_each * scale, trials_each);
  MergeCounts counts;
  const std::clock_t start = std::clock();
  const double seconds = seconds_for([&] { counts = merge(folder / "merged.db", inputs); });
  const double processor_seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  fmt::print("merge of {} trials, {} a problem: {:.1f} s ({:.1f} s of processor), peak memory {}, file {} MB\n",
             counts.added, trials_each, seconds, processor_seconds, peak_memory(),
             fs::file_size(folder / "merged.db") / 1'000'000);
}

void bench_lookup(const fs::path& folder, int scale, int devices, int types) {
  const fs::path file = folder / "winners.db";
  Workload workload(devices, types);
  workload.fill(file, 100'000 * scale, 1);
  const auto look_up = [&](Database& database) {
    const Trial wanted = workload.next_problem();
    (void)database.nearest_winners(wanted.setting.device, wanted.problem, 6, 4);
  };
  const auto first = sorted_times(100, [&] {
    Database database = Database::read(file, 1s);
    look_up(database);
  });
  Database database = Database::read(file, 1s);
  fmt::print("{} winners, {} devices x {} traits:\n", 100'000 * scale, devices, types);
  fmt::print("  open and first lookup: median {:.2f} ms, worst {:.2f} ms\n", quantile(first, 0.5) * 1e3,
             first.back() * 1e3);
  for (const char* which : {"first", "next"}) {
    const auto times = sorted_times(5'000, [&] { look_up(database); });
    fmt::print("  {} 5000 lookups of random shapes: median {:.0f} us, 99th percentile {:.0f} us\n", which,
               quantile(times, 0.5) * 1e6, quantile(times, 0.99) * 1e6);
  }
}

void bench_small_jobs(const fs::path& folder) {
  Workload workload(2, 4);
  workload.fill(folder / "small.db", 300, 1);
  Database database = Database::write(folder / "small.db");
  std::ostringstream text;
  export_text(database, text);
  const auto loads = sorted_times(50, [&] { Database::from_text(text.view()); });
  fmt::print("loading 300 winners from text: median {:.2f} ms\n", quantile(loads, 0.5) * 1e3);

  Trial trial = workload.next_problem();
  std::vector<Trial> earlier(10'000);
  for (Trial& each : earlier) each = workload.next_config(trial);
  database.add(earlier);
  const auto stores = sorted_times(100, [&] {
    workload.next_config(trial);
    database.begin_attempt(trial.setting, trial.problem, trial.config);
    database.add({&trial, 1});
  });
  fmt::print("an attempt and a trial, after 10000 of the problem: median {:.1f} ms\n", quantile(stores, 0.5) * 1e3);
}

template <class Bench>
void in_new_folder(Bench&& bench) {
  struct Folder {
    fs::path path = fs::temp_directory_path() / fmt::format("clhone-bench-{}", std::random_device{}());
    ~Folder() {
      std::error_code ignored;
      fs::remove_all(path, ignored);
    }
  } folder;
  bench(folder.path);
  std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) try {
  const int scale = argc > 1 ? parse_number<int>(argv[1]).value_or(0) : 1;
  if (argc > 2 || scale < 1 || scale > 1000) throw std::invalid_argument("usage: bench_database [SCALE, 1 to 1000]");
  // First, so that the peak memory is the merge's.
  in_new_folder([&](const fs::path& folder) { bench_merge(folder, scale, 100); });
  in_new_folder([&](const fs::path& folder) { bench_merge(folder, scale, 10); });
  in_new_folder([&](const fs::path& folder) { bench_lookup(folder, scale, 1, 1); });
  in_new_folder([&](const fs::path& folder) { bench_lookup(folder, scale, 4, 8); });
  in_new_folder(bench_small_jobs);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
