#pragma once

#include <string>

#include "src/spec/instance.hpp"

namespace clhone {

/// The bytes that a spec gives one of a single kernel's buffers. Random ones are the same in every process. Throws
/// Error.
std::string bytes_of(const Contents& contents, const Instance& instance, const View& view);

}  // namespace clhone
