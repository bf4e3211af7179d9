#pragma once

#include <cstdint>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "db/database.hpp"

// What the formats for other programs have in common.
namespace clhone::exports {

/// Visits the selected trials in the database's order. It may be called more than once.
using Rows = std::function<void(const db::Database::Visitor&)>;

/// "TILE=16 TYPE=float" as an object, with numbers as numbers.
nlohmann::ordered_json parameters_json(std::string_view parameters);

/// "2027-01-02 11:30:00.000000+00:00", from microseconds since 1970.
std::string timestamp_of(std::int64_t measured_at);

}  // namespace clhone::exports
