// Stops a benchmark at a failed CUDA call, whose time would mean nothing.
#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>

namespace bench {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

}  // namespace bench
