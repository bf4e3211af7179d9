// Usage: [CLHONE_DEVICE=...] bench_interfaces [SIZE...]
// What a square product costs through each interface. On buffers, also the time that the call takes to return.
#include <fmt/format.h>

#include <cstdlib>

#include "clhone.h"
#include "clhone/host.hpp"
#include "src/device/opencl.hpp"
#include "src/support/fail.hpp"
#include "tests/bench/turns.hpp"

extern "C" {
int fortran_on_buffers(clhone_runtime*, cl_command_queue, int size, cl_mem a, cl_mem b, cl_mem c);
void fortran_on_arrays(clhone_runtime*, int size, const float* a, const float* b, float* c);
void sgemm_(const char*, const char*, const int*, const int*, const int*, const float*, const float*, const int*,
            const float*, const int*, const float*, float*, const int*);
}

namespace clhone::bench {
namespace {

struct Way {
  const char* name;
  std::function<void()> call;
};

void require_c_success(int status) {
  if (status != CLHONE_SUCCESS) fail("{}", clhone_last_error());
}

template <typename Time>
std::vector<double> times_of(const std::vector<Way>& ways, const Time& time) {
  std::vector<std::function<double()>> timers;
  timers.reserve(ways.size());
  for (const Way& way : ways) timers.emplace_back([&] { return time(way); });
  return medians_in_turn(timers, 0.5);
}

void time_interfaces(HostRuntime& host, clhone_runtime* runtime, int size) {
  const cl::Context context(host.context(), true);
  const cl::CommandQueue queue(context, cl::Device(host.device(), true));
  std::vector<float> ones(static_cast<std::size_t>(size) * static_cast<std::size_t>(size), 1);
  std::vector<float> c(ones.size());
  const cl::Buffer input(context, ones.begin(), ones.end(), true);
  cl::Buffer output(context, c.begin(), c.end(), false);
  const auto require_right = [&](const Way& way) {
    if (std::ranges::count(c, static_cast<float>(size)) != std::ssize(c)) fail("{} gave a wrong result", way.name);
    std::ranges::fill(c, 0);
  };

  const Gemm shape{.layout = Layout::column_major, .m = size, .n = size, .k = size};
  clhone_gemm_call c_shape = clhone_gemm_of(CLHONE_F32, size, size, size);
  c_shape.layout = CLHONE_COLUMN_MAJOR;
  Gemm call = shape;
  clhone_gemm_call c_call = c_shape;
  call.a.buffer = call.b.buffer = c_call.a.buffer = c_call.b.buffer = input();
  call.c.buffer = c_call.c.buffer = output();
  const std::vector<Way> on_buffers{
      {"C++", [&] { host.runtime().gemm(queue(), call); }},
      {"C", [&] { require_c_success(clhone_gemm(runtime, queue(), &c_call, 0, nullptr, nullptr)); }},
      {"Fortran", [&] { require_c_success(fortran_on_buffers(runtime, queue(), size, input(), input(), output())); }}};
  const std::vector<double> returned = times_of(on_buffers, [&](const Way& way) {
    const double seconds = seconds_per_call(way.call, size <= 256 ? 8 : 1);
    queue.finish();
    return seconds;
  });
  const std::vector<double> finished = times_of(on_buffers, [&](const Way& way) {
    return seconds_per_call([&] {
      way.call();
      queue.finish();
    });
  });
  for (std::size_t i = 0; i < on_buffers.size(); ++i) {
    cl::copy(queue, c.begin(), c.end(), output);
    on_buffers[i].call();
    cl::copy(queue, output, c.begin(), c.end());
    require_right(on_buffers[i]);
    fmt::print("{:>6}  buffers  {:<8}{:>12.2f}{:>12.2f}\n", size, on_buffers[i].name, finished[i] * 1e6,
               returned[i] * 1e6);
  }

  const float* a = ones.data();
  const float one = 1;
  const float zero = 0;
  const std::vector<Way> on_arrays{
      {"C++", [&] { host.gemm(shape, a, a, c.data()); }},
      {"C", [&] { require_c_success(clhone_host_gemm(runtime, &c_shape, a, a, c.data())); }},
      {"Fortran", [&] { fortran_on_arrays(runtime, size, a, a, c.data()); }},
      {"BLAS", [&] { sgemm_("N", "N", &size, &size, &size, &one, a, &size, a, &size, &zero, c.data(), &size); }}};
  const std::vector<double> times = times_of(on_arrays, [](const Way& way) { return seconds_of_repeat(way.call); });
  std::ranges::fill(c, 0);
  for (std::size_t i = 0; i < on_arrays.size(); ++i) {
    on_arrays[i].call();
    require_right(on_arrays[i]);
    fmt::print("{:>6}  arrays   {:<8}{:>12.2f}\n", size, on_arrays[i].name, times[i] * 1e6);
  }
}

void time_sizes(const std::vector<int>& sizes) {
  HostRuntime host;
  clhone_runtime* runtime = nullptr;
  require_c_success(clhone_create(host.context(), host.device(), nullptr, &runtime));
  const std::unique_ptr<clhone_runtime, decltype(&clhone_destroy)> owner(runtime, clhone_destroy);
  fmt::print("{}\n{:>6}  {:<17}{:>12}{:>12}\n", host.device_name(), "size", "interface", "done, us", "return, us");
  for (const int size : sizes) time_interfaces(host, runtime, size);
}

}  // namespace
}  // namespace clhone::bench

int main(int count, char** words) try {
  setenv("CLHONE_OFFLOAD", "always", 1);
  std::vector<int> sizes{8, 2048};
  if (count > 1) sizes.clear();
  for (int i = 1; i < count; ++i) sizes.push_back(std::stoi(words[i]));
  clhone::bench::time_sizes(sizes);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_interfaces: %s\n", clhone::describe(error).c_str());
  return 1;
}
