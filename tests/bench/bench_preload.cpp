// Usage: LD_PRELOAD=libclhone_cblas.so bench_preload [SIZE...]
// An OpenBLAS program that knows nothing of clhone. It times cblas_sgemm as it finds it, in turn with OpenBLAS's own.
// Without LD_PRELOAD the two are one routine, and the ratios show the noise.
#include <cblas.h>
#include <dlfcn.h>

#include <cmath>
#include <cstdio>
#include <random>
#include <string>

#include "tests/bench/turns.hpp"

namespace clhone::bench {
namespace {

/// Whether the two results agree.
bool compare_at(int size, decltype(&cblas_sgemm) direct) {
  const auto count = static_cast<std::size_t>(size) * static_cast<std::size_t>(size);
  std::vector<float> inputs(2 * count);
  std::ranges::generate(inputs, [random = std::minstd_rand(1)]() mutable {
    return std::uniform_real_distribution<float>(-1, 1)(random);
  });
  std::vector<float> c(count);
  const int calls = static_cast<int>(std::clamp(3e7 / std::pow(size, 3), 1.0, 1000.0));
  const auto timer = [&](decltype(&cblas_sgemm) routine) {
    return [&, routine] {
      return seconds_per_call(
          [&] {
            routine(CblasRowMajor, CblasNoTrans, CblasNoTrans, size, size, size, 1, inputs.data(), size, &inputs[count],
                    size, 0, c.data(), size);
          },
          calls);
    };
  };
  const std::vector<double> times = medians_in_turn({timer(direct), timer(cblas_sgemm)}, size <= 256 ? 0.2 : 0.6);

  std::ranges::fill(c, NAN);
  timer(cblas_sgemm)();
  bool right = true;
  for (std::size_t i = 0, side = static_cast<std::size_t>(size); i < count; i += count / 200 + 1) {
    const double expected = cblas_dsdot(size, &inputs[i / side * side], 1, &inputs[count + i % side], size);
    right = right && std::abs(c[i] - expected) < 1e-6 * size;
  }
  std::printf("%6d %14.3f %14.3f %8.3f%s\n", size, times[0] * 1e6, times[1] * 1e6, times[0] / times[1],
              right ? "" : " WRONG");
  std::fflush(stdout);
  return right;
}

}  // namespace
}  // namespace clhone::bench

int main(int count, char** words) {
  std::vector<int> sizes{4, 8, 16, 32, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048, 4096, 8192};
  if (count > 1) sizes.clear();
  for (int i = 1; i < count; ++i) sizes.push_back(std::max(std::atoi(words[i]), 1));
  Dl_info openblas{};
  dladdr(reinterpret_cast<void*>(&openblas_get_corename), &openblas);
  void* direct = dlsym(dlopen(openblas.dli_fname, RTLD_NOW | RTLD_NOLOAD), "cblas_sgemm");

  std::printf("OpenBLAS on %s, %d threads\n%6s %14s %14s %8s\n", openblas_get_corename(), openblas_get_num_threads(),
              "size", "OpenBLAS, us", "as found, us", "ratio");
  bool right = true;
  for (const int size : sizes)
    right = clhone::bench::compare_at(size, reinterpret_cast<decltype(&cblas_sgemm)>(direct)) && right;
  return right ? 0 : 1;
}
