// Parses the command line, and calls the command.
#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "src/device/opencl.hpp"
#include "src/support/log.hpp"
#include "src/support/text.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/upkeep_options.hpp"
#include "tuner/workers/worker.hpp"

namespace clhone::cli {
namespace {

constexpr const char* kProblemHelp = "A problem, such as gemm:1024x1024x1024, blur.toml:width=640 or a T1 .json file";
constexpr const char* kColdHelp = "Time on inputs that are not in the device's cache";

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "clhone " CLHONE_VERSION);
    app_.fallthrough()->require_subcommand(0, 1);
    app_.footer("Every command also takes --db, --device, --max-launch, --log-level and --json.");
    app_.add_option("--db", common_.database, "The tuning database")->envname("CLHONE_DB");
    app_.add_option("--device", common_.device, "An index, part of a name, gpu or cpu; for tune also all")
        ->envname("CLHONE_DEVICE");
    app_.add_option("--max-launch", common_.max_launch,
                    "The longest kernel launch (100ms); 0 for no limit (Env:CLHONE_MAX_LAUNCH)");
    app_.add_option("--log-level", common_.log_level, "debug, info, warning, error or off")->envname("CLHONE_LOG");
    app_.add_flag("--json", common_.json, "Print the result as JSON");
    add_inspections();
    add_init();
    add_bench();
    add_tune();
    add_replay();
    add_upkeep_commands(app_, common_, action_);
    add(app_, "worker", "",
        [this]() -> int { serve_as_worker(common_.device, word_, parse_duration(common_.max_launch, "--max-launch")); })
        ->group("")
        ->add_option("model", word_);
  }

  int run(int count, char** arguments) {
    try {
      app_.parse(count, arguments);
      if (!action_) throw CLI::RequiredError("A command");
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : 2;
    }
    if (!common_.log_level.empty()) log::set_level(common_.log_level);
    return action_();
  }

 private:
  CLI::App* add(CLI::App& parent, const char* name, const char* description, const std::function<int()>& action) {
    return parent.add_subcommand(name, description)->callback([this, action] { action_ = action; });
  }

  static void add_strategy(CLI::App& command, search::Strategy& strategy) {
    const std::map<std::string, search::Strategy> names{{"model", search::Strategy::model},
                                                        {"random", search::Strategy::random},
                                                        {"exhaustive", search::Strategy::exhaustive}};
    command
        .add_option_function<std::string>(
            "--strategy", [names, &strategy](const std::string& name) { strategy = names.at(name); },
            "How to search (model)")
        ->transform(CLI::IsMember(names, CLI::ignore_case));
  }

  static CLI::Validator count_up_to(int most) { return CLI::Range(1, most); }

  void add_inspections() {
    add(app_, "devices", "List the devices and their limits", [this] { return devices(common_); });
    add(app_, "space", "Count a problem's configs, and those pruned, by reason",
        [this] { return space(common_, word_); })
        ->add_option("problem", word_, kProblemHelp)
        ->required();
    CLI::App* command = add(app_, "query", "Show what an application would get",
                            [this] { return query(common_, word_, format_, explain_); });
    command->add_option("problem", word_, kProblemHelp)->required();
    command->add_flag("--explain", explain_, "Say why");
    command->add_option("--format", format_, "defines: the build options; header: C macros, with the work sizes")
        ->transform(CLI::IsMember({"text", "json", "defines", "header"}, CLI::ignore_case));
    command->add_flag("--cold", common_.cold, "Prefer the results of tune --cold (Env:CLHONE_COLD=1)");
  }

  void add_init() {
    CLI::App* command =
        add(app_, "init", "Draft a spec for a kernel of your own", [this] { return init_spec(common_, init_); });
    command->add_option("source", init_.source, "A file of OpenCL C")->required();
    command->add_option("--kernel", init_.kernel, "Which of its kernels (the first)");
    command->add_option("-o,--output", init_.output, "The spec, or - for stdout (the source's name with .toml)");
  }

  void add_bench() {
    CLI::App* command = add(app_, "bench", "Run problems through the library, check them and time them",
                            [this] { return bench(common_, words_, with_host_); });
    command->add_option("problems", words_, fmt::format("{}; it may hold a range, as in batch=1..1000", kProblemHelp))
        ->required();
    command->add_flag("--cold", common_.cold, kColdHelp);
    command->add_flag("--host", with_host_,
                      "Also time the host's BLAS (Env:CLHONE_HOST_BLAS), and the device with transfers");
  }

  void add_tune() {
    CLI::App* command = add(app_, "tune", "Find and store the best configs; with no problem, for the usual shapes",
                            [this] { return tune(common_, tune_); });
    command->add_option("problems", tune_.problems, kProblemHelp);
    command->add_option("--from", tune_.workload_files, "A file of problems, such as CLHONE_RECORD writes")
        ->allow_extra_args(false);
    command->add_option("--budget", tune_.budget, "The time for all problems, such as 60s (until it no longer gains)");
    command->add_option("--trials", tune_.trials, "The most new trials for each problem")
        ->check(count_up_to(1'000'000'000));
    add_strategy(*command, tune_.strategy);
    command->add_option("--seed", tune_.seed, "The search's seed (random)");
    command->add_option("--shard", tune_.shard, "Do part I of N of the work, as I/N");
    command->add_flag("--cold", common_.cold, kColdHelp);
    command->add_flag("--no-hints", tune_.no_hints, "Start from neither the defaults nor other results");
    command->add_flag("--json-progress", tune_.json_progress, "Show progress as lines of JSON, for a program to read");
    command
        ->add_flag("--break-even", tune_.break_even, "Only measure from which size libclhone_cblas.so should offload")
        ->excludes("problems", "--from");
    command->add_option("--workers", tune_.workers, "Processes that build at once (one for each core)")
        ->check(count_up_to(256));
    command->add_option("--build-timeout", tune_.build_timeout, "When a compiler counts as hung (30s)");
    command->add_option("--run-timeout", tune_.run_timeout, "When a kernel counts as endless (10s)");
  }

  void add_replay() {
    CLI::App* command = add(app_, "replay", "Run the search on a recorded T4 space",
                            [this] { return replay(common_, word_, replay_); });
    command->add_option("file", word_, "T4 results, gzipped or not")->required();
    command->add_option("--trials", replay_.trials, "Trials in each run (100)")->check(count_up_to(1'000'000));
    command->add_option("--seeds", replay_.seeds, "Runs to average (1)")->check(count_up_to(1'000'000));
    command->add_option("--seed", replay_.first_seed, "The first run's seed (0)");
    add_strategy(*command, replay_.strategy);
    command->add_option("--in-flight", replay_.in_flight, "Trials that await their result at once (1)");
    command->add_option("--noise", replay_.noise, "Relative timing noise, such as 0.03");
    command->add_option("--idle-parameters", replay_.idle_parameters, "Parameters to add that do nothing");
  }

  CLI::App app_{"Tunes OpenCL kernels, and keeps the winners for applications.", "clhone"};
  std::function<int()> action_;
  CommonOptions common_;
  std::string word_;
  std::vector<std::string> words_;
  std::string format_;
  bool explain_ = false;
  bool with_host_ = false;
  InitArguments init_;
  TuneArguments tune_;
  search::ReplayOptions replay_;
};

}  // namespace
}  // namespace clhone::cli

int main(int count, char** arguments) {
  try {
    const int status = clhone::cli::CommandLine().run(count, arguments);
    if (std::fflush(stdout) == 0) return status;
    std::perror("clhone: cannot write the result");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "clhone: %s\n", clhone::describe(error).c_str());
  }
  return 1;
}
