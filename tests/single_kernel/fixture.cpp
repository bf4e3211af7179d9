#include "tests/single_kernel/fixture.hpp"

#include <fmt/format.h>

namespace clhone::test {
namespace {

constexpr const char* kScaleSpec = R"(sizes = {{ n = 1000 }}
[arguments]
n      = "int"
factor = {{ type = "float", value = 2 }}
x      = {{ type = "float", shape = "n" }}
y      = {{ type = "float", shape = "n", access = "out" }}
calls  = {{ type = "uint", scratch = 1 }}
[parameters]
MODE = ["{}"]
[[steps]]
kernel = "scale"
global = "n"
local  = 8
)";

constexpr const char* kScaleSource = R"(#include "modes.h"
kernel void scale(int n, float factor, global float* x, global float* y, global uint* calls) {
  const int i = get_group_id(0) * 8 + get_local_id(0);
  if (MODE == slow && i == 0) for (volatile int spin = 0; spin < 4000000; spin++) continue;
  if (MODE == crawling) for (volatile int spin = 0; spin < 100000; spin++) continue;
  if (MODE == endless) for (volatile int spin = 1; spin;) continue;
  if (i >= n) return;
  float value = factor * x[MODE == overreads && i == n - 1 ? n : i];
  if (MODE == rounds) value *= 1.000001f;
  if (MODE == all_nan) value = NAN;
  if (MODE == one_off && i == 777777) value += 1;
  // Scratch holds this before one check in five.
  if (MODE == fifth_wrong && i == 0 && *calls == UINT_MAX) value += 1;
  if (MODE == reads_scratch && i == 0) value += *calls;
  if (MODE == whole_tiles && i >= n / 8 * 8) return;
  if (MODE == wrong_sign) value = fabs(value);
  if (MODE == flushes_tiny && fabs(value) < 1e-5f) value = 0;
  if (MODE == adds) value += y[i];
  if (MODE != half_done || i < n / 2) y[i] = value;
  if (i > 0) return;
  if (MODE == past_end) y[n] = 0;
  if (MODE == before_start) y[-1] = 0;
  if (MODE == past_scratch) calls[1] = 0;
  if (MODE == before_scratch) calls[-1] = 0;
  if (MODE == into_input) x[0] = 7;
  if (MODE == far_out) y[1L << 58] = 0;
}

kernel void plain(int n, float factor, global float* x, global float* y, global uint* calls) {
  y[get_global_id(0)] = factor * x[get_global_id(0)];
}
)";

constexpr const char* kScaleModes = R"(#pragma once
enum { fast, slow, crawling, rounds, all_nan, one_off, wrong_sign, flushes_tiny, half_done, fifth_wrong, adds,
       overreads, past_end, before_start, into_input, far_out, reads_scratch, past_scratch, before_scratch, whole_tiles,
       endless };
)";

}  // namespace

void write_scale(const Sandbox& sandbox, const std::vector<std::string>& modes, const std::string& ending) {
  sandbox.write(kScale, fmt::format(kScaleSpec, fmt::join(modes, "\", \"")) + ending);
  sandbox.write("scale.cl", kScaleSource);
  sandbox.write("modes.h", kScaleModes);
}

std::string npy_file(const std::string& type, const std::string& shape, const std::string& elements,
                     bool fortran_order) {
  const std::string header =
      fmt::format("{:<117}\n", fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}", type,
                                           fortran_order ? "True" : "False", shape));
  return std::string("\x93NUMPY\x01\x00\x76\x00", 10) + header + elements;
}

std::string OwnKernelTest::message_of(const std::string& mode) const {
  std::string message = "(no trial)";
  for (const db::Trial& trial : stored_trials()) {
    if (trial.config.parameters == "MODE=" + mode) message = trial.message;
  }
  return message;
}

}  // namespace clhone::test
