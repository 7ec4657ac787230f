// A device that is lost while the library has work on it: to a kernel's fault, or to a reset.
#include <testing/support/device.h>
#include <testing/support/new_process.h>
#include <testing/support/process.h>
#include <thrust_like/copy.h>
#include <thrust_like/device_vector.h>
#include <thrust_like/fill.h>

#include <unistd.h>

#include <atomic>
#include <deque>
#include <thread>

namespace {

using namespace support;
using numbers = std::vector<int>;
using vector = tl::device_vector<int>;

constexpr unsigned seconds_to_hang = 60;  // after which a signal ends the process

std::atomic<int> failures_reported = 0;
void count_failure(std::exception_ptr /*failure*/) { ++failures_reported; }

/// Writes to a bad address once the host says so.
__global__ void fault_when(const volatile int* told, int* bad) {
  while (*told == 0) continue;
  *bad = 1;
}

TEST(Fault, ReachesEveryWaiterAndTheProcessExits) {
  expect_in_new_process([] {
    alarm(seconds_to_hang);
    tl::set_failure_handler(count_failure);
    earn_staging();
    const pinned_pages told(4096, 4096);
    const std::vector<tl::stream> streams(6);
    const auto on = [&](std::size_t index) { return tl::device.on(streams[index]); };
    std::deque<numbers> hosts(8, numbers(4 * mib));
    std::deque<vector> devices(8, vector(4 * mib));
    const vector resident(on(0), 100);

    fault_when<<<1, 1, 0, streams[0]>>>(reinterpret_cast<int*>(told.get()), nullptr);
    const auto upload = tl::copy_async(on(0), hosts[0], devices[0]);
    const auto download = tl::copy_async(on(1).after(upload), devices[1], hosts[1]);
    tl::copy_async(on(2).after(download), numbers(4 * mib), devices[2]).detach();
    const auto on_host = tl::fill_async(on(2), hosts[2].begin(), hosts[2].end(), 1);

    std::vector<std::jthread> waiters;
    const auto expect_failure = [&](auto wait) {
      waiters.emplace_back([wait] {
        try {
          while (true) wait();
        } catch (const tl::system_error& error) {
          EXPECT_EQ(error.code().value(), cudaErrorIllegalAddress) << error.what();
        }
      });
    };
    expect_failure([&] { upload.get(); });
    expect_failure([&] { download.get(); });
    expect_failure([&] { download.get(); });
    expect_failure([&] { on_host.ready() ? on_host.get() : std::this_thread::yield(); });
    expect_failure([&] { tl::copy(on(0), hosts[3], devices[3]); });
    expect_failure([&] { static_cast<void>(int{resident.front()}); });
    // These are in the middle of transfers that the kernel does not hold up.
    expect_failure([&] { tl::copy(on(3), hosts[4], devices[4]); });
    expect_failure([&] { tl::copy(on(4), devices[5], hosts[5]); });
    expect_failure([&] { tl::copy_async(on(5), devices[6], hosts[6]).get(); });
    std::this_thread::sleep_for(3 * a_while);
    *told.get() = 1;
    waiters.clear();

    EXPECT_EQ(hosts[2].front(), 0);
    EXPECT_THROW(devices[7] = hosts[7], tl::system_error);
    EXPECT_TRUE(eventually([] { return failures_reported == 1; }));
    EXPECT_TRUE(eventually([] { return tl::trim(), staging_bytes() == 0; }));
    tl::copy(hosts[0], hosts[1]);
  });
}

TEST(Reset, StraightAfterDetachedWorkLeavesTheLibraryWorking) {
  expect_in_new_process([] {
    alarm(seconds_to_hang);
    tl::set_failure_handler(count_failure);
    const numbers input = random_numbers<int>(mib, 1);
    for (int life = 0; life < 4; ++life) {
      const tl::stream stream;
      const auto on = tl::device.on(stream);
      vector plain(input.size()), resident(on, input.size());
      numbers output(input.size());
      tl::copy_async(on, input, plain).detach();
      tl::copy_async(on, plain, resident).detach();
      tl::copy_async(on, resident, output).get();
      EXPECT_TRUE(output == input);

      std::vector<vector> sources(300, vector(1));
      const stall held(stream, a_while);
      for (vector& source : sources) tl::copy_async(on, std::move(source), plain.begin()).detach();
      const auto unfinished = tl::copy_async(on, plain, output);
      if (life % 2 == 0) ASSERT_CUDA(cudaDeviceSynchronize());
      ASSERT_CUDA(cudaDeviceReset());
      unfinished.wait();
    }
    EXPECT_TRUE(eventually([] { return tl::trim(), staging_bytes() + cached_bytes() == 0; }));
  });
}

}  // namespace
