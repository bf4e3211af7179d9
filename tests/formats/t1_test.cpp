#include <fmt/format.h>

#include "tests/formats/fixture.hpp"

namespace clhone::test {
namespace {

/// Wrong with 4 elements to a work-item.
constexpr const char* kScaleSource = R"(
kernel void scale(int n, float factor, global const float* x, global float* y) {
#ifdef kernel_tuner
  if (get_num_groups(0) != grid_size_x) return;
#endif
  for (int i = get_global_id(0) * work; i < min(n, (int)(get_global_id(0) + 1) * work); i++) {
    y[i] = factor * x[i] + (work == 4 && i == 77);
  }
})";

/// As Kernel Tuner's are written, down to a GlobalSize that it never reads.
constexpr const char* kKernelTunerFile = R"json({
  "ConfigurationSpace": {
    "TuningParameters": [
      {"Name": "block_size_x", "Type": "int", "Values": "[1, 2] + list(range(16, 33, 16))", "Default": [32]},
      {"Name": "work", "Type": "int", "Values": "[2**i for i in range(0, 3)]", "Default": "2"},
      {"Name": "halo", "Type": "int", "Values": "[3]", "Default": 1}
    ],
    "Conditions": [{"Expression": "4 < block_size_x * work <= 64", "Parameters": ["block_size_x", "work"]}]
  },
  "KernelSpecification": {
    "Language": "OpenCL", "KernelName": "scale", "KernelFile": "scale.cl", "CompilerOptions": [],
    "GlobalSizeType": "CUDA", "GlobalSize": {"X": "262144"}, "LocalSize": {"X": "block_size_x", "Y": "1", "Z": "1"},
    "ProblemSize": [1000], "GridDivX": ["block_size_x", "work"], "SharedMemory": 0, "Stream": null,
    "Arguments": [
      {"Name": "n", "Type": "int32", "MemoryType": "Scalar", "FillValue": 1000.0},
      {"Name": "work", "Type": "float", "MemoryType": "Scalar", "FillValue": 0.5},
      {"Name": "x", "Type": "float", "MemoryType": "Vector", "AccessType": "ReadOnly", "FillType": "Random",
       "FillValue": 1.0, "Size": "ProblemSize[0] + max(halo)"},
      {"Name": "y", "Type": "float", "MemoryType": "Vector", "AccessType": "WriteOnly", "FillType": "Constant",
       "FillValue": 0.0, "Size": "ProblemSize[0]", "Output": 1}
    ]
  }
})json";

constexpr const char* kKttFile = R"json({
  "ConfigurationSpace": {"TuningParameters": [{"Name": "work", "Type": "uint", "Values": "[4, 1, 2]"}]},
  "Search": {"Name": "Random"},
  "KernelSpecification": {
    "Language": "OpenCL", "KernelName": "scale", "KernelFile": "scale.cl", "CompilerOptions": ["", "-D ON=1 -w"],
    "GlobalSize": {"X": "128 / work"}, "LocalSize": {"X": "8"},
    "Arguments": [
      {"Type": "int32", "MemoryType": "Scalar", "FillType": "Constant", "FillValue": 128},
      {"Type": "float", "MemoryType": "Scalar", "FillValue": 3},
      {"Type": "float", "MemoryType": "Vector", "AccessType": "ReadOnly", "Size": 128, "TypeSize": 4,
       "FillType": "Generator", "DataSource": "1 + i * 0.25"},
      {"Name": "y", "Type": "float", "MemoryType": "Vector", "Size": 128, "FillValue": 0}
    ],
    "ReferenceArguments": [{"Name": "right", "TargetName": "y", "FillType": "Generator", "DataSource": "3 + i * 0.75",
                            "ValidationMethod": "SideBySideComparison", "ValidationThreshold": 0.01}]
  }
})json";

class T1 : public Sandbox {
 public:
  T1() { write("scale.cl", kScaleSource); }

  /// Writes p.json, with a value put at a JSON pointer.
  void write_changed(const char* file, const std::string& pointer, const Json& value) {
    Json changed = Json::parse(file);
    changed[Json::json_pointer(pointer)] = value;
    write("p.json", changed.dump());
  }
};

TEST_F(T1, CountsASpaceWithNoKernel) {
  std::filesystem::remove("scale.cl");
  write_changed(kKernelTunerFile, "/KernelSpecification/LocalSize/X", "undeclared");
  const Json counts = answer_to({"space", "p.json"});
  EXPECT_EQ(counts.at("total"), 12);
  EXPECT_EQ(counts.at("satisfying_constraints"), 6);
  EXPECT_THAT(complaint_at({"tune", "p.json"}),
              HasSubstr("p.json: KernelSpecification.KernelFile: cannot read scale.cl"));
}

TEST_F(T1, AnswersAQueryOfACudaKernelButDoesNotTuneIt) {
  write_changed(kKernelTunerFile, "/KernelSpecification/Language", "CUDA");
  const Json answer = answer_to({"query", "p.json"});
  EXPECT_EQ(answer.at("build_options"), "-Dblock_size_x=32 -Dwork=2 -Dhalo=3");
  EXPECT_EQ(answer.at("steps").at(0).at("global_size").at(0), 512);
  EXPECT_THAT(complaint_at({"tune", "p.json"}), HasSubstr("the kernel is CUDA"));
}

TEST_F(T1, TunesKernelTunersFileAndExportsWhatReplayReads) {
  write("p.json", kKernelTunerFile);
  const Json tuned = answer_to({"tune", "p.json", "--strategy", "exhaustive"}).at(0);
  EXPECT_EQ(tuned.at("trials"), 6);
  EXPECT_NE(tuned.at("config").at("work"), 4);
  const Json answer = answer_to({"query", "p.json"});
  EXPECT_EQ(answer.at("match"), "exact");
  EXPECT_EQ(answer.at("config"), tuned.at("config"));

  EXPECT_THAT(complaint_at({"db", "export", "p.json", "--problem", "p.json"}), HasSubstr("name another file"));
  answer_to({"db", "export", "t4.json", "--problem", "p.json"});
  EXPECT_EQ(answer_to({"replay", "t4.json", "--trials", "6"}).at("fraction_of_optimum"), 1);
  EXPECT_THAT(complaint_at({"tune", "t4.json"}), HasSubstr("T4 results"));
}

TEST_F(T1, ChecksKttsFileAgainstItsReferenceWithinItsBudget) {
  write_changed(kKttFile, "/Budget", Json::parse(R"([{"Type": "ConfigurationFraction", "BudgetValue": 0.3}])"));
  EXPECT_THAT(complaint_at({"tune", "p.json"}), HasSubstr("1 wrong_result"));
  const Json tuned = answer_to({"tune", "p.json", "--trials", "2"}).at(0);
  EXPECT_EQ(tuned.at("trials"), 2);
  EXPECT_EQ(tuned.at("failures"), Json::object());
}

TEST_F(T1, ReadsRawDataAndTakesItsThreshold) {
  const std::vector<float> twos(128, 2);
  write("twos.bin", {reinterpret_cast<const char*>(twos.data()), twos.size() * sizeof(float)});
  Json file = Json::parse(kKttFile);
  file["KernelSpecification"]["Arguments"][2].update({{"FillType", "BinaryRaw"}, {"DataSource", "twos.bin"}});
  file["KernelSpecification"]["ReferenceArguments"][0].update(
      {{"FillType", "Constant"}, {"FillValue", 6}, {"ValidationThreshold", 1.5}});
  file["Budget"] = {{{"Type", "ConfigurationCount"}, {"BudgetValue", 1}}};
  write("p.json", file.dump());
  const Json tuned = answer_to({"tune", "p.json"}).at(0);
  EXPECT_EQ(tuned.at("trials"), 1);
  EXPECT_EQ(tuned.at("config").at("work"), 4);
}

TEST_F(T1, AGlobalSizeCountsWorkItemsOrGroups) {
  for (const auto& [type, items] : {std::pair{Json(), 32}, {"OpenCL", 32}, {"CUDA", 256}}) {
    write_changed(kKttFile, "/KernelSpecification/GlobalSizeType", type);
    const Json answer = answer_to({"query", "p.json"});
    EXPECT_EQ(answer.at("steps").at(0).at("global_size").at(0), items);
    EXPECT_EQ(answer.at("build_options"), "-Dwork=4 -DON=1 -w");
  }
}

TEST_F(T1, AFileFromWindowsUnderAPathWithSpacesGivesTheSame) {
  write("p.json", kKernelTunerFile);
  write("my kernels/t1 files/p.json", with_crlf_and_mark(kKernelTunerFile));
  write("my kernels/scale.cl", with_crlf_and_mark(kScaleSource));
  const Json tuned = answer_to({"tune", "p.json", "--trials", "1"}).at(0);
  const Json answer = answer_to({"query", "my kernels/t1 files/p.json"});
  EXPECT_EQ(answer.at("config"), tuned.at("config"));
  EXPECT_EQ(answer.at("match"), "exact");
  EXPECT_EQ(answer.at("stale"), false);
}

struct Mistake {
  std::string pointer;
  Json value;
  std::string complaint;
};

TEST_F(T1, AMistakeInTheSpaceNamesItsField) {
  for (const auto& [pointer, value, complaint] : std::vector<Mistake>{
           {"Conditions/0/Expression", "wrok > 1",
            "Conditions[0].Expression: in \"wrok > 1\": unknown name 'wrok'; did you mean 'work'?"},
           {"Conditions/0/Expression", "8 % (work - 1)",
            "Conditions[0].Expression: in \"8 % (work - 1)\": division by zero"},
           {"TuningParameters/1/Values", "[10**10**10]",
            "TuningParameters[1].Values: in \"[10**10**10]\": the result does not fit"},
           {"TuningParameters/1/Values", "range(10**12)",
            "TuningParameters[1].Values: in \"range(10**12)\": a list or string is longer"},
           {"TuningParameters/1/Values", "range(10**5)", "TuningParameters[1].Values: has 100000 values"},
           {"TuningParameters/1/Values", "open('x')", "TuningParameters[1].Values: in \"open('x')\": unknown function"},
           {"TuningParameters/2/Values", "['1 -DX']",
            "TuningParameters[2].Values: '1 -DX' cannot be given to the compiler"},
           {"TuningParameters/1/Values", nullptr, "TuningParameters[1].Values: is missing"},
           {"TuningParameters/1/Name", "x]\nsource", "TuningParameters[1].Name: must be a name"},
           {"TuningParameters/2/Name", "work", "TuningParameters[2].Name: two parameters"}}) {
    write_changed(kKernelTunerFile, "/ConfigurationSpace/" + pointer, value);
    EXPECT_THAT(complaint_at({"space", "p.json"}), HasSubstr("p.json: ConfigurationSpace." + complaint));
  }
  write_changed(kKttFile, "/ConfigurationSpace/Condition", Json::array());
  EXPECT_THAT(complaint_at({"space", "p.json"}), HasSubstr("did you mean 'Conditions'?"));
  write("p.json", "{\n\"ConfigurationSpace\": {,}}");
  EXPECT_THAT(complaint_at({"space", "p.json"}), HasSubstr("line 2"));
  write("p.json", fmt::format("{:[>100000}{:]>100000}", "", ""));
  EXPECT_THAT(complaint_at({"space", "p.json"}), HasSubstr("must be an object"));
}

TEST_F(T1, WhatKeepsAKernelFromBeingTunedIsNamed) {
  for (const auto& [pointer, value, complaint] : std::vector<Mistake>{
           {"Arguments/2/FillType", "BinaryHDF", "Arguments[2].FillType: clhone does not support BinaryHDF"},
           {"Arguments/2/MemoryType", "Symbol", "Arguments[2].MemoryType: clhone does not support symbols"},
           {"Arguments/2/Type", "custom", "Arguments[2].Type: clhone does not support custom types"},
           {"Arguments/2/Type", "flaot", "Arguments[2].Type: "},
           {"Arguments/2/AccessType", "ReadOnyl", "Arguments[2].AccessType: 'ReadOnyl' is none of"},
           {"Arguments/2/DataSource", "j", "Arguments[2].DataSource: in \"j\": unknown name"},
           {"ReferenceArguments/0/TargetName", "z", "ReferenceArguments[0].TargetName: 'z' names no"},
           {"ReferenceArguments/0/ValidationMethod", "AbsoluteDifference",
            "ReferenceArguments[0].ValidationMethod: clhone does not"},
           {"CompilerOptions/0", "-I/usr", "CompilerOptions[0]: clhone does not support include folders"},
           {"SharedMemory", 64, "SharedMemory: clhone does not support dynamic shared memory"}}) {
    write_changed(kKttFile, "/KernelSpecification/" + pointer, value);
    EXPECT_THAT(complaint_at({"tune", "p.json"}), HasSubstr("p.json: KernelSpecification." + complaint));
    EXPECT_EQ(answer_to({"space", "p.json"}).at("valid"), 3);
  }
}

}  // namespace
}  // namespace clhone::test
