#include <numeric>

#include "clhone/clhone.hpp"
#include "tests/single_kernel/fixture.hpp"
#include "tests/support/device/on_device.hpp"

namespace clhone::test {
namespace {

class Launch : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    std::iota(counting.begin(), counting.end(), 0.0F);
    x = upload(context, counting);
    y = upload(context, std::vector<float>(counting.size(), 1));
  }

  [[nodiscard]] Runtime start(const Options& options = {}) const { return {context(), device.handle(), options}; }
  [[nodiscard]] std::vector<float> line(float slope, float base = 0) const {
    std::vector<float> values = counting;
    for (float& value : values) value = slope * value + base;
    return values;
  }

  std::vector<float> counting = std::vector<float>(1000);
  cl::Buffer x;
  cl::Buffer y;
};

TEST_F(Launch, RunsOnTheCallersArgumentsWithTheSpecsScalarsUnlessTheyAreGiven) {
  write_scale(*this, {"fast"});
  Runtime runtime = start();
  const float half = 0.5F;
  runtime.launch(queue(), kScale, {{"y", y()}, {"x", x()}, {"factor", 3}});
  EXPECT_EQ(download(queue, y), line(3));
  runtime.launch(queue(), kScale, {{"x", x()}, {"y", y()}});
  EXPECT_EQ(download(queue, y), line(2));
  runtime.launch(queue(), kScale, {{"x", x()}, {"y", y()}, {"factor", std::as_bytes(std::span(&half, 1))}});
  EXPECT_EQ(download(queue, y), line(0.5));
}

TEST_F(Launch, TakesTheSpecTheSourceAndItsHeadersFromMemoryAndFindsWhatWasTunedFromDisk) {
  if (!device.info.is_cpu()) GTEST_SKIP() << "a GPU's compiler may remove the slow mode's delay";
  write_scale(*this, {"slow", "fast"});
  ASSERT_EQ(run_clhone({"tune", kScale}).status, 0);
  Options options;
  for (const char* file : {kScale, "scale.cl", "modes.h"}) {
    options.files[std::string("built in/") + file] = "\xEF\xBB\xBF" + content_of(path(file));
    std::filesystem::remove(path(file));
  }
  Runtime runtime = start(options);
  const Choice choice = runtime.lookup("built in/scale.toml");
  EXPECT_EQ(choice.match, Match::exact);
  EXPECT_FALSE(choice.stale);
  EXPECT_EQ(choice.build_options, "-DMODE=fast");
  const Choice::Step step = runtime.lookup("built in/scale.toml:n=1001").steps.at(0);
  EXPECT_THAT(step.global_size, ElementsAre(1008));
  EXPECT_THAT(step.local_size, ElementsAre(8));
  runtime.launch(queue(), "built in/scale.toml", {{"x", x()}, {"y", y()}});
  EXPECT_EQ(download(queue, y), line(2));
}

TEST_F(Launch, OfASplitInPlaceKernelWaitsForItsEventAndTouchesEachElementOnce) {
  write_scale(*this, {"adds"}, "");
  edit(*this, kScale, "\"out\"", "\"inout\"");
  Runtime runtime = start({.max_launch = std::chrono::nanoseconds(1)});
  const cl::CommandQueue other = make_queue(has_out_of_order_queues() ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
  cl::UserEvent gate(context);
  cl::Event done;
  runtime.launch(other(), kScale, {{"x", x()}, {"y", y()}}, {&gate(), 1}, &done());
  EXPECT_GT(done.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(), CL_RUNNING);
  gate.setStatus(CL_COMPLETE);
  done.wait();
  EXPECT_EQ(download(queue, y), line(2, 1));
}

TEST_F(Launch, WithoutItsTestDataWarnsAndRunsWhole) {
  write_scale(*this, {"fast"});
  edit(*this, kScale, "shape = \"n\" }", "shape = \"n\", file = 'left behind.npy' }");
  EXPECT_THAT(warnings_of([&] {
                start().launch(queue(), kScale, {{"x", x()}, {"y", y()}});
              }),
              ElementsAre(Mentions("not splitting", "left behind.npy")));
  EXPECT_EQ(download(queue, y), line(2));
}

TEST_F(Launch, NeedsNoTestDataNearAProblemThatWasTuned) {
  write_scale(*this, {"fast"});
  write("x.bin", raw_file(counting));
  edit(*this, kScale, "shape = \"n\" }", "shape = \"n\", file = 'x.bin' }");
  ASSERT_EQ(run_clhone({"tune", kScale}).status, 0);
  Runtime runtime = start({.max_launch = std::chrono::seconds(10)});
  EXPECT_THAT(warnings_of([&] { runtime.launch(queue(), "scale.toml:900", {{"x", x()}, {"y", y()}}); }), IsEmpty());
  EXPECT_EQ(download(queue, y).at(899), 1798);
  EXPECT_EQ(download(queue, y).at(900), 1);
}

TEST_F(Launch, NamesTheArgumentAtFaultAndRunsNothing) {
  write_scale(*this, {"fast"});
  Runtime runtime = start();
  const auto error = [&](std::initializer_list<NamedArgument> arguments, const char* problem = kScale) {
    return error_of([&] { runtime.launch(queue(), problem, arguments); });
  };
  const double wide = 1;
  EXPECT_THAT(error({{"x", x()}}), HasSubstr("'y' is not given"));
  EXPECT_THAT(error({{"x", x()}, {"y", y()}, {"facter", 1}}), HasSubstr("did you mean 'factor'"));
  EXPECT_THAT(error({{"x", x()}, {"y", y()}, {"n", 5}}), Mentions("'n'", "follow from the spec"));
  EXPECT_THAT(error({{"x", x()}, {"x", y()}}), Mentions("'x'", "twice"));
  EXPECT_THAT(error({{"x", 1.5}, {"y", y()}}), Mentions("'x'", "is a buffer"));
  EXPECT_THAT(error({{"factor", x()}}), Mentions("'factor'", "is a scalar"));
  EXPECT_THAT(error({{"factor", std::as_bytes(std::span(&wide, 1))}}), Mentions("4 bytes", "8 were"));
  EXPECT_THAT(error({{"x", x()}, {"y", y()}}, "scale.toml:1001"), Mentions("buffer of x is too small", "1001"));
  EXPECT_THAT(error({}, "gemm:4x4x4"), HasSubstr("a call of its own"));
  EXPECT_EQ(download(queue, y), line(0, 1));
}

}  // namespace
}  // namespace clhone::test
