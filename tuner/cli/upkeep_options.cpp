#include "tuner/cli/upkeep_options.hpp"

#include <algorithm>
#include <memory>

#include "tuner/cli/upkeep_commands.hpp"

namespace clhone::cli {
namespace {

class UpkeepOptions {
 public:
  UpkeepOptions(CLI::App& app, const CommonOptions& common, std::function<int()>& action)
      : app_(app), common_(common), action_(action) {}

  void add_db() {
    CLI::App& db = *app_.add_subcommand("db", "Look after tuning databases")->require_subcommand(1);

    CLI::App* command = filtered(add(db, "list", "Show the winners", db_list));
    command->add_flag("--all", arguments_->all, "The best of every variant, not only the best variant");

    add(db, "check", "Look for damage, and for winners that the built-in specs refuse", db_check);

    add(db, "merge", "Add the trials of other databases: all of them, or none", db_merge)
        ->add_option("inputs", arguments_->inputs, "SQLite files or text exports")
        ->required();

    command = filtered(add(db, "export", "Write the winners to a file that can be shipped or reviewed", db_export));
    command
        ->add_option("output", arguments_->output,
                     "Text for .txt, .tsv or - (stdout), CSV for .csv, T4 for .json, otherwise SQLite")
        ->required();
    command->add_option("--format", arguments_->format, "Whatever the output's name")
        ->transform(CLI::IsMember({"text", "sqlite", "csv", "t4"}, CLI::ignore_case));
    command->add_flag("--all-trials", arguments_->all, "Every trial, not only the winners; T4 always has them all");
    CLI::Option* problem = command->add_option("--problem", arguments_->problem, "Only this problem, for CSV and T4");
    command->add_flag("--cold", arguments_->cold, "The problem's results on cold data")->needs(problem);

    filtered(add(db, "diff", "Show how the winners differ", db_diff))
        ->add_option("files", arguments_->inputs, "Before and after; after is the tuning database unless given")
        ->required()
        ->expected(1, 2);

    command = filtered(add(db, "prune", "Drop the trials that winners do not need, or else those named", db_prune));
    command->add_flag("--stale", arguments_->stale, "Trials of other kernel source than the built-in, winners too");
    command->add_flag("--failures", arguments_->failures, "Failed configs, so that they are tried again");
    command->add_flag("--all", arguments_->all, "Everything that --device and --operation select, winners too");
    command->add_flag("--dry-run", arguments_->dry_run, "Only count");
  }

  void add_report() {
    CLI::App* command = filtered(add(app_, "report", "Write the stored trials up as one HTML page", write_report));
    command->add_option("-o,--output", arguments_->output, "The page")->required();
    command->add_option("problems", arguments_->inputs, "Only these problems");
  }

 private:
  using Command = int (*)(const CommonOptions&, const UpkeepArguments&);

  CLI::App* add(CLI::App& parent, const char* name, const char* description, Command run) {
    CLI::App* command = parent.add_subcommand(name, description);
    return command->callback([*this, command, run] {
      take_shared_device(*command);
      action_ = [*this, run] { return run(common_, *arguments_); };
    });
  }

  /// The shared --device filters where it was typed, and never where it comes from CLHONE_DEVICE.
  void take_shared_device(const CLI::App& command) const {
    if (std::ranges::count(app_.parse_order(), app_.get_option("--device")) == 0) return;
    if (command.get_option_no_throw("--device") == nullptr) {
      throw CLI::ValidationError("--device", command.get_name() + " works on whole databases");
    }
    if (arguments_->device.empty()) arguments_->device = common_.device;
  }

  CLI::App* filtered(CLI::App* command) {
    command->add_option("--device", arguments_->device, "Only devices with this in their name (not CLHONE_DEVICE)");
    command->add_option("--operation", arguments_->operation, "Only this operation, such as gemm");
    return command;
  }

  CLI::App& app_;
  const CommonOptions& common_;
  std::function<int()>& action_;
  std::shared_ptr<UpkeepArguments> arguments_ = std::make_shared<UpkeepArguments>();
};

}  // namespace

void add_upkeep_commands(CLI::App& app, const CommonOptions& common, std::function<int()>& action) {
  UpkeepOptions options(app, common, action);
  options.add_db();
  options.add_report();
}

}  // namespace clhone::cli
