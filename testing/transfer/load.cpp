// Many threads at once, on shared streams, while another disturbs the device and the limits.
// It runs for a second, or for THRUST_LIKE_LOAD_SECONDS.
#include <testing/support/device.h>
#include <thrust_like/copy.h>
#include <thrust_like/device_vector.h>
#include <thrust_like/fill.h>
#include <thrust_like/host_vector.h>
#include <thrust_like/map.h>
#include <thrust_like/universal_vector.h>

#include <atomic>
#include <chrono>
#include <random>
#include <string>
#include <thread>

namespace {

using namespace support;
using numbers = std::vector<int>;
using vector = tl::device_vector<int>;

/// One job with checked contents, chosen by `seed`.
void run_job(std::uint64_t seed, const tl::stream& stream, const tl::stream& other) {
  std::mt19937_64 random(seed);
  const std::size_t count = 1 + random() % (std::size_t{4} << random() % 18);
  numbers expected = random_numbers<int>(count, seed), output(count);
  const auto on = tl::device.on(stream);
  vector device = random() % 2 == 0 ? vector(count) : vector(on, count, tl::no_init);

  switch (random() % 6) {
    case 0:
      tl::copy(on, expected, device);
      device.resize(2 * count, 3);
      device.resize(count);
      tl::copy(device, output);
      break;
    case 1:
      tl::copy_async(tl::device.on(other).after(tl::copy_async(on, expected, device)), device,
                     output)
          .get();
      break;
    case 2:
      tl::copy_async(on, tl::host_vector<double>(expected), device).detach();
      tl::copy_async(on, device.rbegin(), device.rend(), output.rbegin()).get();
      break;
    case 3:
      tl::fill_async(on, device.begin(), device.end(), expected.front()).detach();
      device.reserve(count + 1);
      expected.assign(count, expected.front());
      tl::copy(on, device, output);
      break;
    case 4: {
      tl::universal_host_pinned_vector<int> pinned(on, count, tl::no_init);
      tl::copy_async(on, expected, pinned).detach();
      tl::copy(tl::cuda::par_nosync.on(stream), pinned, device);
      tl::copy_async(on, device, output).get();
      break;
    }
    default:
      std::copy(expected.begin(), expected.end(), tl::map(on, device, tl::map_overwrite).begin());
      tl::copy_async(tl::device.on(other), device, output).get();
  }
  EXPECT_TRUE(output == expected) << "seed " << seed;
}

void disturb(std::size_t turn) {
  tl::device_free(tl::device_malloc(mib));
#ifndef THRUST_LIKE_CPU_DEVICE
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
#endif
  if (turn % 16 == 0) tl::set_limits({1 + turn / 16 % 8, (turn % 64 == 0 ? 8 : 128) * mib});
  if (turn % 50 == 0) tl::trim();
}

long thread_count() { return std::stol(tl::detail::line_after("/proc/self/status", "Threads:")); }

TEST(Load, MixedCallsGiveRightResultsInBoundedMemoryAndThreads) {
  const std::chrono::seconds length(
      tl::detail::number_from_environment("THRUST_LIKE_LOAD_SECONDS", 86'400).value_or(1));
  const scoped_limits limits({8, 128 * mib});
  const std::vector<tl::stream> streams(12);
  const long threads_before = thread_count();
  std::atomic<std::uint64_t> jobs = 0;
  {
    std::vector<std::jthread> threads(32);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&](const std::stop_token& stop) {
        do {
          const std::uint64_t seed = ++jobs;
          run_job(seed, streams[seed % streams.size()], streams[seed / 5 % streams.size()]);
        } while (!stop.stop_requested());
      });
    }
    const auto end = std::chrono::steady_clock::now() + length;
    for (std::size_t turn = 1; std::chrono::steady_clock::now() < end; ++turn) {
      disturb(turn);
      EXPECT_LE(staging_bytes(), 128 * mib);
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    for (std::jthread& thread : threads) thread.request_stop();
  }
  RecordProperty("jobs", std::to_string(jobs));

  // Workers; the pacer and the janitor; at most one for each stream; and a sanitizer's own.
  EXPECT_LE(thread_count(), threads_before + 8 + 2 + 13 + 2);
  for (int tries = 0; tries < 500 && staging_bytes() + cached_bytes() > 0; ++tries) {
    for (const tl::stream& stream : streams) stream.synchronize();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    tl::trim();
  }
  EXPECT_EQ(staging_bytes(), 0U);
  EXPECT_EQ(cached_bytes(), 0U);
}

}  // namespace
