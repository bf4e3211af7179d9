#include "src/runtime/offset_lists.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>

namespace clhone {
namespace {

std::array<std::span<const std::int64_t>, 3> offsets_in(const Gemm& gemm) {
  return {gemm.a.batch_offsets, gemm.b.batch_offsets, gemm.c.batch_offsets};
}

std::optional<std::array<std::int64_t, 2>> closest_pair(std::span<const std::int64_t> sorted) {
  std::array pair{sorted[0], sorted[1]};
  for (std::size_t i = 2; i < sorted.size(); ++i) {
    if (sorted[i] - sorted[i - 1] < pair[1] - pair[0]) pair = {sorted[i - 1], sorted[i]};
  }
  return pair;
}

OffsetLists::GappedShape gapped_shape_of(const Gemm& gemm) {
  const auto [length, lines] = gemm.layout == Layout::row_major ? std::pair(gemm.n, gemm.m) : std::pair(gemm.m, gemm.n);
  const std::int64_t leading = gemm.c.leading_dimension.value_or(length);
  if (gemm.c.batch_offsets.empty() || length < 1 || lines < 2 || leading <= length) return {};
  return {length, lines, leading};
}

/// Two matrices collide where one starts within the other's span, and less than a line's length from it modulo the
/// leading dimension.
std::optional<std::array<std::int64_t, 2>> colliding_pair(std::span<const std::int64_t> sorted,
                                                          const OffsetLists::GappedShape& shape) {
  const auto [length, lines, leading] = shape;
  const double span = static_cast<double>(lines - 1) * static_cast<double>(leading) + static_cast<double>(length);
  std::map<std::int64_t, std::int64_t> within_span;  // Offsets, by their remainders.
  auto oldest = sorted.begin();
  for (const std::int64_t offset : sorted) {
    while (static_cast<double>(offset - *oldest) >= span) within_span.erase(*oldest++ % leading);
    const std::int64_t remainder = offset % leading;
    if (!within_span.empty()) {
      const auto above = within_span.lower_bound(remainder);
      for (const auto neighbour : {above == within_span.end() ? within_span.begin() : above,
                                   std::prev(above == within_span.begin() ? within_span.end() : above)}) {
        const std::int64_t distance = std::abs(neighbour->first - remainder);
        if (std::min(distance, leading - distance) < length) return std::array{neighbour->second, offset};
      }
    }
    within_span.emplace(remainder, offset);
  }
  return std::nullopt;
}

std::size_t bytes_in(const OffsetLists& lists) { return std::span(lists.places).size_bytes(); }

}  // namespace

OffsetLists::OffsetLists(const Gemm& gemm) : gapped_shape(gapped_shape_of(gemm)) {
  std::vector outputs(gemm.c.batch_offsets.begin(), gemm.c.batch_offsets.end());
  if (!std::ranges::is_sorted(outputs)) std::ranges::sort(outputs);
  if (outputs.size() > 1 && outputs.front() >= 0) {
    closest_outputs = closest_pair(outputs);
    if (gapped_shape.lines > 0) colliding_outputs = colliding_pair(outputs, gapped_shape);
  }

  places.reserve(gemm.a.batch_offsets.size() + gemm.b.batch_offsets.size() + gemm.c.batch_offsets.size());
  std::ranges::transform(offsets_in(gemm), lists.begin(), [&](std::span<const std::int64_t> offsets) {
    if (offsets.empty()) return List{};
    const auto [least, most] = std::ranges::minmax(offsets);
    const std::int64_t bits = std::reduce(offsets.begin(), offsets.end(), std::int64_t{0}, std::bit_or());
    const List list{std::ssize(places), std::ssize(offsets), least, most, bits};
    places.insert(places.end(), offsets.begin(), offsets.end());
    return list;
  });
}

bool OffsetLists::are_those_of(const Gemm& gemm) const {
  if (gapped_shape != gapped_shape_of(gemm)) return false;
  return std::ranges::equal(offsets_in(gemm), lists, [&](std::span<const std::int64_t> offsets, const List& list) {
    return std::ssize(offsets) == list.count && std::equal(offsets.begin(), offsets.end(), places.begin() + list.first);
  });
}

std::shared_ptr<const OffsetListCache::Entry> OffsetListCache::get(const Gemm& gemm) {
  std::unique_lock lock(mutex_);
  const auto kept = std::ranges::find_if(entries_, [&](const auto& entry) { return entry->lists.are_those_of(gemm); });
  if (kept != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, kept);
    return entries_.front();
  }

  lock.unlock();
  auto entry = std::make_shared<Entry>(Entry{OffsetLists(gemm)});
  entry->places =
      cl::Buffer(context_, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes_in(entry->lists), entry->lists.places.data());
  lock.lock();
  entries_.push_front(entry);
  bytes_ += bytes_in(entry->lists);
  // OpenCL keeps a released buffer until the launches that use it have ended.
  while (entries_.size() > kKeptEntries || (entries_.size() > 1 && bytes_ > kKeptBytes)) {
    bytes_ -= bytes_in(entries_.back()->lists);
    entries_.pop_back();
  }
  return entry;
}

}  // namespace clhone
