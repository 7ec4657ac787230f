// What the legacy stream means for streams that block on it, and for their captures.
#include <testing/support/device.h>
#include <thrust_like/copy.h>
#include <thrust_like/device_vector.h>
#include <thrust_like/fill.h>

#include <functional>
#include <memory>

namespace {

using namespace support;
using numbers = std::vector<int>;
using vector = tl::device_vector<int>;

auto blocking_stream() {
  cudaStream_t made = nullptr;
  EXPECT_EQ(cudaStreamCreate(&made), cudaSuccess);
  return std::shared_ptr<CUstream_st>(made, cudaStreamDestroy);
}

TEST(LegacyStream, ComesBeforeTheHostsPartInACallOnABlockingStream) {
  const auto created = blocking_stream();
  earn_staging();
  for (cudaStream_t stream : {created.get(), cudaStreamPerThread}) {
    for (const std::size_t count : {100, 10'000, 3'000'000}) {
      const auto on = tl::device.on(stream);
      numbers host(count), other(count);
      vector device(count);
      const std::function<void()> copies[] = {
          [&] { tl::copy(on, host, device); }, [&] { tl::copy_async(on, host, device).get(); },
          [&] { tl::copy(on, host.rbegin(), host.rend(), device.begin()); },
          [&] { tl::copy(on, host, other), device = other; }};
      int value = 0;
      for (const auto& copy : copies) {
        const stall held(cudaStreamLegacy, a_while / 3);
        queue_task(cudaStreamLegacy, [&host, next = ++value] { std::ranges::fill(host, next); });
        copy();
        EXPECT_TRUE(contents(device) == numbers(count, value)) << count << ' ' << value;
      }
    }
  }
}

TEST(LegacyStream, IsRefusedWithoutSpoilingTheCaptureOfABlockingOne) {
  const auto captured = blocking_stream();
  vector source(9, 1), target(9);
  ASSERT_CUDA(cudaStreamBeginCapture(captured.get(), cudaStreamCaptureModeGlobal));
  EXPECT_THROW(tl::copy(source, target), tl::system_error);
  EXPECT_THROW(tl::copy(tl::cuda::par_nosync, source, target), tl::system_error);
  EXPECT_THROW(tl::fill_async(target.begin(), target.end(), 2).get(), tl::system_error);
  EXPECT_EQ(vector(9, tl::no_init).size(), 9U);
  cudaGraph_t graph = nullptr;
  ASSERT_CUDA(cudaStreamEndCapture(captured.get(), &graph));
  ASSERT_CUDA(cudaGraphDestroy(graph));
  EXPECT_EQ(target, numbers(9));
}

}  // namespace
