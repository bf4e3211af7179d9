#include "src/launch/scratch_pool.hpp"

#include <algorithm>
#include <numeric>

namespace clhone {
namespace {

// Also bounds the search for an idle arena.
constexpr std::size_t kMaxArenas = 64;

std::int64_t sum_of(std::span<const std::int64_t> bytes) {
  return std::accumulate(bytes.begin(), bytes.end(), std::int64_t{0});
}

}  // namespace

ScratchPool::Loan::~Loan() {
  if (arena_ == nullptr) return;
  const std::scoped_lock lock(pool_.mutex_);
  arena_->lent = false;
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
  if (arena == arenas_.end()) arena = first_where(is_idle);
  if (arena == arenas_.end()) {
    std::int64_t total = sum_of(bytes);
    for (const Arena& other : arenas_) total += sum_of(other.bytes);
    if (!arenas_.empty() && (total > cap_bytes_ || arenas_.size() >= kMaxArenas)) {
      if (!may_queue) return {*this, nullptr};
      arena = first_where([](const Arena&) { return true; });
    }
  }
  if (arena == arenas_.end()) arena = arenas_.emplace(arenas_.end());
  arenas_.splice(arenas_.end(), arenas_, arena);

  // Waiting for a command that failed would fail this call too.
  if (is_idle(*arena)) arena->last_use = cl::Event();
  arena->buffers.resize(std::max(arena->buffers.size(), bytes.size()));
  arena->bytes.resize(arena->buffers.size());
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (bytes[i] <= arena->bytes[i]) continue;
    arena->buffers[i] = cl::Buffer(context_, CL_MEM_READ_WRITE, static_cast<std::size_t>(bytes[i]));
    arena->bytes[i] = bytes[i];
  }
  arena->queue = queue;
  arena->lent = true;
  return {*this, &*arena};
}

}  // namespace clhone
