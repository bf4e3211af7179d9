#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <iostream>

#include "db/files.hpp"
#include "db/upkeep.hpp"
#include "src/support/fail.hpp"
#include "src/support/files.hpp"
#include "src/support/text.hpp"
#include "tuner/cli/common.hpp"
#include "tuner/cli/selection.hpp"
#include "tuner/export/csv.hpp"
#include "tuner/export/t4.hpp"
#include "tuner/report/winners.hpp"

namespace clhone::cli {
namespace {

std::string export_format(const UpkeepArguments& arguments) {
  if (!arguments.format.empty()) return arguments.format;
  const std::string name = lower_case(arguments.output);
  if (name == "-" || name.ends_with(".txt") || name.ends_with(".tsv")) return "text";
  if (name.ends_with(".csv")) return "csv";
  return name.ends_with(".json") ? "t4" : "sqlite";
}

exports::Rows selected_rows(db::Database& database, const db::ExportOptions& options,
                            const std::optional<db::ProblemKey>& problem) {
  return [&database, options, problem](const db::Database::Visitor& visit) {
    const auto visit_selected = [&](const db::Trial& trial) {
      if (!problem || trial.problem == *problem) visit(trial);
    };
    db::Filter filter = options.filter;
    if (problem && filter.operation.empty()) filter.operation = problem->operation;
    if (options.all_trials) return database.for_each_trial(filter, visit_selected);
    database.for_each_winner(filter, visit_selected);
  };
}

bool has_rows(const exports::Rows& rows) {
  bool found = false;
  rows([&](const db::Trial&) { found = true; });
  return found;
}

std::size_t write_staged(const std::filesystem::path& file, const std::function<std::size_t(std::ostream&)>& write) {
  db::StagedFile staged(file);
  std::ofstream out(staged.path(), std::ios::binary);
  const std::size_t count = out ? write(out) : 0;
  out.close();
  if (!out) fail("cannot write {}: {}", text_of(file), std::generic_category().message(errno));
  staged.publish();
  return count;
}

}  // namespace

int db_export(const CommonOptions& common, const UpkeepArguments& arguments) {
  const std::string format = export_format(arguments);
  const bool is_database = format == "text" || format == "sqlite";
  report::BuiltIns built_ins;
  const Selection selection(arguments, built_ins);
  const db::ExportOptions options{selection.exact_filter(), arguments.all || format == "t4"};
  const std::filesystem::path source = database_path(common);
  std::vector<std::filesystem::path> inputs{source};
  std::optional<db::ProblemKey> problem;
  if (!arguments.problem.empty()) {
    if (is_database) fail("--problem selects for CSV and T4 only; for a database use --operation");
    Catalog catalog;
    const Problem named = parse_problem(arguments.problem, catalog);
    problem = Instance(named).key(arguments.cold ? Data::cold : Data::warm);
    inputs.push_back(path_from(named.operation->label));
  }

  db::Database database = read_database(source);
  const exports::Rows rows = selected_rows(database, options, problem);
  if ((problem || !selection.is_everything()) && !has_rows(rows)) {
    fail("nothing in {} matches, so nothing was exported; see 'clhone db list'", text_of(source));
  }
  const auto write = [&](std::ostream& out) {
    if (format == "text") return db::export_text(database, out, options);
    return format == "csv" ? exports::write_csv(rows, out) : exports::write_t4(rows, out);
  };
  if (arguments.output == "-") {
    if (format == "sqlite" || common.json) {
      fail("only text can go to stdout; name a file for {}", format == "sqlite" ? "SQLite" : "--json");
    }
    write(std::cout);
    if (!std::cout.flush()) fail("cannot write the export to stdout");
    return 0;
  }

  const std::filesystem::path file = path_from(arguments.output);
  std::size_t trials = 0;
  if (is_database) {
    trials =
        db::export_file(database, file, format == "text" ? db::ExportFormat::text : db::ExportFormat::sqlite, options);
  } else {
    for (const std::filesystem::path& input : inputs) {
      if (db::same_file(file, input)) fail("{} is an input of this export; name another file", arguments.output);
    }
    trials = write_staged(file, write);
  }
  if (common.json) {
    print_json({{"file", arguments.output}, {"format", format}, {"trials", trials}});
  } else {
    fmt::print("Wrote {} to {}.\n", report::counted(trials, "trial"), arguments.output);
  }
  return 0;
}

}  // namespace clhone::cli
