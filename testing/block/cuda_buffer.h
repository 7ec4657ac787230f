// Memory for the GPU tests, straight from the CUDA runtime so that its size is exact.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <vector>

namespace block_test {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

inline void finish_kernels() {
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
}

enum class memory { global, shared, pinned };

/// Pinned memory if `where` says so, and global memory otherwise.
template <class T>
class cuda_buffer {
 public:
  explicit cuda_buffer(std::size_t count, memory where = memory::global)
      : count_(count), data_(nullptr, where == memory::pinned ? cudaFreeHost : cudaFree) {
    void* data = nullptr;
    check(where == memory::pinned ? cudaMallocHost(&data, count * sizeof(T))
                                  : cudaMalloc(&data, count * sizeof(T)));
    data_.reset(data);
  }

  cuda_buffer(const T* values, std::size_t count, memory where = memory::global)
      : cuda_buffer(count, where) {
    check(cudaMemcpy(get(), values, count * sizeof(T), cudaMemcpyDefault));
  }

  explicit cuda_buffer(const std::vector<T>& values, memory where = memory::global)
      : cuda_buffer(values.data(), values.size(), where) {}

  T* get() const { return static_cast<T*>(data_.get()); }

  std::vector<T> read() const {
    std::vector<T> values(count_);
    check(cudaMemcpy(values.data(), get(), count_ * sizeof(T), cudaMemcpyDefault));
    return values;
  }

 private:
  std::size_t count_;
  std::unique_ptr<void, cudaError_t (*)(void*)> data_;
};

}  // namespace block_test
