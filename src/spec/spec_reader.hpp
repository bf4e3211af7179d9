#pragma once

#include <filesystem>

#include "src/spec/operation.hpp"
#include "src/spec/spec_files.hpp"

namespace clhone {

class Catalog;

/// Reads an operation, and as its variants the other .toml files of its folder. The catalog supplies the
/// built-in operations that it is rewritten to. Throws Error.
Operation read_operation(const SpecFiles& files, const std::filesystem::path& file, Catalog& catalog);

}  // namespace clhone
