#pragma once

/// A driver's threads stay behind in the parent of a fork, and the child would wait for them for ever.
namespace clhone {

/// Whether OpenCL was in use in a process that this one was forked from.
[[nodiscard]] bool is_forked_from_opencl();

/// Call it before using OpenCL. Throws Error in such a child.
void claim_opencl();

}  // namespace clhone
