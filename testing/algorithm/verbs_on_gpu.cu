// What the verbs do only under CUDA: device lambdas, graphs, and sizes that need a whole GPU.
#include <testing/support/device.h>
#include <thrust_like/thrust_like.h>

#include <iterator>
#include <numeric>

namespace gpu_verbs {

using namespace support;

// nvcc allows no extended lambda in a test's body, which is a private member.
void check_lambdas() {
  const std::vector<int> host = {1, 2, 3};
  const std::vector<double> expected = {0.25, 0.5, 0.75};
  const tl::device_vector<int> device = host;
  const double factor = 0.25;
  const auto scale = [=] __device__(int number) { return number * factor; };

  tl::device_vector<double> on_device(3);
  tl::transform(device.begin(), device.end(), on_device.begin(), scale);
  EXPECT_EQ(contents(on_device), expected);
  std::vector<double> on_host(3), appended;
  tl::transform(device.begin(), device.end(), on_host.begin(), scale);
  EXPECT_EQ(on_host, expected);
  tl::transform(tl::device, host.begin(), host.end(), std::back_inserter(appended), scale);
  EXPECT_EQ(appended, expected);

  tl::transform(device.begin(), device.end(), host.begin(), on_host.begin(),
                [=] __host__ __device__(int left, int right) { return left * factor + right; });
  EXPECT_EQ(on_host, (std::vector{1.25, 2.5, 3.75}));
  tl::transform(device.begin(), device.end(), on_device.begin(),
                [] __device__(int number) { return number / 2.0; });
  EXPECT_EQ(contents(on_device), (std::vector{0.5, 1.0, 1.5}));

  std::vector<int> kept;
  tl::copy_if(device.begin(), device.end(), std::back_inserter(kept),
              [=] __device__(int number) { return number * factor != 0.5; });
  EXPECT_EQ(kept, (std::vector{1, 3}));
}

TEST(GpuVerbs, ExtendedLambdas) { check_lambdas(); }

struct add_one {
  template <class T>
  __device__ T operator()(T number) const {
    return static_cast<T>(number + 1);
  }
};

struct not_a_multiple {
  std::size_t of;
  __host__ __device__ bool operator()(std::size_t number) const { return number % of != 0; }
};

TEST(GpuVerbs, AGraphReplaysWhatStaysOnTheDeviceAndRefusesTheRest) {
  const tl::stream stream;
  const auto queued = tl::cuda::par_nosync.on(stream);
  tl::device_vector<char> narrow(tl::detail::min_packed_count + 3);
  tl::device_vector<int> values = {0, 10}, swapped(2), back(2);
  const tl::device_vector<int> map = {1, 0};
  std::vector<int> host(2);

  ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  tl::transform(queued, narrow.begin(), narrow.end(), narrow.begin(), add_one{});
  tl::transform(queued, values.begin(), values.end(), values.begin(), add_one{});
  tl::gather(queued, map.begin(), map.end(), values.begin(), swapped.begin());
  tl::scatter(queued, swapped.begin(), swapped.end(), map.begin(), back.begin());
  EXPECT_THROW(tl::transform(queued, host.begin(), host.end(), host.begin(), add_one{}),
               tl::system_error);
  EXPECT_THROW(tl::copy_if(queued, values.begin(), values.end(), back.begin(), not_a_multiple{2}),
               tl::system_error);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  ASSERT_CUDA(cudaStreamEndCapture(stream, &graph));
  ASSERT_CUDA(cudaGraphInstantiate(&runnable, graph));
  for (int replay = 0; replay < 2; ++replay) ASSERT_CUDA(cudaGraphLaunch(runnable, stream));
  stream.synchronize();
  EXPECT_EQ(contents(swapped), (std::vector{12, 2}));
  EXPECT_EQ(contents(back), (std::vector{2, 12}));
  EXPECT_TRUE(contents(narrow) == std::vector<char>(narrow.size(), 2));
  ASSERT_CUDA(cudaGraphExecDestroy(runnable));
  ASSERT_CUDA(cudaGraphDestroy(graph));
}

std::size_t free_bytes() {
  std::size_t free = 0, total = 0;
  EXPECT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
  return free;
}

/// The low byte of the number at a position among those that are not multiples of 1,000.
struct kept_at {
  __host__ __device__ unsigned char operator()(std::size_t position) const {
    return static_cast<unsigned char>(position + position / 999 + 1);
  }
};

TEST(GpuVerbs, CopyIfKeepsMoreThanFourBillion) {
  constexpr std::size_t count = 4'400'000'000, kept = count / 1000 * 999;
  if (free_bytes() < count + 1024 * mib) GTEST_SKIP() << "too little device memory";
  tl::device_vector<unsigned char> output(kept + 1, 0xEE);
  const tl::counting_iterator<std::size_t> first(0);
  const auto end = tl::copy_if(first, first + count, output.begin(), not_a_multiple{1000});
  ASSERT_EQ(end - output.begin(), static_cast<std::ptrdiff_t>(kept));
  const auto expected = tl::make_transform_iterator(first, kept_at{});
  EXPECT_TRUE(tl::equal(tl::device, expected, expected + kept, output.begin()));
  EXPECT_EQ(output.back(), 0xEE);
}

TEST(GpuVerbs, StreamsMoreThanTheDeviceHasFree) {
  std::vector<unsigned> values(128 * mib), kept(values.size());
  const auto run = [&](std::size_t count) {
    const auto last = values.begin() + static_cast<std::ptrdiff_t>(count);
    std::iota(values.begin(), last, 0U);
    tl::transform(tl::device, values.begin(), last, values.begin(), add_one{});
    EXPECT_TRUE(std::equal(values.begin(), last, tl::counting_iterator<unsigned>(1)));
    const auto end = tl::copy_if(tl::device, values.begin(), last, kept.begin(), not_a_multiple{3});
    EXPECT_TRUE(std::equal(kept.begin(), end, values.begin(),
                           std::remove_if(values.begin(), last, std::not_fn(not_a_multiple{3}))));
  };
  run(8 * mib);  // kernels and streams take memory when they are first used

  // The second leaves no room for steps of the usual length.
  for (const std::size_t left : {200 * mib, 48 * mib}) {
    tl::trim();
    std::vector<tl::device_vector<char>> taken;
    for (std::size_t piece = 4096 * mib; piece >= 4 * mib; piece /= 2) {
      while (free_bytes() >= left + piece) taken.emplace_back(piece, tl::no_init);
    }
    ASSERT_LT(free_bytes(), values.size() * sizeof(unsigned) / 2);
    run(values.size());
  }
}

}  // namespace gpu_verbs
