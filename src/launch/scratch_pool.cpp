#include "src/launch/scratch_pool.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace clhone {
namespace {

// Also bounds the search for an idle arena.
constexpr std::size_t kMaxArenas = 64;

}  // namespace

ScratchPool::Loan::~Loan() {
  if (arena_ == nullptr) return;
  const std::scoped_lock lock(pool_.mutex_);
  arena_->lent = false;
}

void ScratchPool::mark_last_uses() {
  for (Arena& arena : arenas_) {
    if (arena.lent || arena.unmarked_user() == nullptr || arena.last_use() != nullptr) continue;
    arena.unmarked_user.enqueueMarkerWithWaitList(nullptr, &arena.last_use);
    arena.unmarked_user.flush();
    arena.unmarked_user = cl::CommandQueue();
  }
}

void ScratchPool::grow(Arena& arena, std::span<const std::int64_t> bytes) const {
  arena.slots.resize(std::max(arena.slots.size(), bytes.size()));
  const auto needed = [&](std::size_t slot) { return slot < bytes.size() ? bytes[slot] : 0; };
  std::int64_t total = 0;
  for (std::size_t slot = 0; slot < arena.slots.size(); ++slot)
    total += std::max(arena.slots[slot].bytes, needed(slot));
  // What earlier calls needed must not take this one past the cap.
  for (std::size_t slot = 0; slot < arena.slots.size() && total > cap_bytes_; ++slot) {
    if (arena.slots[slot].bytes > needed(slot)) total -= std::exchange(arena.slots[slot], {}).bytes - needed(slot);
  }
  for (std::size_t slot = 0; slot < bytes.size(); ++slot) {
    if (bytes[slot] <= arena.slots[slot].bytes) continue;
    const auto size = static_cast<std::size_t>(bytes[slot]);
    std::vector<std::byte> zeros(slot % 2 == 1 ? size : 0);
    arena.slots[slot] = {zeros.empty()
                             ? cl::Buffer(context_, CL_MEM_READ_WRITE, size)
                             : cl::Buffer(context_, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, size, zeros.data()),
                         bytes[slot]};
  }
}

ScratchPool::Loan ScratchPool::borrow(std::span<const std::int64_t> bytes, cl_command_queue queue, bool in_order,
                                      bool may_queue) {
  const std::scoped_lock lock(mutex_);
  const auto first_where = [&](const auto& fits) {
    return std::ranges::find_if(arenas_, [&](const Arena& arena) { return !arena.lent && fits(arena); });
  };
  const auto is_idle = [](const Arena& arena) {
    return arena.last_use() == nullptr || arena.last_use.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() <= CL_COMPLETE;
  };

  auto arena = first_where([&](const Arena& other) { return in_order && other.queue == queue; });
  if (arena == arenas_.end()) {
    mark_last_uses();
    arena = first_where(is_idle);
  }
  if (arena == arenas_.end()) {
    std::int64_t total = std::accumulate(bytes.begin(), bytes.end(), std::int64_t{0});
    for (const Arena& other : arenas_) {
      for (const Arena::Slot& slot : other.slots) total += slot.bytes;
    }
    if (!arenas_.empty() && (total > cap_bytes_ || arenas_.size() >= kMaxArenas)) {
      if (!may_queue) return {*this, nullptr};
      arena = first_where([](const Arena&) { return true; });
    }
  }
  if (arena == arenas_.end()) arena = arenas_.emplace(arenas_.end());
  arenas_.splice(arenas_.end(), arenas_, arena);

  // Waiting for a command that failed would fail this call too.
  if (is_idle(*arena)) arena->last_use = cl::Event();
  grow(*arena, bytes);
  if (arena->unmarked_user() != (in_order ? queue : nullptr))
    arena->unmarked_user = in_order ? cl::CommandQueue(queue, true) : cl::CommandQueue();
  arena->queue = queue;
  arena->lent = true;
  ++arena->loans;
  return {*this, &*arena};
}

}  // namespace clhone
