#include <testing/support/device.h>
#include <testing/support/new_process.h>
#include <testing/support/process.h>
#include <thrust_like/transfer/payoff.h>
#include <thrust_like/transfer/workers.h>

#include <atomic>
#include <cstdlib>
#include <deque>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

namespace {

using namespace support;
using tl::detail::shared_job;

void finish(shared_job& job, std::size_t pieces) {
  while (job.finished() < pieces) {
    job.open(pieces);
    if (!job.work_once()) std::this_thread::yield();
  }
}

TEST(Workers, EachPieceRunsOnceInEachOfManyJobs) {
  const scoped_limits limits({.workers = 3});
  for (const std::size_t pieces : {1, 7, 1024, 5000}) {
    for (int repeat = 0; repeat < 20; ++repeat) {
      std::vector<int> runs(pieces);
      auto work = [&](std::size_t piece) noexcept { ++runs[piece]; };
      shared_job job(work);
      finish(job, pieces);
      ASSERT_EQ(runs, std::vector<int>(pieces, 1));
    }
  }
}

TEST(Workers, WorkWithoutTheCallerSleepWhenIdleAndWakeAgain) {
  const scoped_limits limits({.workers = 2});
  auto work = [](std::size_t /*piece*/) noexcept {};
  shared_job job(work);
  for (const std::size_t pieces : {10, 20}) {
    job.open(pieces);
    EXPECT_TRUE(eventually([&] { return job.finished() == pieces; }));
    EXPECT_TRUE(eventually([] { return tl::detail::workers().on_duty() == 0; }));
    std::this_thread::sleep_for(a_while);
  }
}

TEST(Workers, AnAbandonedJobWaitsForStartedPiecesAndDropsTheRest) {
  const scoped_limits limits({.workers = 2});
  std::atomic<int> started = 0, ended = 0;
  auto work = [&](std::size_t /*piece*/) noexcept {
    ++started;
    std::this_thread::sleep_for(a_while);
    ++ended;
  };
  {
    shared_job job(work);
    job.open(1000);
    ASSERT_TRUE(eventually([&] { return started > 0; }));
  }
  const int ran = started;
  EXPECT_EQ(ended, ran);
  EXPECT_LT(ran, 1000);
  std::this_thread::sleep_for(2 * a_while);
  EXPECT_EQ(started, ran);
}

TEST(Workers, MoreJobsThanBoardsStillFinish) {
  const scoped_limits limits({.workers = 2});
  std::atomic<int> runs = 0;
  auto work = [&](std::size_t /*piece*/) noexcept { ++runs; };
  std::deque<shared_job> jobs;
  for (int index = 0; index < 100; ++index) jobs.emplace_back(work).open(3);
  for (shared_job& job : jobs) finish(job, 3);
  EXPECT_EQ(runs, 300);
}

TEST(Workers, GiveWayToThreadsThatWantEveryCore) {
  if (tl::detail::usable_cores() < 2) GTEST_SKIP() << "one core has no workers";
  expect_in_new_process([] {
    unsetenv("THRUST_LIKE_WORKERS");  // NOLINT(concurrency-mt-unsafe): one thread
    const cpu_set_t cores = tl::detail::process_affinity();
    std::vector<std::jthread> rivals(2 * static_cast<std::size_t>(CPU_COUNT(&cores)));
    for (std::jthread& rival : rivals) {
      rival = std::jthread([](const std::stop_token& stop) {
        while (!stop.stop_requested()) continue;
      });
    }
    auto work = [](std::size_t /*piece*/) noexcept {};
    EXPECT_TRUE(eventually([&] {
      shared_job job(work);
      finish(job, 100);
      return tl::detail::workers().crowded();
    }));
    rivals.clear();
    EXPECT_TRUE(eventually([] { return !tl::detail::workers().crowded(); }));
  });
}

TEST(Payoff, RestsThePipelineOnlyOnceItsSavingsAreLost) {
  using std::chrono::milliseconds;
  tl::detail::payoff account;
  auto now = tl::detail::host_clock::now();
  const auto pipelined = [&](int taken) {
    const auto start = std::exchange(now, now + milliseconds(taken));
    account.note_pipelined(mib, start, now);
  };
  account.note_plain(mib, now - milliseconds(2), now);
  EXPECT_FALSE(account.may_sample(now + milliseconds(39)));
  EXPECT_TRUE(account.may_sample(now + milliseconds(41)));
  pipelined(10);
  EXPECT_FALSE(account.resting(now));
  pipelined(7);  // 3 ms more than the reserve
  EXPECT_TRUE(account.resting(now + milliseconds(59)));
  EXPECT_FALSE(account.resting(now + milliseconds(61)));

  now += milliseconds(61);
  for (const int taken : {1, 1, 3}) pipelined(taken);
  EXPECT_FALSE(account.resting(now));
}

// NOLINTBEGIN(concurrency-mt-unsafe): each new process has one thread
TEST(Limits, ComeFromTheEnvironmentUntilTheyAreSet) {
  expect_in_new_process([] {
    setenv("THRUST_LIKE_WORKERS", " 5\t", 1);
    setenv("THRUST_LIKE_STAGING_MIB", "", 1);
    EXPECT_EQ(tl::get_limits().workers, 5U);
    EXPECT_EQ(tl::get_limits().staging_bytes, 128 * mib);
    tl::set_limits({.staging_bytes = mib});
    EXPECT_EQ(tl::get_limits().workers, 5U);
    EXPECT_EQ(tl::get_limits().staging_bytes, mib);
  });
}

TEST(Limits, ABadVariableIsNamedWithItsValue) {
  expect_in_new_process([] {
    for (const std::string value : {"-1", "64M", "1 2", "99999999999999999999", "2.5"}) {
      setenv("THRUST_LIKE_STAGING_MIB", value.c_str(), 1);
      try {
        tl::get_limits();
        ADD_FAILURE() << value;
      } catch (const std::invalid_argument& error) {
        EXPECT_EQ(error.what(),
                  "thrust_like: THRUST_LIKE_STAGING_MIB must be a whole number from 0 to 1048576, "
                  "not \"" +
                      value + '"');
      }
    }
  });
}

TEST(Limits, OneCoreMeansNoWorkers) {
  expect_in_new_process([] {
    unsetenv("THRUST_LIKE_WORKERS");
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(tl::get_limits().workers, 0U);
  });
}
// NOLINTEND(concurrency-mt-unsafe)

TEST(Limits, ARefusedChangeChangesNothing) {
  const tl::limits before = tl::get_limits();
  EXPECT_THROW(tl::set_limits({1, SIZE_MAX}), std::invalid_argument);
  EXPECT_THROW(tl::set_limits({SIZE_MAX, mib}), std::invalid_argument);
  EXPECT_EQ(tl::get_limits().workers, before.workers);
  EXPECT_EQ(tl::get_limits().staging_bytes, before.staging_bytes);
}

TEST(Limits, TheTightestContainerQuotaCounts) {
  const std::string mount = testing::TempDir() + "thrust_like_cgroup_" + std::to_string(getpid());
  std::filesystem::create_directories(mount + "/pod/job/step");
  std::ofstream(mount + "/pod/cpu.max") << "350000 100000\n";
  std::ofstream(mount + "/pod/job/cpu.max") << "max 100000\n";
  std::ofstream(mount + "/pod/job/step/cpu.max") << "50000 100000\n";
  EXPECT_EQ(tl::detail::quota_cores(mount.c_str(), "/pod/job"), 3U);
  EXPECT_EQ(tl::detail::quota_cores(mount.c_str(), "/pod/job/step"), 1U);
  EXPECT_EQ(tl::detail::quota_cores(mount.c_str(), "/"), UINT_MAX);

  std::ofstream(mount + "/cpu.cfs_period_us") << "50000\n";
  std::ofstream(mount + "/cpu.cfs_quota_us") << "-1\n";
  EXPECT_EQ(tl::detail::quota_cores(mount.c_str(), ""), UINT_MAX);
  std::ofstream(mount + "/cpu.cfs_quota_us") << "100000\n";
  EXPECT_EQ(tl::detail::quota_cores(mount.c_str(), ""), 2U);
  std::filesystem::remove_all(mount);
}

}  // namespace
