#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "db/records.hpp"
#include "src/spec/catalog.hpp"
#include "tests/support/process.hpp"
#include "tests/support/sandbox.hpp"

namespace clhone::test {

using Json = nlohmann::json;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using testing::StartsWith;

inline const db::Setting kRoadrunner{{"gpu", "Acme", "Roadrunner 900", "r9", 40}, "Acme OpenCL", "1.0"};
inline const db::Setting kCoyote{{"gpu", "Acme", "Coyote", "c1", 8}, "Acme OpenCL", "1.0"};
inline constexpr const char* kSquare = "gemm:64x64x64";

/// Runs the command on made-up trials of the built-in kernels.
class UpkeepTest : public Sandbox {
 public:
  /// Of `kSquare` on `kRoadrunner`, a second after the last. `config` is a variant, then any parameters.
  db::Trial timed(const std::string& config, double seconds, const std::string& problem = kSquare);
  db::Trial failed(const std::string& config, const std::string& message = {}, const std::string& problem = kSquare);
  static db::Trial on(const db::Setting& setting, db::Trial trial);
  static db::Trial stale(db::Trial trial);

  void store(const std::vector<db::Trial>& trials) const { store_in(user_database(), trials); }
  static void store_in(const std::filesystem::path& file, const std::vector<db::Trial>& trials);
  static std::vector<db::Trial> trials_of(const std::filesystem::path& file);

  /// The stdout of a command that must succeed.
  static std::string output(const Arguments& arguments);
  static Json json(Arguments arguments);
  /// The stderr of a command that must fail.
  static std::string refusal(const Arguments& arguments);
  /// One field of each row of a JSON list.
  static std::vector<Json> column(const Arguments& arguments, const std::string& field);

  void remove_opencl();

  Catalog catalog;

 private:
  std::int64_t clock_ = 0;
};

}  // namespace clhone::test
