// The library through a process's life: before and after main, in threads that end, while idle, and
// across a fork.
#include <dlfcn.h>

// Before the library's headers, whose variables would otherwise come first anyway.
[[maybe_unused]] const bool driver_came_first =
    dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) != nullptr;

#include <testing/support/device.h>
#include <testing/support/new_process.h>
#include <testing/support/process.h>
#include <thrust_like/copy.h>
#include <thrust_like/device_vector.h>
#include <thrust_like/fill.h>
#include <thrust_like/host_vector.h>
#include <thrust_like/universal_vector.h>

#include <pthread.h>

#include <atomic>
#include <cstdlib>
#include <optional>
#include <string>
#include <thread>

namespace {

using namespace support;
using byte = unsigned char;
using vector = tl::device_vector<byte>;

// A forked child cannot reach what its parent's other threads own.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): LeakSanitizer's name
extern "C" int __lsan_is_turned_off() { return in_forked_child ? 1 : 0; }

/// One of everything that owns something, with a transfer pending on each.
class holdings {
 public:
  holdings() {
    earn_staging();
    held_.emplace(stream_.get(), 5 * a_while);
    const auto on = tl::device.on(stream_);
    tl::copy_async(on, bytes(mib, 1), plain_).detach();
    tl::copy_async(on, plain_, pinned_).detach();
    tl::copy_async(on, pinned_, resident_).detach();
    tl::copy_async(on, resident_, managed_).detach();
    last_ = tl::copy_async(on, managed_, host_);
  }

  const tl::future<>& last() const { return last_; }
  bool arrived() const { return last_.get(), host_ == bytes(mib, 1); }

 private:
  tl::stream stream_;
  std::optional<stall> held_;
  vector plain_ = vector(mib);
  vector resident_ = vector(tl::device.on(stream_), mib);
  tl::universal_host_pinned_vector<byte> pinned_ = tl::universal_host_pinned_vector<byte>(mib);
  tl::universal_vector<byte> managed_ = tl::universal_vector<byte>(mib);
  tl::host_vector<byte> host_ = tl::host_vector<byte>(mib);
  tl::future<> last_;
};

std::optional<holdings> global_holdings;

/// Large enough for the workers, on the host alone.
void expect_host_work() {
  const bytes input = random_bytes(4 * mib, 1);
  tl::host_vector<byte> output = input;
  EXPECT_TRUE(output == input);
  tl::fill(output.begin(), output.end(), 3);
  EXPECT_TRUE(output == bytes(input.size(), 3));
  tl::copy_async(bytes(input), output).detach();
  tl::copy_async(input, output).get();
  EXPECT_TRUE(output == input);
}

TEST(Exit, GlobalsAreDestroyedWithTransfersPending) {
  expect_in_new_process([] {
    tl::set_limits({.workers = 3});
    EXPECT_FALSE(global_holdings.emplace().last().ready());
  });
}

TEST(Exit, AStreamThatNeverMovesDoesNotHoldItUp) {
  expect_in_new_process([] {
    const tl::stream stream;
    const auto target = tl::device_malloc<byte>(mib);
    static const stall& never_released = *new stall(stream, std::chrono::seconds(10));
    std::atexit([] { std::_Exit(never_released.over() ? EXIT_FAILURE : EXIT_SUCCESS); });
    // The library's own handlers come later, and so run first.
    tl::copy_async(tl::device.on(stream), bytes(mib), target).detach();
  });
}

TEST(Exit, ADestructorMayStillCopyAfterTheLibrarysThreadsHaveStopped) {
  expect_in_new_process([] {
    struct last_user {
      vector device = vector(mib);
      // NOLINTNEXTLINE(bugprone-exception-escape): which would fail the test
      ~last_user() {
        bytes output(mib);
        tl::copy_async(bytes(mib, 7), device).detach();
        tl::copy_async(device, output).get();
        if (output != bytes(mib, 7)) std::abort();
      }
    };
    static last_user user;
    tl::copy_async(bytes(mib), user.device).detach();
  });
}

TEST(Exit, AnotherThreadMayBeInTheMiddleOfAHostCopy) {
  expect_in_new_process([] {
    tl::set_limits({.workers = 3});
    static std::atomic<int> copies = 0;
    std::thread([] {
      for (bytes from(4 * mib), to(from.size());; ++copies) tl::copy(from, to);
    }).detach();
    EXPECT_TRUE(eventually([] { return copies > 2; }));
  });
}

TEST(ThreadLocals, GiveEverythingBackWhenTheirThreadEnds) {
  const auto hold = [] {
    thread_local const holdings own;
    return &own;
  };
  std::thread(hold).join();
  std::thread([&] { EXPECT_TRUE(hold()->arrived()); }).join();
  EXPECT_TRUE(eventually([] {
    wait_for_all_streams();
    tl::trim();
    return staging_bytes() + cached_bytes() == 0;
  }));
  expect_in_new_process(hold);
}

TEST(Idle, EveryThreadSleepsAndNoneWakes) {
  const scoped_limits limits({.workers = 3});
  expect_host_work();
  EXPECT_TRUE(holdings().arrived());
  ASSERT_GE(library_threads().size(), 3U);  // a worker, the pacer and the janitor

  // A thread that spins is never asleep, and one that naps goes to sleep again and again.
  const auto sleeps = [] {
    long total = 0;
    for (const auto& thread : library_threads()) {
      if (!tl::detail::line_after(thread / "status", "State:\t").starts_with('S')) return -1L;
      total += status_field("voluntary_ctxt_switches", thread);
    }
    return total;
  };
  EXPECT_TRUE(eventually([&] {
    const long before = sleeps();
    std::this_thread::sleep_for(10 * a_while);
    return before >= 0 && sleeps() == before;
  }));
}

TEST(WithoutGpuWorkers, KeepToTheCoresOfTheProcess) {
  expect_in_new_process([] {
    unsetenv("THRUST_LIKE_WORKERS");  // NOLINT(concurrency-mt-unsafe): one thread
    cpu_set_t two = tl::detail::process_affinity();
    for (int core = 0; CPU_COUNT(&two) > 2; ++core) CPU_CLR(core, &two);
    ASSERT_EQ(sched_setaffinity(0, sizeof two, &two), 0);
    const bytes input(16 * mib);
    for (int pass = 0; pass < 5; ++pass) EXPECT_EQ(tl::host_vector<byte>(input).back(), 0);

    EXPECT_EQ(library_threads().size(), tl::detail::usable_cores() - 1);
    for (const auto& thread : library_threads()) {
      cpu_set_t cores;
      ASSERT_EQ(sched_getaffinity(std::stoi(thread.filename()), sizeof cores, &cores), 0);
      EXPECT_TRUE(CPU_EQUAL(&cores, &two));
    }
  });
}

// ThreadSanitizer lets no thread start in the child of a process that has several.
#ifndef __SANITIZE_THREAD__

TEST(Fork, AChildWorksOnTheHostAndExitsWhateverItsParentWasDoing) {
  expect_in_new_process([] {
    tl::set_limits({.workers = 3});
    const holdings& inherited = global_holdings.emplace();
    const std::jthread busy([](const std::stop_token& stop) {
      const tl::stream stream;
      for (bytes host(2 * mib); !stop.stop_requested();) {
        vector device(tl::device.on(stream), host.size());
        tl::copy_async(bytes(host), device).detach();
        tl::copy(device, host);
      }
    });
    for (int child = 0; child < 12; ++child) {
      expect_in_forked_child([] {
        expect_host_work();
        EXPECT_FALSE(library_threads().empty());
        EXPECT_THROW(vector(1), tl::system_error);
        tl::trim();
      });
    }
    EXPECT_TRUE(inherited.arrived());
  });
}

TEST(Fork, AFutureThatWasPendingFailsInTheChildAlone) {
  expect_in_new_process([] {
    const tl::stream stream;
    const vector device(mib, 5);
    bytes host(mib);
    stall held(stream);
    const auto download = tl::copy_async(tl::device.on(stream), device, host);
    expect_in_forked_child([&] {
      EXPECT_TRUE(download.ready());
      try {
        download.get();
        ADD_FAILURE() << "it succeeded";
      } catch (const tl::system_error& error) {
        EXPECT_STREQ(error.call(), "thrust_like::copy_async: a fork");
      }
    });
    held.release();
    download.get();
    EXPECT_TRUE(same(host, bytes(mib, 5)));
  });
}

/// Shared state whose first making lasts until another thread has forked.
struct interrupted_state {
  static inline std::atomic<int> makings = 0;
  int making = ++makings;

  interrupted_state() {
    if (making > 1) return;
    std::thread(expect_in_forked_child<void (*)()>, make_in_child).join();
  }

  static int current() { return tl::detail::per_process<interrupted_state>().making; }

  static void make_in_child() {
    EXPECT_EQ(current(), 2);
    expect_in_forked_child([] { EXPECT_EQ(current(), 3); });
  }
};

TEST(WithoutGpuFork, AChildMakesWhatAnotherThreadOfItsParentHadOnlyBegun) {
  expect_in_new_process([] { EXPECT_EQ(interrupted_state::current(), 1); });
}

TEST(WithoutGpuFork, AChildRenewsWhatWasMadeOnceTheForkHadBegun) {
  expect_in_new_process([] {
    tl::set_limits({.workers = 3});
    pthread_atfork(expect_host_work, nullptr, nullptr);
    expect_in_forked_child([] {
      expect_host_work();
      EXPECT_FALSE(library_threads().empty());
    });
  });
}

void nothing_to_stop() {}

TEST(WithoutGpuFork, AChildExitsThoughAnotherThreadWasPreparingForExit) {
  expect_in_new_process([] {
    std::atomic<int> calls_left = 0;
    const std::jthread preparing([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        for (; calls_left > 0; --calls_left) tl::detail::stop_at_exit<nothing_to_stop>();
      }
    });
    for (int child = 0; child < 100; ++child) {
      calls_left = 2000;
      expect_in_forked_child([] {});
    }
  });
}

#ifndef THRUST_LIKE_CPU_DEVICE
TEST(WithoutGpuFork, NoCallLoadsTheDriverForAForkToInterrupt) {
  if (dlopen("libcuda.so.1", RTLD_LAZY) == nullptr) GTEST_SKIP() << "there is no driver";
  EXPECT_TRUE(driver_came_first);
}
#endif

TEST(Fork, AChildHasTheDeviceIfItsParentHadOnlyUsedTheHost) {
  expect_in_new_process([] {
    tl::set_limits({.workers = 3});
    expect_host_work();
    expect_in_forked_child([] { EXPECT_TRUE(holdings().arrived()); });
  });
}

#endif

}  // namespace
