#include <testing/support/device.h>
#include <thrust_like/copy.h>
#include <thrust_like/device_vector.h>
#include <thrust_like/host_vector.h>

#include <array>
#include <list>
#include <numeric>
#include <span>
#include <sstream>
#include <string>
#include <tuple>

namespace {

using namespace support;
using byte = unsigned char;

enum class place { pageable, pinned, device };

/// A copy of some bytes in one kind of memory.
class buffer {
 public:
  buffer(place where, const bytes& contents) : size_(contents.size()) {
    if (where == place::pageable) {
      data_ = (pageable_ = contents).data();
      return;
    }
    if (where == place::pinned) {
      data_ = (pinned_ = std::make_unique<pinned_pages>(size_, size_))->get();
    } else {
      device_.resize(size_, tl::no_init);
      data_ = device_.data().get();
    }
    plain_copy(data_, contents.data(), size_);
  }

  byte* get() const { return data_; }
  bytes contents() const { return read_back(data_, size_); }

 private:
  std::size_t size_;
  bytes pageable_;
  std::unique_ptr<pinned_pages> pinned_;
  tl::device_vector<byte> device_;
  byte* data_;
};

class CopyBetween : public testing::TestWithParam<std::tuple<place, place>> {
 protected:
  /// Checks `copy(from, count, to)` on sizes around each threshold, with guard bytes either side.
  template <class Copy>
  void sweep(Copy copy) {
    const scoped_limits limits({.workers = 3});
    earn_staging();
    const std::size_t sizes[] = {1, 4097, 128 * kib - 1, 512 * kib, 4 * mib + 77};
    for (const std::size_t count : sizes) {
      const std::size_t from = count % 7, to = 32 + count % 13;
      const bytes input = random_bytes(count + 64, count);
      bytes expected = random_bytes(count + 128, ~count);
      const buffer source(std::get<0>(GetParam()), input);
      const buffer target(std::get<1>(GetParam()), expected);
      std::memcpy(&expected[to], &input[from], count);

      EXPECT_EQ(copy(source.get() + from, count, target.get() + to), target.get() + to + count);
      EXPECT_TRUE(same(target.contents(), expected)) << count << " bytes";
      EXPECT_TRUE(same(source.contents(), input));
    }
  }
};

TEST_P(CopyBetween, BarePointersGoTheRightWay) {
  sweep([](const byte* from, std::size_t count, byte* to) { return tl::copy_n(from, count, to); });
}

TEST_P(CopyBetween, APolicyDoesNotChangeWhereAPointerPoints) {
  const tl::stream stream;
  sweep([&](const byte* from, std::size_t count, byte* to) {
    return tl::copy(tl::device.on(stream), from, from + count, to);
  });
  sweep([](byte* from, std::size_t count, byte* to) {
    return tl::copy_n(tl::host, from, count, to);
  });
}

TEST_P(CopyBetween, ComesAfterEarlierWorkOnItsStream) {
  const scoped_limits limits({.workers = 3});
  earn_staging();
  const tl::stream own;
  for (const auto stream : {own.get(), tl::detail::stream_handle()}) {
    for (const std::size_t count : {std::size_t{100}, mib}) {
      const bytes late = random_bytes(count, 1);
      const buffer staged(place::pinned, late);
      const buffer source(std::get<0>(GetParam()), bytes(count));
      const buffer target(std::get<1>(GetParam()), bytes(count));
      const stall delay(stream, a_while);
      if (std::get<0>(GetParam()) == place::device) {
        tl::detail::stream_call<runtime>({stream}).queue_copy(source.get(), staged.get(), count);
      } else {
        queue_task(stream, [&] { std::memcpy(source.get(), late.data(), count); });
      }

      tl::copy_n(tl::device.on(stream), source.get(), count, target.get());
      EXPECT_TRUE(delay.over());
      EXPECT_TRUE(same(target.contents(), late)) << count << " bytes";
    }
  }
}

TEST_P(CopyBetween, NosyncWaitsOnlyForPageableMemory) {
  const auto [from, to] = GetParam();
  const bool pageable = from == place::pageable || to == place::pageable;
  const bytes input = random_bytes(5000, 4);
  const buffer source(from, input), rehearsed(to, input), target(to, bytes(input.size()));
  const tl::stream stream;
  const auto nosync = tl::cuda::par_nosync.on(stream);
  tl::copy_n(nosync, source.get(), input.size(), rehearsed.get());  // may have to make a pool

  stall held(stream, pageable ? a_while : std::chrono::seconds(5));
  tl::copy_n(nosync, source.get(), input.size(), target.get());
  EXPECT_EQ(held.over(), pageable);
  held.release();
  if (!pageable) stream.synchronize();
  EXPECT_TRUE(same(target.contents(), input));
}

const auto places = testing::Values(place::pageable, place::pinned, place::device);
INSTANTIATE_TEST_SUITE_P(Places, CopyBetween, testing::Combine(places, places));

TEST(Copy, TakesEveryKindOfContiguousIterator) {
  std::vector<double> input(5000);
  std::iota(input.begin(), input.end(), 0.5);
  tl::device_vector<double> first(5000), second(5000);
  tl::host_vector<double> host(5000);
  std::array<double, 5000> output{};

  EXPECT_EQ(tl::copy(input.cbegin(), input.cend(), first.begin()), first.end());
  EXPECT_EQ(tl::copy(first.cbegin(), first.cend(), second.data()), second.end());
  EXPECT_EQ(tl::copy(tl::device, second.begin(), second.end(), host.begin()), host.end());
  const std::span<double> view(output);
  EXPECT_EQ(tl::copy_n(host.cbegin(), 5000, view.begin()), view.end());
  EXPECT_TRUE(std::equal(output.begin(), output.end(), input.begin()));
}

TEST(Copy, NeedsNoDefaultConstructor) {
  struct point {
    explicit point(int value) : x(value), y(-value) {}
    int x, y;
  };
  const point input[] = {point(3), point(4)};
  tl::device_vector<point> device(2, point(0));
  tl::copy(input, input + 2, device.begin());
  EXPECT_EQ(static_cast<point>(device[1]).y, -4);
}

TEST(Copy, OverlapGivesTheResultOfMemmove) {
  const std::pair<std::size_t, std::size_t> cases[] = {{10, 0},
                                                       {10, 1},
                                                       {10, 9},
                                                       {100'000, 3},
                                                       {100'000, 60'000},
                                                       {20 * mib, 5},
                                                       {20 * mib, 9 * mib}};
  for (const place where : {place::device, place::pageable}) {
    for (const auto& [count, shift] : cases) {
      if (where == place::pageable && count > mib) continue;
      bytes expected = random_bytes(count + shift + 2, shift);
      const buffer memory(where, expected);
      for (const bool forward : {true, false}) {
        const std::size_t from = forward ? 1 : 1 + shift, to = forward ? 1 + shift : 1;
        std::memmove(&expected[to], &expected[from], count);
        tl::copy_n(memory.get() + from, count, memory.get() + to);
        EXPECT_TRUE(same(memory.contents(), expected)) << count << " bytes by " << shift;
      }
    }
  }
}

TEST(Copy, PinnedRangesMayOverlapUnderNosync) {
  constexpr std::size_t count = 100'000;
  bytes expected = random_bytes(count + 3, 5);
  const buffer memory(place::pinned, expected);
  const tl::stream stream;
  for (const auto& [from, to] : {std::pair{0UL, 3UL}, {2UL, 0UL}}) {
    std::memmove(&expected[to], &expected[from], count);
    tl::copy_n(tl::cuda::par_nosync.on(stream), memory.get() + from, count, memory.get() + to);
    stream.synchronize();
    EXPECT_TRUE(same(memory.contents(), expected));
  }
}

TEST(Copy, RepeatedOverlapDoesNotWaitForAnotherStream) {
  tl::trim();
  tl::device_vector<byte> device(100);
  const tl::stream other;
  const stall held(other);
  for (int pass = 0; pass < 100; ++pass) tl::copy_n(device.begin() + 1, 99, device.begin());
  EXPECT_FALSE(held.over());
}

TEST(Copy, AHostRangeMayBePartlyPinned) {
  const bytes input = random_bytes(mib, 2);
  const pinned_pages host(mib, 64 * kib);
  tl::device_vector<byte> device(mib - 5);
  std::memcpy(host.get(), input.data(), mib);
  tl::copy(host.get() + 5, host.get() + mib, device.begin());
  std::memset(host.get() + 5, 0, mib - 5);
  tl::copy(device.begin(), device.end(), host.get() + 5);
  EXPECT_TRUE(same(bytes(host.get(), host.get() + mib), input));
}

TEST(Copy, DoesNotWaitForAnotherStream) {
  const scoped_limits limits({.workers = 3});
  earn_staging();
  const bytes input = random_bytes(2 * mib, 3);
  tl::device_vector<byte> device(input.size());
  const tl::stream stalled, free;
  const stall held(stalled);
  bytes output(input.size());
  tl::copy(tl::device.on(free), input.begin(), input.end(), device.begin());
  tl::copy(tl::device.on(free), device.begin(), device.end(), output.begin());
  EXPECT_FALSE(held.over());
  EXPECT_TRUE(same(output, input));
}

TEST(WithoutGpuCopy, AnEmptyRangeTouchesNothing) {
  const std::vector<int> nothing;
  const tl::device_ptr<int> null;
  EXPECT_EQ(tl::copy(nothing.begin(), nothing.end(), null), null);
  EXPECT_EQ(tl::copy_n(tl::device, null, -3, static_cast<int*>(nullptr)), nullptr);
}

TEST(WithoutGpuCopy, RefusesImpossibleLengths) {
  int values[2] = {1, 2};
  EXPECT_THROW(tl::copy(values + 2, values, tl::device_ptr<int>()), std::invalid_argument);
  EXPECT_THROW(tl::copy_n(values, SIZE_MAX / 4 + 2, tl::device_ptr<int>()), std::length_error);
}

TEST(WithoutGpuCopy, ARefusalNamesTheCallAndTheCause) {
  const auto message = [](auto call) -> std::string {
    try {
      call();
    } catch (const std::logic_error& error) {
      return error.what();
    }
    return "nothing was thrown";
  };
  std::array<int, 2> values{};
  const tl::device_ptr<int> out;
  EXPECT_EQ(message([&] { tl::copy(values.end(), values.begin(), out); }),
            "thrust_like::copy: the range ends before it begins");
  EXPECT_EQ(message([&] { tl::copy(values, std::span(values).first(1)); }),
            "thrust_like::copy: the source has 2 elements and the destination 1");
  EXPECT_EQ(message([&] { tl::copy_n(values.begin(), std::size_t{1} << 62, out); }),
            "thrust_like::copy: 4611686018427387904 elements of 4 bytes are more than an address "
            "space holds");
  EXPECT_EQ(message([&] { tl::copy_n(values.begin(), 2, out); }),
            "thrust_like::copy_n: a range that is not empty begins at a null pointer");
}

TEST(WithoutGpuCopy, RefusesAVectorThatHasNoMemory) {
  const int values[] = {1, 2};
  EXPECT_THROW(tl::copy_n(values, 2, tl::device_vector<int>().begin()), std::invalid_argument);
  EXPECT_THROW(tl::copy_n(values, 2, std::vector<float>().begin()), std::invalid_argument);
}

TEST(WithoutGpuCopy, OnTheHostItTakesAnyIterators) {
  const std::list<std::string> words = {"a", "bb"};
  std::vector<std::string> copied;
  tl::copy(words.begin(), words.end(), std::back_inserter(copied));
  EXPECT_EQ(copied, (std::vector<std::string>{"a", "bb"}));

  tl::copy(words, std::back_inserter(copied));
  EXPECT_EQ(copied, (std::vector<std::string>{"a", "bb", "a", "bb"}));

  std::istringstream text("1 2 3");
  double numbers[3] = {};
  tl::copy(tl::host, std::istream_iterator<int>(text), std::istream_iterator<int>(), numbers);
  EXPECT_EQ(numbers[2], 3.0);
}

TEST(WithoutGpuCopy, DoesNotClashWithStdCopy) {
  const tl::host_vector<int> input = {1, 2};
  std::vector<int> output(2);
  copy(input.begin(), input.end(), output.begin());  // found through std::vector alone
  EXPECT_EQ(output[1], 2);
}

struct counting_policy : tl::device_execution_policy<counting_policy> {
  int calls = 0;
};

template <class Input, class Output>
Output copy(counting_policy& policy, Input first, Input last, Output out) {
  ++policy.calls;
  return tl::copy(tl::device, first, last, out);
}

TEST(Copy, APolicyTakesOverTheVerbsThatItOverloads) {
  const int input[] = {5, 6};
  tl::device_vector<int> device(4);
  counting_policy policy;
  tl::copy(policy, input, input + 2, device.begin());
  tl::copy_n(policy, input, 2, device.begin() + 2);
  EXPECT_EQ(policy.calls, 1);
  EXPECT_EQ(read_back(device.data().get(), 4), (std::vector{5, 6, 5, 6}));
}

}  // namespace
