#include "tests/formats/fixture.hpp"

namespace clhone::test {
namespace {

using SpecLimits = Sandbox;

TEST_F(SpecLimits, AKeyOfEndlessPartsIsRefused) {
  for (const auto& [parts, complaint] : {std::pair{10'000, "unknown key"}, {500'000, "10000 dots at most"}}) {
    std::string key;
    for (int part = 0; part < parts; ++part) key += "a.";
    write("k.toml", key + "a = 1");
    EXPECT_THAT(complaint_at({"space", "k.toml"}), HasSubstr(complaint));
  }
}

TEST_F(SpecLimits, EndlessValuesAreRefusedWithTheirLine) {
  for (const auto& [values, complaint] :
       {std::pair{"[10**10**10]", "64 bits"}, {"range(10**12)", "limit of 1000000"}}) {
    write("k.toml", std::string("source = false\nparameters.TILE = '") + values + "'");
    EXPECT_THAT(complaint_at({"space", "k.toml"}), AllOf(HasSubstr("k.toml:2:"), HasSubstr(complaint)));
  }
}

}  // namespace
}  // namespace clhone::test
