#pragma once

#include <filesystem>

#include "src/spec/operation.hpp"
#include "src/spec/spec_files.hpp"

namespace clhone {

/// Reads an operation, and as its variants the other .toml files of its folder. Throws Error.
Operation read_operation(const SpecFiles& files, const std::filesystem::path& file);

}  // namespace clhone
