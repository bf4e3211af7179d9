#pragma once

#include <filesystem>
#include <vector>

#include "src/spec/variant_reader.hpp"

namespace clhone {

/// Adds the buffers among a single kernel's `[arguments]` to an operation that has its sizes and traits. Data files
/// are relative to `folder`.
void read_buffer_arguments(const SpecEntry& table, const std::filesystem::path& folder, Operation& operation);

/// All of them, in order. It adds the scalars to the operation and the scratch to the variant, and has the hash cover
/// the buffers too.
std::vector<Argument> read_kernel_arguments(const SpecEntry& table, VariantReader& reader, Operation& operation,
                                            Variant& variant);

}  // namespace clhone
