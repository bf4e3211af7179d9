#pragma once

#include <string>

namespace clhone {

/// The life of a worker process: it serves requests from stdin, and ends the moment that stdin does, whatever it is
/// doing. That is how it never outlives its tuner.
[[noreturn]] void serve_as_worker(const std::string& device, const std::string& model, double max_launch);

}  // namespace clhone
