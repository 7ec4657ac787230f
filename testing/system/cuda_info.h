// What the CUDA tests of `get_info` share: checks of an answer, and things to ask about.
#pragma once

#include <testing/support/device.h>
#include <thrust_like/device_vector.h>
#include <thrust_like/info.h>
#include <thrust_like/stream.h>

#include <gtest/gtest.h>

#include <concepts>
#include <string>
#include <typeinfo>

namespace tl = thrust_like;

namespace info_test {

namespace info = tl::info;
using std::size_t;
using tl::device_id;
using tl::get_info;

/// What a function of the runtime writes through its first parameter.
template <class Result, class... Parameters, class... Arguments>
Result ask(cudaError_t (*function)(Result*, Parameters...), Arguments... arguments) {
  Result result{};
  EXPECT_EQ(function(&result, arguments...), cudaSuccess);
  return result;
}

template <class Key, class Result, class Expected, class... Arguments>
void expect(const Expected& expected, const Arguments&... arguments) {
  static_assert(std::same_as<decltype(get_info<Key>(arguments...)), Result>);
  EXPECT_EQ(get_info<Key>(arguments...), static_cast<Result>(expected)) << typeid(Key).name();
}

template <class Body>
void expect_error(cudaError_t code, Body body) {
  try {
    body();
    ADD_FAILURE() << "no " << cudaGetErrorName(code);
  } catch (const tl::system_error& error) {
    EXPECT_EQ(error.code().value(), code) << error.what();
    EXPECT_TRUE(std::string(error.what()).starts_with("thrust_like::get_info: ")) << error.what();
  }
}

// It has shared memory, local memory and a bound, so that no two of its attributes are alike.
static __global__ void __launch_bounds__(512) shuffle(int* values) {
  __shared__ int tile[300];
  int own[100];
  for (int at = 0; at < 100; ++at) own[values[at]] = at;
  tile[threadIdx.x] = own[values[100]];
  __syncthreads();
  values[threadIdx.x] = tile[values[101]];
}

// NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): it is meant to be invalid
inline constexpr cudaDeviceAttr no_attribute{};

inline void leave_a_block_in_the_pool(const tl::stream& stream) {
  tl::device_vector<char>(tl::device.on(stream), 4096, tl::no_init).clear();
  stream.synchronize();
}

}  // namespace info_test
