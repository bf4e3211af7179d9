#pragma once

#include <cstddef>
#include <iosfwd>

#include "tuner/export/rows.hpp"

namespace clhone::exports {

/// Writes T4 results, one for each config, of the driver and the kernel sources that were measured last. Returns the
/// number of trials in them. Throws Error, before writing, unless the rows are of one problem on one device.
std::size_t write_t4(const Rows& rows, std::ostream& out);

}  // namespace clhone::exports
