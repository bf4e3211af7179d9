#include "src/host/copy_crew.hpp"

#include <algorithm>

namespace clhone {
namespace {

constexpr std::size_t kPieceBytes = 128 << 10;
// Less is copied in the time that it takes to wake a thread.
constexpr std::size_t kBytesForEachThread = 512 << 10;
// Enough to fill PCIe 5.
constexpr unsigned kMostCopiers = 12;

}  // namespace

CopyCrew::~CopyCrew() {
  {
    const std::scoped_lock lock(mutex_);
    dismissed_ = true;
  }
  called_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void CopyCrew::gather(const HostBlock& block, std::int64_t from, std::span<std::byte> packed) {
  share(packed.size(), [&](std::size_t first, std::size_t bytes) {
    block.gather(from + static_cast<std::int64_t>(first), packed.subspan(first, bytes));
  });
}

void CopyCrew::scatter(const HostBlock& block, std::int64_t from, std::span<const std::byte> packed) {
  share(packed.size(), [&](std::size_t first, std::size_t bytes) {
    block.scatter(from + static_cast<std::int64_t>(first), packed.subspan(first, bytes));
  });
}

void CopyCrew::share(std::size_t bytes, const CopyPiece& copy) {
  static const std::size_t most = std::min(std::thread::hardware_concurrency(), kMostCopiers);
  const std::size_t copiers = std::min(most, bytes / kBytesForEachThread);
  if (copiers <= 1) return copy(0, bytes);

  std::unique_lock lock(mutex_);
  while (threads_.size() + 1 < copiers) threads_.emplace_back([this] { serve(); });
  ++copies_;
  awake_ = threads_.size();
  copy_ = &copy;
  bytes_ = bytes;
  next_byte_ = 0;
  vacancies_ = copiers - 1;
  lock.unlock();
  called_.notify_all();
  copy_pieces();
  // A thread that has not woken yet is not waited for.
  lock.lock();
  vacancies_ = 0;
  finished_.wait(lock, [this] { return working_ == 0; });
}

void CopyCrew::copy_pieces() {
  for (std::size_t first = 0; (first = next_byte_.fetch_add(kPieceBytes)) < bytes_;) {
    (*copy_)(first, std::min(kPieceBytes, bytes_ - first));
  }
}

void CopyCrew::serve() {
  std::unique_lock lock(mutex_);
  for (std::size_t seen = 0;; seen = copies_) {
    called_.wait(lock, [&] { return copies_ != seen || dismissed_; });
    if (dismissed_) return;
    if (vacancies_ > 0) {
      --vacancies_;
      ++working_;
      lock.unlock();
      copy_pieces();
      lock.lock();
      --working_;
    }
    --awake_;
    if (working_ == 0) finished_.notify_one();
  }
}

void CopyCrew::settle() {
  std::unique_lock lock(mutex_);
  finished_.wait(lock, [this] { return awake_ == 0; });
}

}  // namespace clhone
