// Each route on more than 2^32 elements, with every one checked.
#include <testing/support/device.h>
#include <thrust_like/thrust_like.h>

#include <cuda/std/mdspan>

#include <array>
#include <atomic>
#include <span>

namespace large {

using namespace support;
using byte = unsigned char;

constexpr std::size_t count = (std::size_t{1} << 32) + 12345;
// A prime, so that an index that wrapped gives another value.
constexpr std::size_t period = 113;

struct value_at {
  __host__ __device__ byte operator()(std::size_t index) const {
    return static_cast<byte>(1 + index % period);
  }
};

/// Element `at` of `values` should be `value_at(first + at * step)`.
template <class T>
__global__ void find_wrong(const T* values, std::size_t first, std::size_t step, int* wrong) {
  const std::size_t threads = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t at = blockIdx.x * blockDim.x + threadIdx.x; at < count; at += threads) {
    if (values[at] != static_cast<T>(value_at()(first + at * step))) *wrong = 1;
  }
}

class Large : public testing::Test {
 protected:
  static constexpr std::size_t backward = period - 1;  // as a step

  void SetUp() override {
    std::size_t free = 0, total = 0;
    ASSERT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
    if (free < 5 * count) GTEST_SKIP() << "too little device memory";
    device.resize(count);
    tl::copy_n(tl::device, tl::make_transform_iterator(indices, value_at{}), count, device.begin());
    tl::copy(device, host);
  }

  void TearDown() override { EXPECT_LE(staging_bytes(), 128 * mib); }

  /// Checks the values, and clears them for the next route.
  template <class T>
  static bool arrived(tl::device_vector<T>& values, std::size_t first = 0, std::size_t step = 1) {
    tl::device_vector<int> wrong(1);
    find_wrong<<<1024, 256>>>(values.data().get(), first, step, wrong.data().get());
    EXPECT_EQ(cudaMemset(values.data().get(), 0, count * sizeof(T)), cudaSuccess);
    return wrong.front() == 0;
  }

  static bool arrived(std::span<byte> values, std::size_t first = 0, std::size_t step = 1) {
    bytes expected(period * kib);
    for (std::size_t at = 0; at < expected.size(); ++at)
      expected[at] = value_at()(first + at * step);
    std::atomic<bool> right = true;
    tl::detail::parallel_for(count, expected.size(), [&](std::size_t at, std::size_t run) {
      if (std::memcmp(&values[at], expected.data(), run) != 0) right = false;
      std::memset(&values[at], 0, run);
    });
    return right;
  }

  static std::span<byte> pages(const tl::detail::host_pages& owner) {
    return {reinterpret_cast<byte*>(owner.data()), count};
  }

  static inline const tl::detail::host_pages host_pages{count}, other_pages{count};
  const std::span<byte> host = pages(host_pages), other = pages(other_pages);
  const tl::counting_iterator<std::size_t> indices{0};
  tl::device_vector<byte> device;
};

TEST_F(Large, PageableBytes) {
  EXPECT_TRUE(arrived(device));
  tl::copy(host, other);
  EXPECT_TRUE(arrived(other));
  tl::copy(host, device);
  tl::copy_async(device, other).get();
  EXPECT_TRUE(arrived(device));
  tl::copy_async(host, device).get();
  EXPECT_TRUE(arrived(other));
  EXPECT_TRUE(tl::equal(host.begin(), host.end(), device.begin()));
  device.back() = 0;
  EXPECT_FALSE(tl::equal(host.begin(), host.end(), device.begin()));
  EXPECT_TRUE(arrived(host));
}

TEST_F(Large, OverlapOnTheHost) {
  for (const std::size_t shift : {period, kib * period}) {
    tl::copy(device, host);
    tl::copy(host.begin() + static_cast<std::ptrdiff_t>(shift + 1), host.end(), host.begin());
    for (std::size_t at = count - shift - 1; at < count; ++at) host[at] = value_at()(at + 1);
    EXPECT_TRUE(arrived(host, 1));
  }
}

TEST_F(Large, PinnedBytes) {
  ASSERT_EQ(cudaHostRegister(other.data(), count, cudaHostRegisterDefault), cudaSuccess);
  tl::copy(device, other);
  EXPECT_TRUE(arrived(device));
  tl::copy(other, device);
  EXPECT_TRUE(arrived(device));
  EXPECT_TRUE(arrived(other));
  ASSERT_EQ(cudaHostUnregister(other.data()), cudaSuccess);
}

TEST_F(Large, WithinTheDevice) {
  tl::device_vector<byte> target(count + 1);
  tl::copy(device.begin(), device.end(), target.begin() + 1);
  tl::copy(target.begin() + 1, target.end(), target.begin());
  EXPECT_TRUE(arrived(target));
  tl::copy(device.rbegin(), device.rend(), target.begin());
  EXPECT_TRUE(arrived(target, count - 1, backward));
  tl::transform(device.begin(), device.end(), target.begin(), ::cuda::std::identity());
  EXPECT_TRUE(arrived(target));
  tl::gather(indices, indices + count, device.begin(), target.begin());
  EXPECT_TRUE(arrived(target));
  tl::scatter(device.begin(), device.end(), indices, target.begin());
  EXPECT_TRUE(arrived(target));
  tl::sequence(target.begin(), target.end());
  EXPECT_EQ(target.back(), static_cast<byte>(count));
}

struct one_two_three {
  __host__ __device__ std::size_t operator()(std::size_t index) const { return 1 + index % 3; }
};

TEST_F(Large, Fills) {
  tl::fill(device.begin(), device.end(), value_at()(5));
  EXPECT_TRUE(arrived(device, 5, 0));
  tl::fill(host.begin(), host.end(), value_at()(5));
  EXPECT_TRUE(arrived(host, 5, 0));

  const tl::device_vector<std::array<byte, 3>> patterns(count, {1, 2, 3});
  const auto last_third = reinterpret_cast<const byte*>(patterns.data().get()) + 2 * count;
  EXPECT_TRUE(tl::equal(tl::device, last_third, last_third + count,
                        tl::make_transform_iterator(indices + 2 * count, one_two_three{})));
}

TEST_F(Large, Staged) {
  tl::device_vector<short> wider(host.begin(), host.end());
  tl::copy_async(wider, other).get();
  EXPECT_TRUE(arrived(wider));
  EXPECT_TRUE(arrived(other));
  tl::copy(device.rbegin(), device.rend(), other.begin());
  EXPECT_TRUE(arrived(other, count - 1, backward));
  tl::copy(host.begin(), host.end(), device.rbegin());
  EXPECT_TRUE(arrived(device, count - 1, backward));
}

struct at_address {
  const byte* end;
  friend bool operator==(const byte* at, at_address sentinel) { return at == sentinel.end; }
};

TEST_F(Large, OfUnknownLength) {
  EXPECT_TRUE(arrived(device));
  EXPECT_EQ(tl::copy(host.data(), at_address{host.data() + count}, device.begin()), device.end());
  EXPECT_TRUE(arrived(device));
}

TEST_F(Large, Streamed) {
  tl::transform(tl::device, host.begin(), host.end(), other.begin(), ::cuda::std::identity());
  EXPECT_TRUE(arrived(other));
  EXPECT_EQ(tl::copy_if(device.begin(), device.end(), other.begin(), ::cuda::std::identity()),
            other.end());
  EXPECT_TRUE(arrived(other));
}

TEST_F(Large, Batches) {
  tl::device_vector<byte> target(count);
  const auto copy = [](const byte* from, byte* to) {
    const byte* sources[] = {from + count - 9, from};
    byte* targets[] = {to + count - 9, to};
    const std::size_t counts[] = {9, count - 9};
    tl::copy_batch(sources, targets, counts, 2);
  };
  copy(host.data(), target.data().get());
  copy(target.data().get(), other.data());
  EXPECT_TRUE(arrived(target));
  EXPECT_TRUE(arrived(other));
  copy(device.data().get(), target.data().get());
  EXPECT_TRUE(arrived(target));
}

TEST_F(Large, Views) {
  // Every other byte of twice as many.
  tl::device_vector<byte> spread(2 * count), target(count);
  using shape = ::cuda::std::dextents<std::size_t, 1>;
  const auto view = [](byte* first, std::size_t stride) {
    return ::cuda::std::mdspan(
        first, ::cuda::std::layout_stride::mapping(shape(count), ::cuda::std::array{stride}));
  };
  tl::copy(view(host.data(), 1), view(spread.data().get(), 2));
  tl::copy(view(spread.data().get(), 2), view(target.data().get(), 1));
  tl::copy(view(spread.data().get(), 2), view(other.data(), 1));
  EXPECT_TRUE(arrived(target));
  EXPECT_TRUE(arrived(other));
}

TEST_F(Large, Maps) {
  auto view = tl::map(device, tl::map_write);
  EXPECT_TRUE(arrived(view));
  view[count - 1] = 7;
  view.unmap();
  EXPECT_EQ(device.back(), 7);
}

}  // namespace large
