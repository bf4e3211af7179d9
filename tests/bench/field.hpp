#pragma once

#include <memory>
#include <string>
#include <vector>

#include "src/device/device.hpp"
#include "tests/bench/peer.hpp"

namespace clhone::bench {

struct Entrant {
  std::string name;
  std::unique_ptr<Peer> peer;
};

/// The libraries that race on a device.
struct Field {
  std::vector<Entrant> entrants;    ///< clhone is the first.
  std::vector<std::string> absent;  ///< Those that suit the device but did not load, each with its reason.
};

/// The names that `load_field` knows, in lower case.
std::vector<std::string> peer_names();

/// Loads clhone, and those of `wanted` that suit the device; where it is empty, all that do.
Field load_field(const Device& device, const std::vector<std::string>& wanted);

}  // namespace clhone::bench
