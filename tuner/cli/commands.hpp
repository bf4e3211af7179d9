#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tuner/search/replay.hpp"

// Each command, with its options as typed. It prints its result and returns the exit status, or throws.
namespace clhone::cli {

struct CommonOptions {
  std::string database;
  std::string device;
  std::string max_launch;
  std::string log_level;
  bool json = false;
  bool cold = false;  ///< Of tune, query and bench.
};

int devices(const CommonOptions& common);
int space(const CommonOptions& common, const std::string& word);
/// `format` is "text", "json", "defines", "header", or empty to go by `common.json`.
int query(const CommonOptions& common, const std::string& word, const std::string& format, bool explain);
int bench(const CommonOptions& common, const std::vector<std::string>& words, bool with_host);
int replay(const CommonOptions& common, const std::string& file, const search::ReplayOptions& options);

struct InitArguments {
  std::string source;
  std::string kernel;
  std::string output;
};

int init_spec(const CommonOptions& common, const InitArguments& arguments);

struct TuneArguments {
  std::vector<std::string> problems;
  std::vector<std::string> workload_files;
  std::optional<std::string> budget;
  std::optional<std::size_t> trials;
  search::Strategy strategy = search::Strategy::model;
  std::optional<std::uint64_t> seed;
  std::string shard = "1/1";
  bool no_hints = false;
  bool json_progress = false;
  bool break_even = false;
  std::optional<std::size_t> workers;
  std::string build_timeout = "30s";
  std::string run_timeout = "10s";
};

int tune(const CommonOptions& common, const TuneArguments& arguments);

}  // namespace clhone::cli
