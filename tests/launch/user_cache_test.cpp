#include "src/support/user_cache.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "tests/support/device/messages.hpp"
#include "tests/support/sandbox.hpp"

namespace clhone::test {
namespace {

namespace fs = std::filesystem;

class Cache : public Sandbox {
 protected:
  [[nodiscard]] std::vector<fs::path> entries() const {
    return {fs::directory_iterator(cache_folder() / "entries"), fs::directory_iterator()};
  }

  /// Expects a new cache to warn once, and to give nothing of what was put before.
  static void expect_distrust() {
    UserCache next;
    const auto use = [&] {
      EXPECT_EQ(next.get("key"), std::nullopt);
      next.put("key", "other");
    };
    EXPECT_THAT(warnings_of(use), testing::ElementsAre(Mentions("without a cache", "only this user")));
  }

  UserCache cache;
};

TEST_F(Cache, GivesAnotherInstanceWhatWasPutUntilItIsRemoved) {
  const std::string content("with\0zero", 9);
  cache.put("key", content);
  EXPECT_EQ(UserCache().get("key"), content);
  EXPECT_EQ(cache.get("other"), std::nullopt);
  cache.remove("key");
  EXPECT_EQ(cache.get("key"), std::nullopt);
}

TEST_F(Cache, GivesNothingForAnEntryTruncatedAnywhere) {
  cache.put("key", "content");
  const fs::path entry = entries().at(0);
  for (std::uintmax_t size = fs::file_size(entry); size-- > 0;) {
    fs::resize_file(entry, size);
    EXPECT_EQ(cache.get("key"), std::nullopt) << size;
  }
}

TEST_F(Cache, PastItsBoundDropsWhatWasUsedLongestAgo) {
  const auto age = [](const fs::path& file, int hours) {
    fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::hours(hours));
  };
  cache.put("old but used", "content");
  age(entries().at(0), 3);
  const fs::path older = write("cache/clhone/entries/older", "");
  const fs::path newer = write("cache/clhone/entries/newer", "");
  for (const fs::path& sparse : {older, newer}) fs::resize_file(sparse, UserCache::kMaxBytes / 2);
  age(older, 2);
  age(newer, 1);

  EXPECT_TRUE(cache.get("old but used"));
  cache.put("new", "content");
  EXPECT_FALSE(fs::exists(older));
  EXPECT_TRUE(fs::exists(newer));
  EXPECT_TRUE(cache.get("old but used"));
  EXPECT_TRUE(cache.get("new"));
}

TEST_F(Cache, CarriesOnQuietlyAfterItsFolderIsDeleted) {
  cache.put("key", "first");
  fs::remove_all(cache_folder());
  EXPECT_THAT(warnings_of([&] { cache.put("key", "second"); }), testing::IsEmpty());
  EXPECT_EQ(cache.get("key"), "second");
}

TEST_F(Cache, OnAFullDiskWarnsOnceAndLeavesNoPartOfAnEntry) {
  constexpr rlim_t room = 4096;
  const auto overfill = [&] {
    rlimit former{};
    getrlimit(RLIMIT_FSIZE, &former);
    const rlimit small{room, former.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    for (const char* key : {"first", "second"}) cache.put(key, std::string(10 * room, 'x'));
    setrlimit(RLIMIT_FSIZE, &former);
  };
  EXPECT_THAT(warnings_of(overfill), testing::ElementsAre(Mentions("without a cache", "cannot write")));
  EXPECT_THAT(entries(), testing::IsEmpty());
}

TEST_F(Cache, IsNotTrustedWhereOthersMayWriteItOrSwapIt) {
  cache.put("key", "content");
  for (const fs::path& open : {cache_folder(), cache_folder() / "entries"}) {
    fs::permissions(open, fs::perms::all);
    expect_distrust();
    fs::permissions(open, fs::perms::owner_all);
  }
  EXPECT_EQ(UserCache().get("key"), "content");
}

TEST_F(Cache, IsNotTrustedWhereItIsAnotherUsers) {
  cache.put("key", "content");
  if (chown(cache_folder().c_str(), geteuid() + 1, getegid()) != 0) GTEST_SKIP() << "only root can give a folder away";
  expect_distrust();
}

}  // namespace
}  // namespace clhone::test
