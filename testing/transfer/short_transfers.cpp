// Transfers so short that their caller does the host's part, blocking or not.
#include <testing/support/new_process.h>
#include <testing/support/streams.h>
#include <thrust_like/thrust_like.h>

#include <chrono>
#include <deque>
#include <thread>
#include <vector>

namespace {

using namespace support;
using byte = unsigned char;

class Short : public EveryStream {};
SUPPORT_ON_EVERY_STREAM(Short);

TEST_P(Short, OnAnIdleStreamEverySizeArrives) {
  for (const std::size_t staging : {64 * kib, 128 * mib}) {
    const scoped_limits limits({3, staging});
    earn_staging();
    for (const std::size_t count :
         {1UL, 16 * kib, 16 * kib + 1, 50'001UL, 70'001UL, 512 * kib - 1, 512 * kib}) {
      SCOPED_TRACE(count);
      const bytes input = random_bytes(count, count + staging);
      tl::device_vector<byte> device(count);
      bytes queued(count), waited(count);
      std::deque<int> converted(count);
      tl::copy_async(policy(), input, device).get();
      tl::copy_async(policy(), device, queued).get();
      tl::copy_async(policy(), device, converted).get();
      tl::copy(policy(), device, waited);
      EXPECT_TRUE(same(queued, input));
      EXPECT_TRUE(same(waited, input));
      EXPECT_TRUE(std::equal(input.begin(), input.end(), converted.begin()));
    }
  }
}

TEST_P(Short, ABlockingUploadThroughASlabFollowsEarlierWork) {
  earn_staging();
  const bytes input = random_bytes(50'001, 3);
  bytes host(input.size());
  tl::device_vector<byte> device = host;
  const stall held(stream(), a_while);
  queue_task(stream(), [&] { std::copy(input.begin(), input.end(), host.begin()); });
  tl::copy(policy(), host, device);
  EXPECT_TRUE(same(contents(device), input));
}

TEST(ShortTransfer, PinsNothingAfterATrim) {
  const tl::device_vector<byte> device(1, 7);
  earn_staging();
  tl::trim();
  byte value = 0;
  tl::copy_n(device.begin(), 1, &value);
  EXPECT_EQ(value, 7);
  EXPECT_EQ(staging_bytes(), 0U);
}

TEST(ShortTransfer, OnTheHostAloneItIsDoneWhenTheCallReturns) {
  const tl::stream stream;
  const bytes input = random_bytes(mib, 1);
  bytes output(mib);
  const auto copy = tl::copy_async(tl::device.on(stream), input, output);
  EXPECT_TRUE(same(output, input));
  EXPECT_TRUE(copy.ready());
}

/// Gives its argument, but takes some milliseconds over a zero.
struct slow_at_zero {
  THRUST_LIKE_HOST_DEVICE int operator()(int value) const {
    if (value != 0) return value;
#ifdef __CUDA_ARCH__
    for (int nap = 0; nap < 200; ++nap) __nanosleep(1'000'000);
#else
    std::this_thread::sleep_for(3 * a_while);
#endif
    return value;
  }
};

TEST(ShortTransfer, OneThatIsHeldUpReturnsAndKeepsItsOrderAndItsStaging) {
  const tl::stream stream;
  const auto policy = tl::device.on(stream);
  std::vector<int> expected(1000), host(1000), seen;
  tl::sequence(expected.begin(), expected.end());
  tl::device_vector<int> device = expected;
  const auto slow_values = tl::make_transform_iterator(device.begin(), slow_at_zero());
  const auto download = [&] {
    return tl::copy_async(policy, slow_values, slow_values + 1000, host.begin());
  };
  download().get();  // a first launch waits for the device
  host.assign(1000, -1);
  const auto down = download();
  EXPECT_FALSE(down.ready());
  queue_task(stream, [&] { seen = host; });
  stream.synchronize();
  EXPECT_EQ(seen, expected);

  tl::device_vector<int> target(1000);
  const auto upload = [&] {
    return tl::copy_async(policy, host, tl::make_permutation_iterator(target.begin(), slow_values));
  };
  upload().get();
  target.assign(1000, -1);
  const auto up = upload();
  tl::detail::staging_pools<runtime>::for_each([](auto& pool) { pool.clear(); });
  EXPECT_GT(staging_bytes(), 0U);
  up.get();
  EXPECT_EQ(contents(target), expected);
}

TEST(ShortTransfer, BlockingDownloadsOnStalledStreamsHoldOneSlabBetweenThem) {
  tl::trim();
  earn_staging();
  const bytes input = random_bytes(9'000, 2);
  const tl::device_vector<byte> device = input;
  const tl::stream stream;
  std::vector<bytes> outputs(6, bytes(input.size()));
  {
    const stall held(stream, 3 * a_while);
    std::vector<std::jthread> threads;
    threads.reserve(outputs.size());
    for (bytes& output : outputs) {
      threads.emplace_back([&] { tl::copy(tl::device.on(stream), device, output); });
    }
  }
  EXPECT_EQ(staging_bytes(), 4 * mib);
  for (const bytes& output : outputs) EXPECT_TRUE(same(output, input));
}

#ifdef THRUST_LIKE_CPU_DEVICE
TEST(NewProcess, TheCpuSystemCopiesBytesInStreamOrderWithoutStaging) {
  expect_in_new_process([] {
    unsetenv("THRUST_LIKE_WORKERS");  // NOLINT(concurrency-mt-unsafe): one thread
    const tl::stream stream;
    for (const std::size_t count : {5'000UL, 9 * mib + 1}) {
      const bytes input = random_bytes(count, count);
      bytes host(count), back(count);
      tl::device_vector<byte> device(count);
      behind_a_stall(
          stream, [&] { return tl::copy_async(tl::device.on(stream), host, device); }, [] {},
          [&] { host = input; });
      EXPECT_TRUE(same(contents(device), input));

      const stall held(nullptr, a_while);
      tl::fill(tl::cuda::par_nosync, device.begin(), device.end(), 7);
      tl::copy(device, back);
      EXPECT_TRUE(same(back, bytes(count, 7)));
    }
    EXPECT_EQ(staging_bytes(), 0U);
  });
}

TEST(NewProcess, TheCpuSystemFillsAndMovesItsOwnBytesAfterEarlierWork) {
  expect_in_new_process([] {
    unsetenv("THRUST_LIKE_WORKERS");  // NOLINT(concurrency-mt-unsafe): one thread
    for (const std::size_t count : {5'000UL, 9 * mib + 1}) {
      const bytes input = random_bytes(count, count);
      tl::device_vector<byte> device(count), other(count);
      const auto after_a_late_write = [&](auto call) {
        const stall held(nullptr, a_while);
        queue_task(nullptr, [&] { std::copy(input.begin(), input.end(), device.data().get()); });
        call();
      };
      after_a_late_write([&] { tl::copy(device, other); });
      EXPECT_TRUE(same(contents(other), input));
      after_a_late_write([&] { tl::fill(device.begin(), device.end(), 7); });
      EXPECT_TRUE(same(contents(device), bytes(count, 7)));
      after_a_late_write([&] { device.erase(device.begin()); });
      EXPECT_TRUE(same(contents(device), {input.begin() + 1, input.end()}));
    }
  });
}
#endif

}  // namespace
