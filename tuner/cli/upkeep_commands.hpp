#pragma once

#include <string>
#include <vector>

#include "tuner/cli/commands.hpp"

// The commands that work on whole databases, as in commands.hpp.
namespace clhone::cli {

struct UpkeepArguments {
  std::string device;  ///< Part of a stored name, and only ever from the command line.
  std::string operation;
  std::vector<std::string> inputs;
  std::string output;
  std::string format;  ///< "text", "sqlite", "csv", "t4", or empty to go by the output's name.
  std::string problem;
  bool cold = false;  ///< Of the problem.
  bool all = false;
  bool stale = false;
  bool failures = false;
  bool dry_run = false;
};

int db_list(const CommonOptions& common, const UpkeepArguments& arguments);
int db_check(const CommonOptions& common, const UpkeepArguments& arguments);
int db_diff(const CommonOptions& common, const UpkeepArguments& arguments);
int db_merge(const CommonOptions& common, const UpkeepArguments& arguments);
int db_export(const CommonOptions& common, const UpkeepArguments& arguments);
int db_prune(const CommonOptions& common, const UpkeepArguments& arguments);
int write_report(const CommonOptions& common, const UpkeepArguments& arguments);

}  // namespace clhone::cli
