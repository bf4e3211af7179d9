#pragma once

#include <CLI/CLI.hpp>
#include <functional>

#include "tuner/cli/commands.hpp"

namespace clhone::cli {

/// Adds `db` and `report` to `app`. Parsing one of them sets `action`.
void add_upkeep_commands(CLI::App& app, const CommonOptions& common, std::function<int()>& action);

}  // namespace clhone::cli
