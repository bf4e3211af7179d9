#pragma once

#include <string>
#include <string_view>

#include "tests/support/sandbox.hpp"

// A small operation on disk, y = the sums of x's rows. It builds quickly, and does not change with the built-in
// kernels.
namespace clhone::test {

inline constexpr const char* kRowSums = "sums/operation.toml";

/// Writes the operation into the sandbox, with the variant `plain`, whose parameter TAG (1 to 9) tells configs apart.
void write_row_sums(const Sandbox& sandbox);
/// Adds the preferred variant `staged`, which sums into zeroed scratch, and copies that to y in a last step.
void write_staged_row_sums(const Sandbox& sandbox);

/// "sums/operation.toml:" and the sizes.
std::string row_sums(std::string_view sizes);

/// Replaces the first `before` in a file of the sandbox, which must have one.
void edit(const Sandbox& sandbox, std::string_view file, std::string_view before, std::string_view after);

}  // namespace clhone::test
