#include "tests/formats/fixture.hpp"

namespace clhone::test {
namespace {

constexpr const char* kTiledProduct = R"(// kernel void commented_out(int x) {}
#include "types.h"
#ifndef TILE
#define TILE 8
#endif
#define PAD 1
kernel void product_plain(int M, int N, unsigned K, global const real* A, global const real* B, global real* C) {
  const int column = get_global_id(0), row = get_global_id(1);
  real sum = 0;
  for (int k = 0; k < K; k++) sum += A[row * K + k] * B[k * N + column];
  C[row * N + column] = sum;
}
__kernel void product(const int M, const int N, const unsigned int K, __global real* A, const __global real* B,
                      __global real* restrict C) {
  const int x = get_local_id(0), y = get_local_id(1);
  const int column = get_group_id(0) * TILE + x, row = get_global_id(1);
  __local real a[TILE][TILE + PAD], b[TILE][TILE];
  real sum = 0.0f;
  for (int t = 0; t < K / TILE; t++) {
    a[y][x] = A[row * K + t * TILE + x];
    b[y][x] = B[(t * TILE + y) * N + column];
    barrier(CLK_LOCAL_MEM_FENCE);
#if UNROLLED && !defined(NEVER)
#pragma unroll FACTOR
#endif
    for (int k = 0; k < TILE; k++) sum += a[y][k] * b[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  C[row * N + column] = sum;
}
)";

class Init : public Sandbox {
 public:
  Init() { write("types.h", "typedef float real;\n"); }

  std::string draft_of(const std::string& source, const Arguments& options = {}) {
    write("k.cl", source);
    std::filesystem::remove("k.toml");
    Arguments arguments{"init", "k.cl"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    answer_to(arguments);
    EXPECT_GT(answer_to({"space", "k.toml"}).at("valid"), 0);
    return content_of("k.toml");
  }
};

TEST_F(Init, DraftsASpecThatTunesAsItIs) {
  EXPECT_THAT(draft_of(kTiledProduct),
              AllOf(HasSubstr("TILE = { values = [2, 4, 8, 16, 32], default = 8 }"), HasSubstr("UNROLLED = [0, 1]"),
                    HasSubstr("FACTOR = [1, 2, 4, 8]"), HasSubstr("[variables]\nPAD = 1"), Not(HasSubstr("NEVER")),
                    HasSubstr("\n[reference]\nkernel = \"product_plain\"")));
  // No two sizes are equal, so a wrong shape or axis would fail.
  const Json result = answer_to({"tune", "k.toml:M=32,N=64,K=96", "--trials", "1"}).at(0);
  EXPECT_EQ(result.at("config").at("TILE"), 8);
  EXPECT_EQ(result.at("failures"), Json::object());
}

TEST_F(Init, TellsEachKindOfArgument) {
  EXPECT_THAT(draft_of(R"(kernel void k(ulong count, float2 scale, int radius, constant uchar* table, global T* y,
                                global int* bins, local double* work, global half* unused) {
                    const size_t i = get_global_id(0);
                    if (i < count) y[i] += scale.x, atomic_inc(&bins[table[i]]);
                  })"),
              AllOf(HasSubstr("count = \"ulong\"\nscale = { type = \"float2\", value = 1 }"),
                    HasSubstr("radius = { type = \"int\", value = 1 }"),
                    HasSubstr("table = { type = \"uchar\", shape = [\"count\"] }"),
                    HasSubstr("y = { type = \"float\", shape = [\"count\"], access = \"inout\" }"),
                    HasSubstr("bins = { type = \"int\", shape = [\"count\"], access = \"inout\" }"),
                    HasSubstr("work = { type = \"double\", local = \"GROUP_X\" }"), HasSubstr("T = \"'float'\""),
                    HasSubstr("launch_only = true")));
}

TEST_F(Init, TakesTheGroupThatAKernelRequires) {
  const std::string source = R"(
    kernel void first(global float* x) { x[0] = 1; }
    __attribute__((reqd_work_group_size(WIDE / 2, 4, 1))) kernel void second(global float* x, int h, int w) {
      enum { unused, SHIFT };
      x[get_global_id(1) * w + get_global_id(0)] = SHIFT * M_PI_F;
    })";
  EXPECT_THAT(draft_of(source, {"--kernel", "second"}),
              AllOf(HasSubstr("global = [\"w\", \"h\"]"), HasSubstr("local  = [\"WIDE // 2\", \"4\"]\n"),
                    Not(HasSubstr("SHIFT")), Not(HasSubstr("M_PI_F"))));
  EXPECT_THAT(complaint_at({"init", "k.cl", "--kernel", "secnod", "-o", "-"}), HasSubstr("did you mean 'second'?"));
}

TEST_F(Init, GivesTheSameDraftOfAFileFromWindows) {
  EXPECT_EQ(draft_of(with_crlf_and_mark(kTiledProduct)), draft_of(kTiledProduct));
}

TEST_F(Init, FindsTheSourceFromAnotherFolder) {
  write("my kernels/two words.cl", "kernel void k(global float* x) { x[get_global_id(0)] = 1; }");
  write("specs/other.txt", "");
  answer_to({"init", "my kernels/two words.cl", "-o", "specs/k.toml"});
  EXPECT_EQ(answer_to({"query", "specs/k.toml"}).at("steps").at(0).at("kernel"), "k");
}

TEST_F(Init, ReplacesNoFile) {
  write("k.cl", kTiledProduct);
  write("k.toml", "mine");
  EXPECT_THAT(complaint_at({"init", "k.cl"}), HasSubstr("k.toml exists"));
  EXPECT_THAT(run_clhone({"init", "k.cl", "-o", "-"}).out, HasSubstr("[arguments]"));
  EXPECT_EQ(content_of("k.toml"), "mine");
}

TEST_F(Init, NamesWhatItCannotDraft) {
  write("cuda.cu", "__global__ void k(float* x) {}");
  write("image.cl", "kernel void k(read_only image2d_t picture) {}");
  EXPECT_THAT(complaint_at({"init", "cuda.cu"}), HasSubstr("looks like CUDA"));
  EXPECT_THAT(complaint_at({"init", "image.cl"}), HasSubstr("image.cl: k takes 'read_only image2d_t picture'"));
  write("deep.cl", "kernel void k(global int* x) " + std::string(1000, '{'));
  EXPECT_THAT(complaint_at({"init", "deep.cl"}), HasSubstr("more than 256 deep"));
  EXPECT_THAT(complaint_at({"init", "absent.cl"}), HasSubstr("cannot read absent.cl"));
}

}  // namespace
}  // namespace clhone::test
