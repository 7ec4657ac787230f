// Compiled and never run: ptxas fails the build if any of these kernels needs local memory.
#include <testing/block/verbs.h>

#include <cstddef>

namespace block_test {

template <class From, class To>
__global__ void copy_kernel(const From* first, std::size_t count, To* out) {
  block::copy(block::this_block(), first, first + count, out);
}

template <class T>
__global__ void async_kernel(const T* first, std::size_t count, T* out) {
  block::copy_async(block::this_warp(), first, first + count, out).wait();
}

template <class T>
__global__ void fill_kernel(T* first, std::size_t count, typename T::part part) {
  T value;
  for (auto& each : value.parts) each = ++part;
  block::fill(block::this_block(), first, first + count, value);
}

template __global__ void copy_kernel(const char*, std::size_t, char*);
template __global__ void copy_kernel(const float*, std::size_t, float*);
template __global__ void copy_kernel(const float*, std::size_t, double*);
template __global__ void copy_kernel(const accumulator*, std::size_t, accumulator*);
template __global__ void async_kernel(const char*, std::size_t, char*);
template __global__ void fill_kernel(record<3>*, std::size_t, unsigned char);
template __global__ void fill_kernel(record<6, int>*, std::size_t, int);

}  // namespace block_test
