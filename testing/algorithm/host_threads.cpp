// Which threads do the host's part of a copy, and what that part may hold up or hold on to.
#include <testing/support/device.h>
#include <thrust_like/copy.h>
#include <thrust_like/device_vector.h>
#include <thrust_like/fill.h>
#include <thrust_like/iterator/permutation_iterator.h>
#include <thrust_like/iterator/reverse_iterator.h>
#include <thrust_like/iterator/transform_iterator.h>
#include <thrust_like/uninitialized_copy.h>

#include <malloc.h>

#include <array>
#include <atomic>
#include <deque>
#include <future>
#include <numeric>
#include <ranges>
#include <thread>

namespace {

using namespace support;

/// Told of each element that the user's code runs on.
struct witness {
  static inline std::thread::id caller;
  static inline std::atomic<int> calls = 0;
  static inline std::atomic<int> strays = 0;  // out of order, or on another thread

  static int see(int number) {
    if (number != calls++ || std::this_thread::get_id() != caller) ++strays;
    return number;
  }
};

struct converts {
  converts() = default;
  converts(int number) : value(witness::see(number)) {}
  int value;
};

struct assigns {
  assigns& operator=(int number) {
    value = witness::see(number);
    return *this;
  }
  int value;
};

struct constructs {
  explicit constructs(int number) : value(witness::see(number)) {}
  int value;
};

struct parallel_element {
  parallel_element() = default;
  parallel_element(int number) : value(number) {}
  int value;
};

struct parallel_functor {
  const std::function<void(int)>* hook = nullptr;
  int operator()(int number) const {
    if (hook) (*hook)(number);
    return number;
  }
};

}  // namespace

template <>
inline constexpr bool tl::enable_parallel<parallel_element> = true;
template <>
inline constexpr bool tl::enable_parallel<parallel_functor> = true;

namespace {

/// Whether `call()` offers the workers any piece. Whether they take one is up to the scheduler.
template <class Call>
bool is_shared(Call call) {
  const auto tickets = [] {
    tl::detail::job_board& first = *tl::detail::workers().take_board();
    const std::uint64_t opened = first.open.load();
    first.taken.store(false);
    return opened;
  };
  const std::uint64_t before = tickets();
  call();
  return tickets() != before;
}

class HostThreads : public testing::Test {
 protected:
  HostThreads() {
    earn_staging();
    std::iota(input.begin(), input.end(), 0);
    device = input;
  }

  template <class Call>
  static void expect_in_order(const char* what, Call call) {
    SCOPED_TRACE(what);
    witness::caller = std::this_thread::get_id();
    witness::calls = witness::strays = 0;
    EXPECT_FALSE(is_shared(call));
    EXPECT_EQ(witness::calls, count);
    EXPECT_EQ(witness::strays, 0);
  }

  static constexpr int count = 600'000;  // enough for any route to want workers
  scoped_limits limits{{.workers = 3}};
  std::vector<int> input = std::vector<int>(count);
  std::vector<int> host = std::vector<int>(count);
  tl::device_vector<int> device;
};

TEST_F(HostThreads, UsersCodeRunsInOrderOnTheCallerOncePerElement) {
  const auto functor = tl::make_transform_iterator(input.begin(), witness::see);
  expect_in_order("functor, up", [&] { tl::copy_n(functor, count, device.begin()); });
  expect_in_order("functor", [&] { tl::copy_n(functor, count, host.begin()); });

  std::vector<converts> converted(count);
  tl::device_vector<converts> device_converted(count);
  expect_in_order("conversion, up", [&] { tl::copy(input, device_converted); });
  expect_in_order("conversion, down", [&] { tl::copy(device, converted); });
  expect_in_order("conversion", [&] { tl::copy(input, converted); });

  std::vector<assigns> assigned(count);
  expect_in_order("assignment, down", [&] { tl::copy(device, assigned); });
  expect_in_order("assignment", [&] { tl::copy(input, assigned); });

  const tl::detail::storage<std::allocator<constructs>> made(count);
  expect_in_order("constructor, down",
                  [&] { tl::uninitialized_copy(device.begin(), device.end(), made.data()); });

  const auto unknown = input | std::views::transform([](int& number) -> int& {
                         witness::see(number);
                         return number;
                       });
  expect_in_order("iterator, up", [&] { tl::copy(unknown, device); });
  expect_in_order("iterator, down", [&] { tl::copy(device, unknown); });
}

TEST_F(HostThreads, BitsAndPermutationsAreWrittenByTheCaller) {
  std::vector<bool> bits(count);
  EXPECT_FALSE(is_shared([&] { tl::copy(device, bits); }));
  EXPECT_FALSE(is_shared([&] { tl::copy(input, bits); }));

  const std::vector<int> same_place(count);
  int last = 0;
  const auto out = tl::make_permutation_iterator(&last, same_place.begin());
  EXPECT_FALSE(is_shared([&] { tl::copy_n(device.begin(), count, out); }));
  EXPECT_EQ(std::exchange(last, 0), count - 1);
  EXPECT_FALSE(is_shared([&] { tl::copy_n(input.begin(), count, out); }));
  EXPECT_EQ(last, count - 1);
}

TEST_F(HostThreads, OverlappingBytesAreShared) {
  for (const int shift : {1, count / 8}) {
    EXPECT_TRUE(is_shared([&] { tl::copy(input.begin() + shift, input.end(), input.begin()); }));
  }
}

TEST_F(HostThreads, OverlappingAdaptorsAreCopiedByTheCaller) {
  EXPECT_FALSE(is_shared([&] { tl::copy(input.rbegin() + 1, input.rend(), input.rbegin()); }));
  const auto backward = tl::make_reverse_iterator(input.end());
  EXPECT_FALSE(is_shared([&] { tl::copy_n(backward + 1, count - 1, backward); }));
}

TEST_F(HostThreads, AllElseIsShared) {
  const auto check = [&](const char* what, auto first) {
    SCOPED_TRACE(what);
    EXPECT_TRUE(is_shared([&] { tl::copy_n(first, count, device.begin()); }));
    EXPECT_TRUE(is_shared([&] { tl::copy_n(device.begin(), count, first); }));
    EXPECT_TRUE(is_shared([&] { tl::copy_n(input.begin(), count, first); }));
    EXPECT_TRUE(is_shared([&] { tl::fill_n(first, count, 1); }));
  };
  check("contiguous", host.begin());
  check("deque", std::deque<int>(count).begin());
  check("conversion", std::vector<unsigned>(count).begin());
  check("adaptor", tl::make_reverse_iterator(host.end()));
}

TEST_F(HostThreads, EnableParallelSharesUsersCode) {
  const auto first = tl::make_transform_iterator(input.begin(), parallel_functor{});
  EXPECT_TRUE(is_shared([&] { tl::copy_n(first, count, device.begin()); }));
  std::vector<parallel_element> elements(count);
  EXPECT_TRUE(is_shared([&] { tl::copy(device, elements); }));
  EXPECT_EQ(elements.back().value, count - 1);
}

TEST_F(HostThreads, AnAsyncCallBlocksEvenForParallelUsersCode) {
  const tl::stream stream;
  const auto check = [&](auto first, auto out) {
    const stall held(stream, 3 * a_while);
    EXPECT_TRUE(tl::copy_async(tl::device.on(stream), first, first + 3, out).ready());
    EXPECT_TRUE(held.over());
  };
  const auto functor = tl::make_transform_iterator(input.begin(), parallel_functor{});
  std::vector<parallel_element> elements(3);
  check(functor, device.begin());
  check(functor, host.begin());
  check(device.begin(), elements.begin());
}

TEST_F(HostThreads, ASmallCopyPassesALargeOneOnTheSameStream) {
  const std::size_t sizes[] = {50 * kib, mib};
  tl::device_vector<unsigned char> small(mib);
  std::promise<void> halfway, passed;
  const std::function<void(int)> hold = [&](int number) {
    if (number != count / 2) return;
    halfway.set_value();
    EXPECT_EQ(passed.get_future().wait_for(std::chrono::seconds(10)), std::future_status::ready);
  };
  const auto held = halfway.get_future();
  const std::jthread large([&] {
    tl::copy_n(tl::make_transform_iterator(input.begin(), parallel_functor{&hold}), count,
               device.begin());
  });
  held.wait();
  for (const std::size_t size : sizes) {
    const bytes sent = random_bytes(size, size);
    bytes back(size);
    tl::copy_n(sent.begin(), size, small.begin());
    tl::copy_n(small.begin(), size, back.begin());
    EXPECT_TRUE(same(back, sent));
  }
  passed.set_value();
}

// A sanitizer's allocator is hidden from `mallinfo2`, so only a plain build sees the heap.
TEST_F(HostThreads, HostMemoryDoesNotGrowWithTheLength) {
  const auto in_use = [] {
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd + staging_bytes();
  };
  tl::device_vector<std::array<int, 8>> wide(count);
  for (const std::size_t staging : {std::size_t{0}, mib}) {
    const scoped_limits tight({.staging_bytes = staging});
    std::size_t at_the_end = 0;
    const auto first = tl::make_transform_iterator(input.begin(), [&](int number) {
      if (number == count - 1) at_the_end = in_use();
      return std::array<int, 8>{number};
    });
    const std::size_t before = in_use();
    tl::copy_n(first, count, wide.begin());
    EXPECT_LT(at_the_end, before + 8 * mib) << "of 18 MiB, with " << staging << " of staging";
  }
}

}  // namespace
