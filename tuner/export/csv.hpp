#pragma once

#include <cstddef>
#include <iosfwd>

#include "tuner/export/rows.hpp"

namespace clhone::exports {

/// Writes a heading and a line for each trial, with a column for each parameter. No cell can be a formula to a
/// spreadsheet. Returns the number of trials.
std::size_t write_csv(const Rows& rows, std::ostream& out);

}  // namespace clhone::exports
