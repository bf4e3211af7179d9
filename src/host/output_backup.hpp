#pragma once

#include <memory>

#include "src/host/copy_crew.hpp"

namespace clhone {

/// A copy of an output, in memory that later calls reuse.
class OutputBackup {
 public:
  void save(CopyCrew& crew, const HostBlock& output) {
    const auto bytes = static_cast<std::size_t>(output.packed_bytes());
    if (bytes > room_) {
      *this = {};
      memory_ = std::make_unique_for_overwrite<std::byte[]>(bytes);
      room_ = bytes;
    }
    crew.gather(output, 0, {memory_.get(), bytes});
  }

  void restore(const HostBlock& output) const {
    output.scatter(0, {memory_.get(), static_cast<std::size_t>(output.packed_bytes())});
  }

  void trim() {
    constexpr std::size_t most_kept = 256 << 20;
    if (room_ > most_kept) *this = {};
  }

 private:
  std::unique_ptr<std::byte[]> memory_;
  std::size_t room_ = 0;
};

}  // namespace clhone
