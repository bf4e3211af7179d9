#include "src/runtime/offset_lists.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace clhone {
namespace {

std::array<std::span<const std::int64_t>, 3> offsets_in(const Gemm& gemm) {
  return {gemm.a.batch_offsets, gemm.b.batch_offsets, gemm.c.batch_offsets};
}

std::optional<std::array<std::int64_t, 2>> closest_pair(std::span<const std::int64_t> offsets) {
  std::vector sorted(offsets.begin(), offsets.end());
  if (!std::ranges::is_sorted(sorted)) std::ranges::sort(sorted);
  if (sorted.size() < 2 || sorted.front() < 0) return std::nullopt;
  std::array pair{sorted[0], sorted[1]};
  for (std::size_t i = 2; i < sorted.size(); ++i) {
    if (sorted[i] - sorted[i - 1] < pair[1] - pair[0]) pair = {sorted[i - 1], sorted[i]};
  }
  return pair;
}

std::size_t bytes_in(const OffsetLists& lists) { return std::span(lists.places).size_bytes(); }

}  // namespace

OffsetLists::OffsetLists(const Gemm& gemm) : closest_outputs(closest_pair(gemm.c.batch_offsets)) {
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
