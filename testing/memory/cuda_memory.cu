// A vector's memory as the rest of CUDA sees it: kernels on other streams, captures, IPC and
// cudaMalloc.
#include <testing/support/device.h>
#include <testing/support/new_process.h>
#include <thrust_like/copy.h>
#include <thrust_like/device_vector.h>
#include <thrust_like/universal_vector.h>

#include <array>
#include <cstdlib>
#include <optional>
#include <sstream>
#include <thread>

namespace {

using namespace support;
using vector = tl::device_vector<int>;

/// Counts the elements that are not `expected`, and then overwrites them all.
__global__ void check_and_spoil(int* values, int count, int expected, int* wrong) {
  for (int at = static_cast<int>(threadIdx.x); at < count; at += static_cast<int>(blockDim.x)) {
    if (values[at] != expected) atomicAdd(wrong, 1);
    values[at] = -1;
  }
}

template <class Vector, class... Policy>
void expect_safe_to_drop(int count, const Policy&... policy) {
  const tl::stream busy;
  vector wrong(1);
  check_and_spoil<<<1, 1>>>(nullptr, 0, 0, nullptr);  // loading it later could wait for the stall
  std::optional<Vector> dropped(std::in_place, policy..., count, 1);
  const stall held(busy, 3 * a_while);
  check_and_spoil<<<1, 256, 0, busy>>>(dropped->data().get(), count, 1, wrong.data().get());
  dropped.reset();

  // More than the cache lets pass before it reuses a block.
  std::vector<Vector> successors;
  for (int made = 0; made < (count > 100'000 ? 2 : 200); ++made) {
    successors.emplace_back(policy..., count, 2);
    if (made % 2 == 0) successors.pop_back();
  }
  busy.synchronize();
  EXPECT_EQ(wrong.front(), 0) << count;
  for (const Vector& kept : successors) EXPECT_TRUE(kept == std::vector<int>(kept.size(), 2));
}

TEST(Dropping, WhatAKernelOnANonBlockingStreamStillUsesIsSafe) {
  const tl::stream lent;
  for (const int count : {1000, 5'000'000}) {
    expect_safe_to_drop<vector>(count);
    expect_safe_to_drop<vector>(count, tl::device.on(lent.get()));
    expect_safe_to_drop<tl::universal_vector<int>>(count);
    expect_safe_to_drop<tl::universal_host_pinned_vector<int>>(count);
  }
}

TEST(Dropping, LeavesAnotherThreadsCaptureIntact) {
  const tl::stream captured, own;
  vector written(256, 1), wrong(1);
  const std::vector<int> input(5'000'000, 3);
  struct {
    std::vector<vector> device;
    tl::universal_vector<int> managed = tl::universal_vector<int>(9);
    tl::universal_host_pinned_vector<int> pinned = tl::universal_host_pinned_vector<int>(9);
  } doomed;
  doomed.device.resize(100, vector(9));
  doomed.device.emplace_back(input);
  doomed.device.emplace_back(tl::device.on(own), input);
  doomed.device.emplace_back(tl::device.on(own.get()), input);
  tl::copy_async(tl::device.on(own), input, doomed.device[100]).detach();

  ASSERT_CUDA(cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal));
  std::thread([&] {
    static_cast<void>(decltype(doomed)(std::move(doomed)));
    tl::trim();
  }).join();
  check_and_spoil<<<1, 256, 0, captured>>>(written.data().get(), 256, 0, wrong.data().get());
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  ASSERT_CUDA(cudaStreamEndCapture(captured, &graph));
  ASSERT_CUDA(cudaGraphInstantiate(&runnable, graph));
  ASSERT_CUDA(cudaGraphLaunch(runnable, captured));
  captured.synchronize();
  EXPECT_EQ(wrong.front(), 256);
  own.synchronize();
  tl::trim();
  EXPECT_EQ(cached_bytes(), 0U);
  ASSERT_CUDA(cudaGraphExecDestroy(runnable));
  ASSERT_CUDA(cudaGraphDestroy(graph));
}

TEST(Dropping, ALargeVectorLeavesTheWholeDeviceToCudaMalloc) {
  const tl::stream stream;
  tl::trim();
  std::size_t free = 0, total = 0;
  ASSERT_CUDA(cudaMemGetInfo(&free, &total));
  const auto expect_given_back = [&](const auto&... policy) {
    static_cast<void>(tl::device_vector<char>(policy..., free / 4, tl::no_init));
    for (int small = 0; small < 40; ++small) tl::device_vector<char>(policy..., 15 * mib);
    void* nearly_all = nullptr;
    EXPECT_EQ(cudaMalloc(&nearly_all, free - 512 * mib), cudaSuccess) << sizeof...(policy);
    ASSERT_CUDA(cudaFree(nearly_all));
  };
  expect_given_back();
  expect_given_back(tl::device.on(stream));
}

class Ipc : public testing::TestWithParam<std::size_t> {};
INSTANTIATE_TEST_SUITE_P(, Ipc, testing::Values(5, 6'000'000));

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment
TEST_P(Ipc, AnotherProcessOpensAPlainVector) {
  constexpr const char* variable = "THRUST_LIKE_TEST_HANDLE";
  std::vector<int> numbers = random_numbers<int>(GetParam(), 1);
  for (int cached = 0; cached < 70; ++cached) const vector earlier(numbers.size(), tl::no_init);
  const vector shared = numbers;
  cudaIpcMemHandle_t handle{};
  ASSERT_CUDA(cudaIpcGetMemHandle(&handle, const_cast<int*>(shared.data().get())));
  std::ostringstream text;
  for (const char byte : handle.reserved) text << int{byte} << ' ';
  setenv(variable, text.str().c_str(), 0);  // the other process runs this too, and keeps ours

  expect_in_new_process([&] {
    const char* inherited = std::getenv(variable);
    ASSERT_NE(inherited, nullptr);
    std::istringstream parents(inherited);
    for (char& byte : handle.reserved) {
      int number = 0;
      parents >> number;
      byte = static_cast<char>(number);
    }
    void* opened = nullptr;
    ASSERT_CUDA(cudaIpcOpenMemHandle(&opened, handle, cudaIpcMemLazyEnablePeerAccess));
    const auto first = tl::device_pointer_cast(static_cast<int*>(opened));
    EXPECT_TRUE(vector(first, first + numbers.size()) == numbers);
    tl::copy(numbers.rbegin(), numbers.rend(), first);
    ASSERT_CUDA(cudaIpcCloseMemHandle(opened));
  });
  unsetenv(variable);
  std::ranges::reverse(numbers);
  EXPECT_TRUE(shared == numbers);
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace
