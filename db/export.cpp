#include <cerrno>
#include <fstream>
#include <system_error>

#include "db/files.hpp"
#include "db/ranking.hpp"
#include "db/schema.hpp"
#include "db/text_format.hpp"
#include "db/upkeep.hpp"
#include "db/writer.hpp"

namespace clhone::db {
namespace {

std::size_t for_each_exported(Connection& source, const ExportOptions& options, const TrialVisitor& visit) {
  const Snapshot snapshot(source);
  std::size_t count = 0;
  if (!snapshot.has_tables()) return count;
  for_each_contest(source, options.filter, [&](std::int64_t id, const Contest& contest) {
    const auto emit = [&](const Measurement& measurement) {
      visit(contest, measurement);
      ++count;
    };
    if (options.all_trials) return for_each_measurement(source, id, emit);
    for_each_decisive(source, id, emit);
  });
  return count;
}

std::size_t write_sqlite_export(Database& source, const std::filesystem::path& file, const ExportOptions& options) {
  const auto connection = open_for_writing(file);
  Writer writer(*connection);
  const std::size_t count =
      for_each_exported(source.connection(), options,
                        [&](const Contest& contest, const Measurement& each) { writer.add(contest, each); });
  writer.commit();
  return count;
}

std::size_t write_text_export(Database& source, const std::filesystem::path& file, const ExportOptions& options) {
  std::ofstream out(file, std::ios::binary);
  const std::size_t count = out ? export_text(source, out, options) : 0;
  out.close();
  if (!out) refuse(file, "cannot be written: " + std::generic_category().message(errno != 0 ? errno : EIO));
  return count;
}

}  // namespace

std::size_t export_text(Database& source, std::ostream& out, const ExportOptions& options) {
  TextPrinter printer(out);
  const std::size_t count =
      for_each_exported(source.connection(), options,
                        [&](const Contest& contest, const Measurement& each) { printer.print(contest, each); });
  printer.finish();
  return count;
}

std::size_t export_file(Database& source, const std::filesystem::path& file, ExportFormat format,
                        const ExportOptions& options) {
  if (regular_file_exists(file) && same_file(file, source.connection().file())) {
    refuse(file, "is the database being exported; name another file");
  }
  StagedFile staged(file);
  const std::size_t count = format == ExportFormat::text ? write_text_export(source, staged.path(), options)
                                                         : write_sqlite_export(source, staged.path(), options);
  staged.publish();
  return count;
}

}  // namespace clhone::db
