#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace clhone::layer {

/// Counts that a test shares with the layer, in its own process and in its children, through the file LAYER_TALLY.
struct Tally {
  /// Aborts on failure, which would otherwise let a test pass without its fault.
  static Tally& in(const std::string& path) {
    const int file = open(path.c_str(), O_RDWR | O_CLOEXEC);
    void* memory = ftruncate(file, sizeof(Tally)) == 0
                       ? mmap(nullptr, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                       : MAP_FAILED;
    if (memory == MAP_FAILED) {
      std::perror("test layer: LAYER_TALLY");
      std::abort();
    }
    close(file);
    return *static_cast<Tally*>(memory);
  }

  std::atomic<long> calls = 0;
  /// The call that brings `calls` to this number fails.
  std::atomic<long> failing_call = 0;
  /// A process counts only the first call from each call stack, so that a timing loop counts once.
  std::atomic<bool> once_per_stack = false;
  /// Creates and retains, less releases.
  std::atomic<long> references = 0;
};

}  // namespace clhone::layer
