#include "clhone.h"
#include "tests/runtime/fixtures.hpp"

namespace clhone::test {
namespace {

class CApi : public WithRuntime<OnDevice> {
 protected:
  ~CApi() override { clhone_destroy(runtime); }

  void create(const clhone_options* options = nullptr) {
    ASSERT_EQ(clhone_create(context(), device.handle(), options, &runtime), CLHONE_SUCCESS) << clhone_last_error();
  }

  clhone_runtime* runtime = nullptr;
};

TEST_F(CApi, TurnsEveryErrorIntoAStatusAndAMessage) {
  EXPECT_EQ(clhone_open("no such", nullptr, &runtime), CLHONE_FAILURE);
  EXPECT_THAT(clhone_last_error(), Mentions("no such"));
  const clhone_options soon{.max_launch = "soon"};
  EXPECT_EQ(clhone_open(nullptr, &soon, &runtime), CLHONE_FAILURE);
  EXPECT_THAT(clhone_last_error(), Mentions("max_launch", "soon"));
  EXPECT_EQ(runtime, nullptr);

  clhone_gemm_call call = clhone_gemm_of(CLHONE_F32, 2, 2, 2);
  EXPECT_EQ(clhone_gemm(nullptr, queue(), &call, 0, nullptr, nullptr), CLHONE_NULL_ARGUMENT);
  EXPECT_STREQ(clhone_last_error(), "the runtime is null");
  create();
  EXPECT_EQ(clhone_gemm(runtime, queue(), nullptr, 0, nullptr, nullptr), CLHONE_NULL_ARGUMENT);
  EXPECT_EQ(clhone_gemm(runtime, queue(), &call, 1, nullptr, nullptr), CLHONE_NULL_ARGUMENT);
  EXPECT_EQ(clhone_prepare(runtime, nullptr), CLHONE_NULL_ARGUMENT);
  for (const auto& [field, name] :
       {std::pair(&call.type, "type"), std::pair(&call.layout, "layout"), std::pair(&call.transpose_b, "transpose")}) {
    *field = 101;
    EXPECT_EQ(clhone_host_gemm(runtime, &call, nullptr, nullptr, nullptr), CLHONE_FAILURE);
    EXPECT_THAT(clhone_last_error(), Mentions(name));
    *field = 0;
  }
}

TEST_F(CApi, RunsAListedBatchAfterAnEvent) {
  create();
  const cl::Buffer values = upload(context, {2, 3, 5});
  const cl::Buffer c = upload(context, {0, 0});
  const std::array<std::int64_t, 2> offsets{2, 1};
  clhone_gemm_call call = clhone_gemm_of(CLHONE_F32, 1, 1, 1);
  call.batch = 2;
  call.a = {values(), 0, CLHONE_PACKED, CLHONE_PACKED, offsets.data()};
  call.b = {values(), 0, CLHONE_PACKED, 0};
  call.c.buffer = c();
  cl::UserEvent gate(context);
  cl::Event done;
  ASSERT_EQ(clhone_gemm(runtime, queue(), &call, 1, &gate(), &done()), CLHONE_SUCCESS) << clhone_last_error();
  EXPECT_GT(done.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(), CL_RUNNING);
  gate.setStatus(CL_COMPLETE);
  EXPECT_THAT(download(queue, c), testing::ElementsAre(10, 6));
}

TEST_F(CApi, LaunchesAUsersKernel) {
  write("scale.cl", "kernel void scale(float factor, global float* x) { x[get_global_id(0)] *= factor; }");
  write("scale.toml", R"(sizes = { n = 2 }
[arguments]
factor = { type = "float", value = 2 }
x = { type = "float", shape = "n", access = "inout" }
[[steps]]
kernel = "scale"
global = ["n"]
)");
  create();
  const cl::Buffer x = upload(context, {1, 2, 3});
  const float factor = 5;
  const std::array<clhone_argument, 2> arguments{{{"factor", nullptr, &factor, sizeof(factor)}, {"x", x()}}};
  const auto launch = [&](std::size_t count) {
    return clhone_launch(runtime, queue(), "scale.toml:n=3", count, arguments.data(), 0, nullptr, nullptr);
  };
  EXPECT_EQ(launch(1), CLHONE_FAILURE);
  ASSERT_EQ(launch(2), CLHONE_SUCCESS) << clhone_last_error();
  EXPECT_THAT(download(queue, x), testing::ElementsAre(5, 10, 15));
}

TEST_F(CApi, LooksUpInTheApplicationsDatabase) {
  store(path("shipped.db"), tagged("rows=8,columns=8", 7));
  const std::array<const char*, 2> files{"shipped.db", nullptr};
  const clhone_options options{.application_databases = files.data()};
  create(&options);
  const clhone_choice* choice = nullptr;
  ASSERT_EQ(clhone_lookup(runtime, row_sums("rows=8,columns=8").c_str(), &choice), CLHONE_SUCCESS)
      << clhone_last_error();
  EXPECT_EQ(choice->match, CLHONE_MATCH_EXACT);
  EXPECT_EQ(choice->seconds, 1e-4);
  EXPECT_STREQ(choice->variant, "plain");
  ASSERT_EQ(choice->parameter_count, 1);
  EXPECT_STREQ(choice->parameters[0].value, "7");
  EXPECT_THAT(choice->build_options, Mentions("TAG=7"));
  EXPECT_THAT(choice->explanation, Mentions("shipped.db"));
  ASSERT_EQ(choice->step_count, 1);
  EXPECT_GE(choice->steps[0].global_size[0], 8);
  clhone_free_choice(choice);
}

}  // namespace
}  // namespace clhone::test
