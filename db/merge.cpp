#include "db/files.hpp"
#include "db/schema.hpp"
#include "db/text_format.hpp"
#include "db/upkeep.hpp"
#include "db/writer.hpp"

namespace clhone::db {
namespace {

void read_merge_input(const std::filesystem::path& file, const TrialVisitor& visit) {
  Connection input(file, Connection::Access::existing, long_patience);
  if (holds_text(input)) return parse_text_file(file, visit);
  verify_file(input);
  const Snapshot snapshot(input);
  if (!snapshot.has_tables()) return;
  const auto refuse_row = [&](const std::string& fault) { refuse(file, fault + "; pruning the file drops such rows"); };
  report_orphans(input, refuse_row);
  for_each_stored_trial(input, {}, visit, refuse_row);
}

MergeCounts merge_in_place(const std::filesystem::path& target, std::span<const std::filesystem::path> inputs) {
  const auto connection = open_for_writing(target);
  // Readers are locked out only once changes overflow the cache.
  connection->execute("PRAGMA cache_size = -65536");
  MergeCounts counts;
  Writer writer(*connection);
  for (const std::filesystem::path& input : inputs) {
    // The target would add nothing, and would wait for its own lock.
    if (same_file(input, target)) continue;
    read_merge_input(input, [&](const Contest& contest, const Measurement& measurement) {
      ++(writer.add(contest, measurement) ? counts.added : counts.already_present);
    });
  }
  writer.commit();
  return counts;
}

}  // namespace

MergeCounts merge(const std::filesystem::path& target, std::span<const std::filesystem::path> inputs) {
  if (!regular_file_exists(target)) {
    StagedFile staged(target);
    const MergeCounts counts = merge_in_place(staged.path(), inputs);
    if (staged.publish_if_absent()) return counts;
  }
  return merge_in_place(target, inputs);
}

}  // namespace clhone::db
