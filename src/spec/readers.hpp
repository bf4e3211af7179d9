#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "src/spec/operation.hpp"
#include "src/spec/spec_entry.hpp"

// The parts of `read_operation`.
namespace clhone {

class Catalog;

using Names = std::vector<std::string>;

Operation read_product(const SpecFiles& files, const std::filesystem::path& file, const SpecEntry& spec,
                       Catalog& catalog);
Variant read_product_variant(const SpecFiles& files, const std::filesystem::path& file, const Operation& operation,
                             const SpecEntry& operation_spec);
Operation read_single_kernel(const SpecFiles& files, const std::filesystem::path& file, const SpecEntry& spec);

/// After the sizes.
void read_traits(const SpecEntry& spec, Operation& operation);
/// After the buffers, which `entry` lists.
void close_problem_values(const SpecEntry& entry, Operation& operation);

}  // namespace clhone
