// One copy of bytes between host memory and the device, by each contender.
#pragma once

#include <benchmarks/support/check.h>
#include <thrust_like/copy.h>
#include <thrust_like/device_ptr.h>

#include <thrust/copy.h>
#include <thrust/device_ptr.h>

#include <cstddef>

namespace bench {

using copier = void (*)(bool upload, std::byte* host, std::byte* device, std::size_t bytes);

inline void by_library(bool upload, std::byte* host, std::byte* device, std::size_t bytes) {
  const auto tagged = thrust_like::device_pointer_cast(device);
  if (upload) {
    thrust_like::copy_n(host, bytes, tagged);
  } else {
    thrust_like::copy_n(tagged, bytes, host);
  }
}

inline void by_thrust(bool upload, std::byte* host, std::byte* device, std::size_t bytes) {
  const auto tagged = thrust::device_pointer_cast(device);
  if (upload) {
    thrust::copy_n(host, bytes, tagged);
  } else {
    thrust::copy_n(tagged, bytes, host);
  }
}

inline void by_memcpy(bool upload, std::byte* host, std::byte* device, std::size_t bytes) {
  check(upload ? cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice)
               : cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost));
  check(cudaStreamSynchronize(nullptr));
}

inline const char* direction_name(bool upload) { return upload ? "upload" : "download"; }

}  // namespace bench
