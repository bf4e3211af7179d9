#pragma once

#include <span>
#include <string>
#include <string_view>

#include "src/runtime/engine.hpp"

namespace clhone {

/// Runs problems that are given as words, on arguments that are given by name. Each word is read once. Safe from
/// several threads.
class NamedCalls {
 public:
  explicit NamedCalls(Engine& engine);
  ~NamedCalls();

  void run(std::string_view word, std::span<const NamedArgument> arguments, const Submission& submission);

 private:
  class Signature;

  Engine& engine_;
  OnceMap<std::string, const Signature> signatures_;
};

}  // namespace clhone
