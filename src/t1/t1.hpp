#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "src/spec/operation.hpp"
#include "src/spec/spec_files.hpp"

// The T1 format of Kernel Tuner and KTT. A file is translated into a spec in memory; docs/formats.md says how.
namespace clhone::t1 {

bool names_a_t1_file(std::string_view label);

/// Throws Error for a mistake in the parameters or conditions. Whatever else keeps the kernel from being tuned becomes
/// the operation's obstacle.
Operation read_problem(const SpecFiles& files, const std::filesystem::path& file);

/// Where a tune ends, whichever comes first.
struct Budget {
  std::optional<double> seconds;
  std::optional<double> configs;
  std::optional<double> fraction_of_configs;
};

/// Throws Error.
Budget read_budget(const SpecFiles& files, const std::filesystem::path& file);

}  // namespace clhone::t1
