#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "src/host/block.hpp"

namespace clhone {

/// Copies between a block and packed memory with several threads, since one is far slower than a GPU's bus.
/// The threads start at the first large copy, and sleep between copies. For one caller at a time.
class CopyCrew {
 public:
  CopyCrew() = default;
  CopyCrew(const CopyCrew&) = delete;
  CopyCrew& operator=(const CopyCrew&) = delete;
  ~CopyCrew();

  void gather(const HostBlock& block, std::int64_t from, std::span<std::byte> packed);
  void scatter(const HostBlock& block, std::int64_t from, std::span<const std::byte> packed);

  /// Waits until every thread is asleep, and so runs none of the code that `dlclose` would remove.
  void settle();

 private:
  using CopyPiece = std::function<void(std::size_t first, std::size_t bytes)>;

  void share(std::size_t bytes, const CopyPiece& copy);
  void copy_pieces();
  void serve();

  std::mutex mutex_;
  std::condition_variable called_;
  std::condition_variable finished_;
  std::size_t copies_ = 0;
  std::size_t awake_ = 0;      ///< The threads that have yet to see the last copy, or to finish with it.
  std::size_t vacancies_ = 0;  ///< How many more may join it.
  std::size_t working_ = 0;
  bool dismissed_ = false;

  const CopyPiece* copy_ = nullptr;
  std::size_t bytes_ = 0;
  std::atomic<std::size_t> next_byte_ = 0;
  std::vector<std::thread> threads_;
};

}  // namespace clhone
