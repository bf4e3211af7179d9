#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "clhone/clhone.hpp"

// What the benchmark asks of a library. A peer lives in a module of its own, so that it can be absent.
namespace clhone::bench {

/// In f32, or a GEMM in f64, f16 or bf16; with alpha 1 and beta 0. Strides are all set, and buffers are null.
using Routine = std::variant<Gemm, Gemv>;

inline constexpr float kAlpha = 1;
inline constexpr float kBeta = 0;

inline int leading(const Matrix& matrix) { return static_cast<int>(matrix.leading_dimension.value()); }
inline std::int64_t stride(const Matrix& matrix) { return matrix.batch_stride.value(); }

/// The same work for every library.
struct Task {
  Routine routine;
  std::vector<std::vector<std::byte>> inputs;  ///< In the routine's order.
  std::size_t output_bytes = 0;
};

/// For a peer that is driven in f32 alone.
inline const Task& in_f32(const Task& task) {
  if (std::visit([](const auto& routine) { return routine.type; }, task.routine) == Type::f32) return task;
  throw std::runtime_error("it is only timed in f32");
}

/// Repeated, it is a large but finite number of any floating-point type.
inline constexpr unsigned char kSpoiledByte = 0x77;

/// A task with its buffers where one library computes. Failures are exceptions.
class Runner {
 public:
  virtual ~Runner() = default;

  /// Makes the following calls use one of the peer's settings.
  virtual void select(std::size_t /*setting*/) {}
  /// Makes the call that many times, back to back, and waits for the last.
  virtual void run(int calls) = 0;
  /// Fills the output with kSpoiledByte.
  virtual void spoil_output() = 0;
  virtual void read_output(std::size_t first_byte, std::span<std::byte> target) = 0;
};

class Peer {
 public:
  virtual ~Peer() = default;

  [[nodiscard]] virtual std::string version() const = 0;
  /// The ways to configure the library, of which the fastest counts.
  [[nodiscard]] virtual std::vector<std::string> settings() const { return {""}; }
  /// The task and the peer must outlive the runner.
  virtual std::unique_ptr<Runner> load(const Task& task) = 0;
};

}  // namespace clhone::bench

/// What each module exports: a peer for the queue's device, which the caller deletes.
extern "C" __attribute__((visibility("default"))) clhone::bench::Peer* clhone_make_peer(cl_command_queue queue);
