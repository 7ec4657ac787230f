#include <testing/support/device.h>
#include <testing/support/new_process.h>
#include <testing/support/process.h>
#include <thrust_like/copy.h>
#include <thrust_like/device_vector.h>

#include <atomic>
#include <random>
#include <thread>

namespace {

using namespace support;
using byte = unsigned char;

/// Copies random bytes up and down, and checks each leg by itself, with guard bytes either side.
void round_trip(std::size_t count, std::uint64_t seed, tl::detail::stream_handle stream = {}) {
  const std::size_t host_offset = seed % 67, device_offset = 1 + seed % 31;
  const bytes input = random_bytes(host_offset + count, seed);
  const auto first = input.end() - static_cast<std::ptrdiff_t>(count);
  tl::device_vector<byte> device(device_offset + count + 64, 0xAA);
  const tl::device_ptr<byte> middle(device.data().get() + device_offset);

  tl::copy_n(tl::device.on(stream), first, count, middle);
  bytes expected(device.size(), 0xAA);
  std::memcpy(&expected[device_offset], &*first, count);
  ASSERT_TRUE(same(read_back(device.data().get(), device.size()), expected)) << "up " << count;

  bytes output(device.size(), 0xAA);
  tl::copy_n(tl::device.on(stream), middle, count, &output[device_offset]);
  ASSERT_TRUE(same(output, expected)) << "down " << count;
}

TEST(Pipeline, AnyLimitsGiveTheSameBytes) {
  std::mt19937_64 random(7);  // NOLINT(bugprone-random-generator-seed): repeatable
  for (const std::size_t workers : {1, 2, 15}) {
    for (const std::size_t staging : {16 * kib, 100 * kib, mib, 9 * mib, 128 * mib}) {
      const scoped_limits limits({workers, staging});
      earn_staging();
      round_trip(512 * kib + random() % (staging < mib ? 99'999 : 6 * mib), random());
      EXPECT_GT(staging_bytes(), 0U) << "the pipeline was not used";
      EXPECT_LE(staging_bytes(), staging);
    }
  }
}

TEST(Pipeline, LapsTheLargestRing) {
  const scoped_limits limits({.workers = 15});
  earn_staging();
  round_trip(70 * mib + 3, 11);
  EXPECT_EQ(staging_bytes(), 64 * mib);
  tl::trim();
  EXPECT_EQ(staging_bytes(), 0U);
}

TEST(Pipeline, WithoutWorkersOrStagingACopyIsPlain) {
  for (const tl::limits& none : {tl::limits{0, 128 * mib}, tl::limits{3, 0}, tl::limits{3, 999}}) {
    const scoped_limits limits(none);
    tl::trim();
    earn_staging();
    round_trip(mib, 1);
    EXPECT_EQ(staging_bytes(), 0U);
  }
}

TEST(Pipeline, ThreadsShareTheWorkersAndTheStaging) {
  const scoped_limits limits({4, 2 * mib});
  earn_staging();
  std::atomic<bool> over = false;
  const std::jthread meddler([&] {
    for (std::size_t turn = 0; !over; ++turn) {
      tl::set_limits({1 + turn % 4, (1 + turn % 2) * mib});
      if (turn % 5 == 0) tl::trim();
      EXPECT_LE(staging_bytes(), 2 * mib);
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  });
  {
    std::vector<std::jthread> threads(8);
    for (std::size_t index = 0; index < threads.size(); ++index) {
      threads[index] = std::jthread([index] {
        const tl::stream own;
        for (std::size_t pass = 0; pass < 6; ++pass) {
          round_trip(100 * kib + (index + pass * 9) * 31'337, index * 100 + pass,
                     index % 2 == 0 ? own.get() : nullptr);
        }
      });
    }
  }
  over = true;
}

TEST(Pipeline, RidesOutAStallThatBeginsMidway) {
  const scoped_limits limits({3, mib});
  earn_staging();
  const tl::stream stream;
  std::atomic<bool> over = false;
  const std::jthread staller([&] {
    while (!over) {
      const stall brief(stream);
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  });
  round_trip(4 * mib, 5, stream);
  over = true;
}

long thread_count() { return status_field("Threads"); }

TEST(NewProcess, StagingAndWorkersComeOnlyAsTheyPayOff) {
  const auto body = [] {
    tl::set_limits({.workers = 3});
    round_trip(kib, 1);
    const long threads = thread_count();
    const bytes host(mib);
    tl::device_vector<byte> device = host;
    EXPECT_EQ(staging_bytes(), 0U);
    EXPECT_EQ(thread_count(), threads);
    for (int pass = 0; pass < 50; ++pass) device = host;
    EXPECT_EQ(staging_bytes(), 4 * mib);
    EXPECT_GT(thread_count(), threads);
    EXPECT_LE(thread_count(), threads + 3);
  };
  expect_in_new_process(body);
}

tl::device_vector<byte> global_vector;

TEST(NewProcess, ExitsCleanlyWithAGlobalVectorAndBusyWorkers) {
  const auto body = [] {
    tl::set_limits({.workers = 3});
    earn_staging();
    global_vector = bytes(mib, 9);
    EXPECT_EQ(global_vector.back(), 9);
  };
  expect_in_new_process(body);
}

}  // namespace
