#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <array>
#include <stdexcept>

#include "src/device/opencl.hpp"
#include "tests/bench/peer.hpp"

namespace clhone::bench {
namespace {

void require_success(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

void require_success(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

using CudaMemory = std::unique_ptr<void, decltype(&cudaFree)>;

CudaMemory cuda_allocate(std::size_t bytes) {
  void* memory = nullptr;
  require_success(cudaMalloc(&memory, bytes));
  return {memory, &cudaFree};
}

/// The CUDA device that is the same card as an OpenCL device.
int cuda_index_of(const cl::Device& device) {
  int count = 0;
  require_success(cudaGetDeviceCount(&count));
  if (count == 1) return 0;
  constexpr cl_device_info kPciBus = 0x4008;  // From cl_nv_device_attribute_query.
  int wanted = 0;
  device.getInfo(kPciBus, &wanted);
  for (int index = 0; index < count; ++index) {
    int bus = 0;
    require_success(cudaDeviceGetAttribute(&bus, cudaDevAttrPciBusId, index));
    if (bus == wanted) return index;
  }
  throw std::runtime_error("CUDA does not list this card");
}

class CublasRunner final : public Runner {
 public:
  CublasRunner(cublasHandle_t handle, const Task& task)
      : handle_(handle), task_(task), output_(cuda_allocate(task.output_bytes)) {
    for (const std::vector<std::byte>& input : task.inputs) {
      inputs_.push_back(cuda_allocate(input.size()));
      require_success(cudaMemcpy(inputs_.back().get(), input.data(), input.size(), cudaMemcpyHostToDevice));
    }
  }

  void run(int calls) override {
    for (int i = 0; i < calls; ++i) std::visit([this](const auto& routine) { call(routine); }, task_.routine);
    require_success(cudaDeviceSynchronize());
  }

  void spoil_output() override { require_success(cudaMemset(output_.get(), kSpoiledByte, task_.output_bytes)); }

  void read_output(std::size_t first_byte, std::span<std::byte> target) override {
    const std::byte* source = static_cast<const std::byte*>(output_.get()) + first_byte;
    require_success(cudaMemcpy(target.data(), source, target.size(), cudaMemcpyDeviceToHost));
  }

 private:
  struct Factor {
    const float* data;
    Matrix matrix;
    cublasOperation_t operation;
    int outer_size;
  };

  [[nodiscard]] Factor factor(std::size_t input, const Matrix& matrix, Transpose transpose, std::int64_t size) const {
    return {static_cast<const float*>(inputs_[input].get()), matrix,
            transpose == Transpose::no ? CUBLAS_OP_N : CUBLAS_OP_T, static_cast<int>(size)};
  }

  void call(const Gemm& gemm) {
    Factor left = factor(0, gemm.a, gemm.transpose_a, gemm.m);
    Factor right = factor(1, gemm.b, gemm.transpose_b, gemm.n);
    if (gemm.layout == Layout::row_major) std::swap(left, right);  // cuBLAS is column-major.
    const auto k = static_cast<int>(gemm.k);
    auto* c = static_cast<float*>(output_.get());
    if (gemm.type != Type::f32) {
      constexpr std::array<double, 2> wide{kAlpha, kBeta};
      const bool is_wide = gemm.type == Type::f64;
      const cudaDataType type = is_wide ? CUDA_R_64F : gemm.type == Type::f16 ? CUDA_R_16F : CUDA_R_16BF;
      require_success(cublasGemmStridedBatchedEx(
          handle_, left.operation, right.operation, left.outer_size, right.outer_size, k,
          is_wide ? static_cast<const void*>(&wide[0]) : &kAlpha, left.data, type, leading(left.matrix),
          stride(left.matrix), right.data, type, leading(right.matrix), stride(right.matrix),
          is_wide ? static_cast<const void*>(&wide[1]) : &kBeta, c, type, leading(gemm.c), stride(gemm.c),
          static_cast<int>(gemm.batch), is_wide ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    } else if (gemm.batch == 1) {
      require_success(cublasSgemm(handle_, left.operation, right.operation, left.outer_size, right.outer_size, k,
                                  &kAlpha, left.data, leading(left.matrix), right.data, leading(right.matrix), &kBeta,
                                  c, leading(gemm.c)));
    } else {
      require_success(cublasSgemmStridedBatched(
          handle_, left.operation, right.operation, left.outer_size, right.outer_size, k, &kAlpha, left.data,
          leading(left.matrix), stride(left.matrix), right.data, leading(right.matrix), stride(right.matrix), &kBeta, c,
          leading(gemm.c), stride(gemm.c), static_cast<int>(gemm.batch)));
    }
  }

  void call(const Gemv& gemv) {
    const bool flips = gemv.layout == Layout::row_major;
    const cublasOperation_t operation = (gemv.transpose == Transpose::no) == flips ? CUBLAS_OP_T : CUBLAS_OP_N;
    require_success(cublasSgemv(
        handle_, operation, static_cast<int>(flips ? gemv.n : gemv.m), static_cast<int>(flips ? gemv.m : gemv.n),
        &kAlpha, static_cast<const float*>(inputs_[0].get()), leading(gemv.a),
        static_cast<const float*>(inputs_[1].get()), 1, &kBeta, static_cast<float*>(output_.get()), 1));
  }

  cublasHandle_t handle_;
  const Task& task_;
  std::vector<CudaMemory> inputs_;
  CudaMemory output_;
};

class Cublas final : public Peer {
 public:
  explicit Cublas(cl_command_queue queue) {
    require_success(cudaSetDevice(cuda_index_of(cl::CommandQueue(queue, true).getInfo<CL_QUEUE_DEVICE>())));
    cublasHandle_t handle = nullptr;
    require_success(cublasCreate(&handle));
    handle_.reset(handle);
    require_success(cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH));  // Keeps all of f32's bits: no TF32.
  }

  [[nodiscard]] std::string version() const override {
    int number = 0;
    require_success(cublasGetVersion(handle_.get(), &number));
    return std::to_string(number / 10000) + '.' + std::to_string(number / 100 % 100) + '.' +
           std::to_string(number % 100) + ", no TF32";
  }

  std::unique_ptr<Runner> load(const Task& task) override {
    return std::make_unique<CublasRunner>(handle_.get(), task);
  }

 private:
  std::unique_ptr<cublasContext, decltype(&cublasDestroy)> handle_{nullptr, &cublasDestroy};
};

}  // namespace
}  // namespace clhone::bench

clhone::bench::Peer* clhone_make_peer(cl_command_queue queue) { return new clhone::bench::Cublas(queue); }
