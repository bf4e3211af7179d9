#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "src/spec/element_type.hpp"

namespace clhone {

/// The part of a NumPy file that holds its elements. Throws Error unless they fill a buffer of this type and shape.
std::string_view npy_elements(std::string_view file, const ElementType& type, std::span<const std::int64_t> shape);

/// The elements of a .npy file, or of a raw one with any other ending. Throws Error.
std::string read_array_file(const std::filesystem::path& file, const ElementType& type,
                            std::span<const std::int64_t> shape);

}  // namespace clhone
