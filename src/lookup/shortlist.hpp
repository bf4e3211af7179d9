#pragma once

#include <optional>
#include <string>
#include <vector>

#include "clhone/clhone.hpp"
#include "src/lookup/sources.hpp"
#include "src/spec/config.hpp"

namespace clhone {

/// A config that the spec and the device's limits allow for a problem.
struct Prospect {
  Config config;
  Match match = Match::defaults;
  bool stale = false;
  std::optional<double> seconds;  ///< Of this problem on this device.
  std::string origin;             ///< Where it comes from, in words.
  Data data = Data::warm;         ///< What it was tuned on.
  /// From a nearby shape on this device, if the time grows with no more than the cube of any size.
  std::optional<double> most_seconds{};
};

/// The configs to try for a problem, best first: stored winners for this device, by distance of shape; those for
/// similar devices; then each variant's defaults. Within each match, the preferred kind of data comes first.
struct Shortlist {
  Shortlist(Sources& sources, const Instance& instance, const DeviceInfo& device);

  std::vector<Prospect> prospects;
  std::vector<std::string> notes;  ///< The databases consulted, and the rows passed over with their reasons.
  bool provisional = false;        ///< A database was busy.
};

}  // namespace clhone
