#include "src/host/block.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

namespace clhone {
namespace {

/// Calls `copy(address, bytes done so far, bytes)` for each run of adjacent bytes in a range of the packed block.
template <typename Copy>
void for_each_run(HostBlock block, std::int64_t from, std::int64_t bytes, const Copy& copy) {
  if (block.lines == 1 || block.line_stride == block.length) {
    block.length *= block.lines;
    block.lines = 1;
    if (block.places.empty() && block.matrix_stride == block.length) block.length *= block.matrices;
  }
  const std::int64_t line_bytes = block.length * block.element_bytes;
  std::int64_t matrix = from / line_bytes / block.lines;
  std::int64_t line = from / line_bytes % block.lines;
  for (std::int64_t done = 0, skipped = from % line_bytes; done < bytes; skipped = 0) {
    const std::int64_t place =
        block.places.empty() ? matrix * block.matrix_stride : block.places[static_cast<std::size_t>(matrix)];
    const std::int64_t run = std::min(line_bytes - skipped, bytes - done);
    copy(block.first + (place + line * block.line_stride) * block.element_bytes + skipped, done,
         static_cast<std::size_t>(run));
    done += run;
    if (++line == block.lines) {
      line = 0;
      ++matrix;
    }
  }
}

}  // namespace

std::byte* HostBlock::lowest() const {
  return first + std::min<std::int64_t>((lines - 1) * line_stride, 0) * element_bytes;
}

std::int64_t HostBlock::span_bytes() const {
  const std::int64_t last_matrix = places.empty() ? (matrices - 1) * matrix_stride : std::ranges::max(places);
  return (last_matrix + (lines - 1) * std::abs(line_stride) + length) * element_bytes;
}

bool HostBlock::overlaps(const HostBlock& other) const {
  const auto address = [](const std::byte* byte) { return reinterpret_cast<std::uintptr_t>(byte); };
  const auto ends_before = [&](const HostBlock& one, const HostBlock& next) {
    return address(one.lowest() + one.span_bytes()) <= address(next.lowest());
  };
  if (ends_before(*this, other) || ends_before(other, *this)) return false;

  std::vector<std::uintptr_t> starts;
  std::size_t run_bytes = 0;  // The same for all runs of a whole block.
  for_each_run(*this, 0, packed_bytes(), [&](const std::byte* run, std::int64_t, std::size_t bytes) {
    starts.push_back(address(run));
    run_bytes = bytes;
  });
  if (!std::ranges::is_sorted(starts)) std::ranges::sort(starts);

  bool found = false;
  auto next = starts.begin();  // The first run that ends past the start of the other's.
  for_each_run(other, 0, other.packed_bytes(), [&](const std::byte* run, std::int64_t, std::size_t bytes) {
    const auto is_passed = [&](std::uintptr_t start) { return start + run_bytes <= address(run); };
    // Interleaved runs alternate, so one step mostly saves the search.
    if (next != starts.end() && is_passed(*next)) ++next;
    if ((next != starts.end() && is_passed(*next)) || (next != starts.begin() && !is_passed(next[-1]))) {
      next = std::ranges::partition_point(starts, is_passed);
    }
    found = found || (next != starts.end() && *next < address(run) + bytes);
  });
  return found;
}

void HostBlock::gather(std::int64_t from, std::span<std::byte> packed) const {
  for_each_run(*this, from, std::ssize(packed), [&](const std::byte* run, std::int64_t done, std::size_t bytes) {
    std::memcpy(packed.data() + done, run, bytes);
  });
}

void HostBlock::scatter(std::int64_t from, std::span<const std::byte> packed) const {
  for_each_run(*this, from, std::ssize(packed), [&](std::byte* run, std::int64_t done, std::size_t bytes) {
    std::memcpy(run, packed.data() + done, bytes);
  });
}

}  // namespace clhone
