#include "tuner/search/recorded_space.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <zlib.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <string>

#include "clhone/error.hpp"

namespace clhone::search::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string t4_result(const std::string& config, const std::string& time, const std::string& invalidity = "correct") {
  return R"({"times": {"runtimes": [99, {"results": 1}]}, "configuration": {)" + config + R"(}, "invalidity": ")" +
         invalidity + R"(", "measurements": [{"name": "power", "value": 7}, {"name": "time", "value": )" + time + "}]}";
}

std::string t4_text(const std::vector<std::string>& results) {
  std::string list;
  for (const std::string& result : results) list += (list.empty() ? "" : ",\r\n") + result;
  return R"({"metadata": {"results": [[1]]}, "results": [)" + list + R"(], "version": ["1.0"]})";
}

class T4File : public ::testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove(path); }

  void write(const std::string& text) const { std::ofstream{path, std::ios::binary} << text; }

  void write_gzipped(const std::string& text) const {
    gzFile file = gzopen(path.string().c_str(), "wb1");
    gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
    gzclose(file);
  }

  void expect_refusal(const std::string& cause) const {
    EXPECT_THAT([&] { (void)read_recorded_space(path); },
                ::testing::ThrowsMessage<Error>(AllOf(HasSubstr(path.string()), HasSubstr(cause))));
  }

  const std::filesystem::path path = ::testing::TempDir() + "clhone_t4_" + std::to_string(std::random_device{}());
  const std::string one_result = t4_result(R"("x": 1)", "2.5");
};

TEST_F(T4File, GivesSortedValuesTimesAndFailures) {
  write(t4_text({t4_result(R"("x": 16, "y": 0.5)", "3"), t4_result(R"("y": 0.25, "x": 2)", "1.5"),
                 t4_result(R"("x": 4, "y": 0.5)", "0.1", "compile"), t4_result(R"("x": 2.0, "y": 0.5)", R"("Failed")"),
                 t4_result(R"("x": 4, "y": 0.25)", "0")}));
  const RecordedSpace space = read_recorded_space(path);
  EXPECT_THAT(space.parameters, ElementsAre("x", "y"));
  EXPECT_THAT(space.values, ElementsAre(ElementsAre(2, 4, 16), ElementsAre(0.25, 0.5)));
  EXPECT_EQ(space.times, (decltype(space.times){{{2, 1}, 3}, {{0, 0}, 1.5}, {{1, 1}, {}}, {{0, 1}, {}}, {{1, 0}, {}}}));
}

TEST_F(T4File, NumbersValuesThatAreNotNumbers) {
  write(t4_text({t4_result(R"("flag": true, "list": [16, 2], "mixed": 8, "text": "row")", "1"),
                 t4_result(R"("flag": false, "list": [4, 2], "mixed": "auto", "text": "col")", "2")}));
  const RecordedSpace space = read_recorded_space(path);
  EXPECT_THAT(space.values, ::testing::Each(ElementsAre(0, 1)));
  EXPECT_EQ(space.times.at({1, 1, 0, 1}), 1);
}

TEST_F(T4File, KeepsTheBetterTimeOfARepeatedConfig) {
  write(t4_text({one_result, t4_result(R"("x": 1)", "2"), t4_result(R"("x": 1)", "1", "runtime"), one_result}));
  EXPECT_EQ(read_recorded_space(path).times.at({0}), 2);
}

TEST_F(T4File, MayBeGzippedAndStartWithAByteOrderMark) {
  write_gzipped("\xEF\xBB\xBF" + t4_text({one_result}) + "\r\n");
  EXPECT_EQ(read_recorded_space(path).times.at({0}), 2.5);
}

TEST_F(T4File, IsRefusedWhenMissingOrAFolder) {
  expect_refusal("No such file");
  std::filesystem::create_directory(path);
  expect_refusal("directory");
}

TEST_F(T4File, IsRefusedWhenItsGzipDataIsCutShortOrDamaged) {
  write_gzipped(t4_text({one_result}));
  std::filesystem::resize_file(path, std::filesystem::file_size(path) - 8);
  expect_refusal("cut short");
  std::ofstream{path, std::ios::binary | std::ios::app} << "checksum";
  expect_refusal("damaged");
}

TEST_F(T4File, IsRefusedWithTheCauseWhenMalformed) {
  const std::vector<std::pair<std::string, std::string>> causes{
      {"", "empty"},
      {"{\n\"results\": [}", "not valid JSON: parse error at line 2"},
      {"[1, 2]", "no \"results\""},
      {t4_text({}), "no \"results\""},
      {R"({"results": {"a": 1}})", "not a list"},
      {t4_text({one_result, "3"}), "result 2 is not an object"},
      {t4_text({"{}"}), "result 1 has no \"configuration\""},
      {t4_text({one_result, t4_result(R"("y": 1)", "1")}), "result 2 lacks the parameter \"x\""},
      {t4_text({one_result, t4_result(R"("x": 1, "y": 1)", "1")}), "result 2 has more parameters"},
      {t4_text({t4_result(R"("x": 1)", "1", "compile")}), "no result is \"correct\""},
      {std::string(100, '['), "deeper than 64"},
      {R"({"note": ")" + std::string(std::size_t{17} << 20, 'x'), "exceeds 16 MiB"},
  };
  for (const auto& [text, cause] : causes) {
    write(text);
    expect_refusal(cause);
  }
}

}  // namespace
}  // namespace clhone::search::testing
