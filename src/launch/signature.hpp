#pragma once

#include "src/launch/program.hpp"
#include "src/spec/scope.hpp"

namespace clhone {

/// Throws Error, with the step's file and line, where a single kernel's spec does not describe the kernel that was
/// built. Kinds and types are compared where the driver tells them.
void require_signature(const Step& step, const Program& program, const Scope& scope);

}  // namespace clhone
