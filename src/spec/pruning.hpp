#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "src/spec/scope.hpp"

namespace clhone {

/// Why a config must not be compiled.
struct Objection {
  enum class Reason { constraint, local_memory, work_group_size, work_group_axis, allocation };

  Reason reason;
  const Expression* constraint = nullptr;
  std::int64_t needed = 0;
  std::int64_t limit = 0;
};

/// The first objection to the scope's config, in the order of the reasons.
std::optional<Objection> find_objection(const Scope& scope);

/// "local_memory".
std::string_view name_of(Objection::Reason reason);
std::string describe(const Objection& objection);

}  // namespace clhone
