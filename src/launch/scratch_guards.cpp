// What a scratch pool does for the checks of a single kernel.
#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "src/launch/scratch_pool.hpp"

namespace clhone {
namespace {

// A multiple of what any device asks of a sub-buffer's start.
constexpr std::size_t kScratchGuardBytes = 64 << 10;
// Repeated, it is a NaN of every floating-point type.
constexpr cl_ushort kScratchGuard = 0x7FF5;
// A sum, a product, a minimum and a maximum each take no harm from one of these, but do from others.
constexpr std::array<cl_ushort, 5> kScratchPoisons{0xFEFE, kScratchGuard, 0, 0x7F7F, 0xFFFF};

}  // namespace

void ScratchPool::grow_guarded(Arena& arena, std::span<const std::int64_t> bytes, const cl::CommandQueue& queue) const {
  arena.slots.resize(bytes.size());
  for (std::size_t index = slot_of(0, false); index < bytes.size(); index += 2) {
    Arena::Slot& slot = arena.slots[index];
    if (slot.bytes == bytes[index]) continue;
    slot = {};
    const cl_buffer_region middle{kScratchGuardBytes, static_cast<std::size_t>(bytes[index])};
    const std::size_t whole = middle.size + middle.size % 2 + 2 * kScratchGuardBytes;
    if (middle.size == 0 || std::cmp_greater(whole, max_guarded_bytes_)) continue;
    slot.guarded = cl::Buffer(context_, CL_MEM_READ_WRITE, whole);
    slot.buffer = slot.guarded.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &middle);
    slot.bytes = bytes[index];
    poison(slot, queue);
  }
}

void ScratchPool::poison(const Arena::Slot& slot, const cl::CommandQueue& queue) const {
  if (slot.guarded() == nullptr) return;
  const auto even = static_cast<std::size_t>(slot.bytes / 2 * 2);
  const std::size_t end = kScratchGuardBytes + even;
  queue.enqueueFillBuffer(slot.guarded, kScratchGuard, 0, kScratchGuardBytes);
  if (even > 0)
    queue.enqueueFillBuffer(slot.guarded, kScratchPoisons[poisonings_ % kScratchPoisons.size()], kScratchGuardBytes,
                            even);
  queue.enqueueFillBuffer(slot.guarded, kScratchGuard, end, slot.guarded.getInfo<CL_MEM_SIZE>() - end);
  queue.finish();
}

void ScratchPool::poison(const cl::CommandQueue& queue) {
  ++poisonings_;
  for (const Arena& arena : arenas_) {
    for (const Arena::Slot& slot : arena.slots) poison(slot, queue);
  }
}

std::optional<std::size_t> ScratchPool::find_overrun(const cl::CommandQueue& queue) const {
  const auto is_intact = [&](const Arena::Slot& slot, std::size_t first) {
    // A guard that starts at an odd byte has the halves of its pattern exchanged.
    const cl_ushort wanted = std::rotl(kScratchGuard, first % 2 == 0 ? 0 : 8);
    std::vector<cl_ushort> guard(kScratchGuardBytes / 2);
    queue.enqueueReadBuffer(slot.guarded, CL_TRUE, first, kScratchGuardBytes, guard.data());
    return std::ranges::count(guard, wanted) == std::ssize(guard);
  };
  for (const Arena& arena : arenas_) {
    for (std::size_t scratch = 0; slot_of(scratch, false) < arena.slots.size(); ++scratch) {
      const Arena::Slot& slot = arena.slots[slot_of(scratch, false)];
      if (slot.guarded() == nullptr) continue;
      if (!is_intact(slot, 0) || !is_intact(slot, kScratchGuardBytes + static_cast<std::size_t>(slot.bytes)))
        return scratch;
    }
  }
  return std::nullopt;
}

}  // namespace clhone
