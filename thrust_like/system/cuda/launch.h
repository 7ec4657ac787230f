// Launches a function object as a CUDA kernel.
#pragma once

#include <thrust_like/system/cuda/driver.h>
#include <thrust_like/system/runtime.h>

#include <cstddef>

namespace THRUST_LIKE_NAMESPACE::detail {

#ifdef __CUDACC__

/// A block whose size the compiler knows.
struct launched_block {
  __device__ static unsigned thread_index() { return threadIdx.x; }
  __device__ static unsigned block_dimension() { return threads_per_block; }
  __device__ static void barrier() { __syncthreads(); }
};

// Hidden, so that each shared library launches the copy that was built for it.
#pragma GCC visibility push(hidden)
template <class Kernel>
__global__ void __launch_bounds__(threads_per_block)
    run_blocks(const __grid_constant__ Kernel kernel) {
  kernel(launched_block{}, blockIdx.x);
}
#pragma GCC visibility pop

template <class Kernel>
void launch_blocks(CUstream stream, std::size_t blocks, const Kernel& kernel) {
  void* arguments[] = {const_cast<Kernel*>(&kernel)};
  const auto launch = [&] {
    return cudaLaunchKernel(reinterpret_cast<const void*>(&run_blocks<Kernel>),
                            dim3(static_cast<unsigned>(blocks)), threads_per_block, arguments, 0,
                            stream);
  };
  detail::check_runtime(launch, "cudaLaunchKernel");
}

#else

template <class Kernel>
void launch_blocks(CUstream /*stream*/, std::size_t /*blocks*/, const Kernel& /*kernel*/) {
  static_assert(sizeof(Kernel) == 0,
                "this call needs a kernel: compile it with nvcc, in a .cu file");
}

#endif

}  // namespace THRUST_LIKE_NAMESPACE::detail
