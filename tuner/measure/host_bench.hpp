#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "tuner/measure/host_blas.hpp"
#include "tuner/measure/timing.hpp"

namespace clhone {

struct HostTimes {
  double seconds = 0;                 ///< Of the host's BLAS.
  double seconds_with_transfers = 0;  ///< Of the device, from and to ordinary host arrays.
  std::optional<std::string> fault;   ///< What was wrong with the BLAS's result, if anything.
};

/// Times the testbed's problem for a program whose data is on the host, rotating through `copies` of the inputs.
HostTimes bench_host(const HostBlas& blas, Testbed& testbed, const Testbed::Run& on_device, std::int64_t copies,
                     const Effort& effort);

}  // namespace clhone
