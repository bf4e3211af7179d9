#pragma once

#include <array>
#include <optional>

#include "src/device/device.hpp"
#include "src/host/panels.hpp"
#include "src/host/staging.hpp"

namespace clhone {

/// Runs host jobs on one device, panel by panel. While the device computes one panel, the next is uploaded and the
/// last is downloaded. A device that shares the host's memory is lent the arrays instead. For one caller at a time.
class Pipeline {
 public:
  Pipeline(const cl::Context& context, const Device& device, CopyCrew& crew);

  /// Once it returns or throws, the device no longer touches the arrays.
  void run(const HostJob& job);

 private:
  /// An array's part on the device.
  // NOLINTNEXTLINE(bugprone-exception-escape): the bindings' moves may throw.
  struct Berth {
    cl::Buffer own;  ///< Kept from call to call.
    std::int64_t own_bytes = 0;
    cl::Buffer lent;
    Matrix matrix;
  };
  /// One berth is filled while the device uses the other.
  // NOLINTNEXTLINE(bugprone-exception-escape): likewise.
  struct Dock {
    std::array<Berth, 2> berths;
    std::size_t turn = 0;
    std::optional<std::array<std::int64_t, 3>> corner;  ///< Of the part in the current berth.

    Berth& current() { return berths[turn]; }
  };

  void run_panels(const HostJob& job);
  /// Returns the event of the upload, where there is one.
  cl::Event place(Berth& berth, const HostBlock& part, bool is_output, bool is_read, const cl::CommandQueue& queue);
  bool lend(Berth& berth, const HostBlock& part, bool is_output) const;
  void take_back(const cl::Buffer& lent) const;
  void clear_docks();

  cl::Context context_;
  DeviceMemory memory_;
  cl::CommandQueue computing_;
  cl::CommandQueue uploading_;
  cl::CommandQueue downloading_;
  Staging staging_;
  std::array<Dock, 3> docks_;
};

}  // namespace clhone
