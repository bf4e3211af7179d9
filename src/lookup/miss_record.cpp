#include "src/lookup/miss_record.hpp"

#include <fmt/format.h>

#include <bit>
#include <fstream>

namespace clhone {

MissRecord::~MissRecord() {
  const std::uint64_t unwritten = calls_ - std::bit_floor(calls_.load());
  if (unwritten > 0) append(unwritten);
}

bool MissRecord::count_call() {
  const std::uint64_t calls = ++calls_;
  return !std::has_single_bit(calls) || append(calls - calls / 2);
}

bool MissRecord::append(std::uint64_t calls) const {
  // One write to a file opened for appending, which other processes' lines cannot split.
  std::ofstream stream(file_, std::ios::app | std::ios::binary);
  stream << fmt::format("{} {}\n", calls, problem_) << std::flush;
  return stream.good();
}

}  // namespace clhone
