#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "src/launch/operands.hpp"
#include "src/launch/workbench.hpp"

namespace clhone {

/// Holds the test data of one problem on the device, and knows what is right for it.
class Judge {
 public:
  /// `scaled` has scalars that scale both a product's sum and its earlier output.
  enum class Scalars { plain, scaled };

  virtual ~Judge() = default;

  [[nodiscard]] virtual const Operands& operands(Scalars scalars) const = 0;
  /// With their guard regions.
  [[nodiscard]] virtual std::vector<cl::Buffer> outputs() const = 0;

  /// Makes ready for a run.
  virtual void restore(Scalars scalars) = 0;
  // These throw Rejection for a wrong element, or a write where there must be none.
  virtual void check_outputs(Scalars scalars) = 0;
  virtual void check_inputs() = 0;
};

/// What a checking kernel's list of faults holds where it has found none.
inline constexpr cl_uint kNoFault = std::numeric_limits<cl_uint>::max();

/// A program of kernels/check, for words of this many bytes. Each of its work-items covers a run of positions.
std::shared_ptr<const Program> checking_program(Workbench& workbench, const std::string& file, std::int64_t word_bytes,
                                                const std::string& more_options = "");

/// Covers so many positions in short launches. All arguments are set but the last, the launch's first work-item.
void sweep(const Workbench& workbench, const cl::CommandQueue& queue, cl::Kernel& kernel, std::int64_t positions);

}  // namespace clhone
