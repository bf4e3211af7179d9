#pragma once

#include <sqlite3.h>

#include <memory>

#include "clhone/clhone.hpp"
#include "db/database.hpp"
#include "src/spec/catalog.hpp"
#include "src/spec/config.hpp"
#include "tests/support/device/messages.hpp"
#include "tests/support/device/on_device.hpp"
#include "tests/support/device/product.hpp"
#include "tests/support/device/row_sums.hpp"

namespace clhone::test {

/// Tests share this shape where they can, and with it the kernels that PoCL has compiled.
inline constexpr Gemm kRagged{.m = 35, .n = 67, .k = 19};
inline constexpr const char* kRaggedWord = "gemm:35x67x19";

/// Cuts any problem into the smallest slices, however fast the device is.
inline Options finest_split() { return {.max_launch = std::chrono::nanoseconds(1)}; }

inline void store(const std::filesystem::path& file, const db::Trial& trial) {
  db::Database::write(file).add({&trial, 1});
}

/// Goes behind clhone's back, as a person with the sqlite3 shell would. A transaction lasts as long as the result.
inline std::shared_ptr<sqlite3> execute_sql(const std::filesystem::path& file, const char* sql) {
  sqlite3* handle = nullptr;
  EXPECT_EQ(sqlite3_open(file.c_str(), &handle), SQLITE_OK);
  EXPECT_EQ(sqlite3_exec(handle, sql, nullptr, nullptr, nullptr), SQLITE_OK) << sqlite3_errmsg(handle);
  return {handle, sqlite3_close};
}

/// Adds the public library, and made-up tuning results, to OnDevice or UnderLayer.
template <typename Base>
class WithRuntime : public Base {
 protected:
  WithRuntime() { write_row_sums(*this); }

  /// A new one, which knows only what is on disk, like that of an application started now.
  [[nodiscard]] Runtime start(const Options& options = {}) const {
    return {this->context(), this->device.handle(), options};
  }

  [[nodiscard]] testing::AssertionResult multiplies(Runtime& runtime, const Gemm& shape = kRagged) const {
    const Product product(this->context, shape);
    runtime.gemm(this->queue(), product.call);
    return product.is_right(this->queue);
  }
  [[nodiscard]] testing::AssertionResult multiplies(const Gemm& shape = kRagged) const {
    Runtime runtime = start();
    return multiplies(runtime, shape);
  }

  /// A winner on this device, with the config that the problem gets by default.
  [[nodiscard]] db::Trial winner(const std::string& word) const {
    Catalog catalog;
    const Instance instance(parse_problem(word, catalog));
    return {.setting = this->device.info.setting,
            .problem = instance.key(),
            .config = default_configs(instance, this->device.info).front().key(),
            .seconds = 1e-4,
            .measured_at = 1};
  }

  /// A winner of the row sums, which `tag_of` tells from others.
  [[nodiscard]] db::Trial tagged(std::string_view sizes, int tag) const {
    db::Trial trial = winner(row_sums(sizes));
    trial.config.parameters = "TAG=" + std::to_string(tag);
    return trial;
  }
  static int tag_of(const Choice& choice) { return std::stoi(choice.parameters.at("TAG")); }
};

}  // namespace clhone::test
