// `copy_if`, with its ranges in any systems.
#include <testing/support/placed.h>
#include <thrust_like/copy.h>
#include <thrust_like/iterator/counting_iterator.h>
#include <thrust_like/iterator/discard_iterator.h>
#include <thrust_like/iterator/transform_iterator.h>
#include <thrust_like/iterator/zip_iterator.h>

#include <iterator>
#include <list>
#include <memory>
#include <numeric>
#include <stdexcept>

namespace selections {

using namespace support;

/// Random numbers are below 128.
struct below {
  int limit;
  template <class T>
  THRUST_LIKE_HOST_DEVICE bool operator()(const T& number) const {
    return static_cast<int>(number) < limit;
  }
};

template <int Count>
struct record {
  int parts[Count] = {};

  record() = default;
  explicit record(int number) { std::iota(parts, parts + Count, number); }
  THRUST_LIKE_HOST_DEVICE explicit operator int() const { return parts[0]; }
  bool operator==(const record&) const = default;
};

template <class T, class From, class To, bool Stencil = false>
void check(std::uint64_t seed, auto... policy) {
  for_random_trials(seed, [&](trial at) {
    const auto values = random_numbers<T>(at.count + trial::margin, at.seed);
    const auto marks = random_numbers<short>(at.count, ~at.seed);
    const auto input = placed<From>(values);
    const auto first = input.begin() + at.from;
    for (const below keeps : {below{0}, below{2}, below{64}, below{128}}) {
      auto expected = guarded<T>(at);
      auto output = placed<To>(expected);
      auto expected_end = expected.begin() + at.to;
      for (std::size_t index = 0; index < at.count; ++index) {
        const T& value = (values.data() + at.from)[index];
        if (Stencil ? keeps(marks[index]) : keeps(value)) *expected_end++ = value;
      }
      auto end = output.begin() + at.to;
      if constexpr (Stencil) {
        const auto stencil = placed<From>(marks);
        end = tl::copy_if(policy..., first, first + at.length(), stencil.begin(), end, keeps);
      } else {
        end = tl::copy_if(policy..., first, first + at.length(), end, keeps);
      }
      EXPECT_EQ(end - output.begin(), expected_end - expected.begin());
      EXPECT_TRUE(contents(output) == expected) << "below " << keeps.limit;
    }
  });
}

TEST(CopyIf, OnTheHost) { check<int, on_host, on_host>(1); }
TEST(CopyIf, OnTheDevice) { check<int, on_device, on_device>(2); }
TEST(CopyIf, Up) { check<int, on_host, on_device>(3); }
TEST(CopyIf, Down) { check<int, on_device, on_host>(4); }
TEST(CopyIf, Streamed) { check<int, on_host, on_host>(5, tl::device); }

TEST(CopyIf, ElementsOfOtherSizes) {
  check<signed char, on_device, on_device>(6);
  check<record<3>, on_device, on_device>(7);
  check<record<9>, on_device, on_device>(8);
}

TEST(CopyIf, WithAStencil) {
  check<int, on_host, on_host, true>(9);
  check<int, on_device, on_device, true>(10);
  check<int, on_device, on_host, true>(11);
  check<int, on_host, on_host, true>(12, tl::device);
}

TEST(CopyIf, InPlace) {
  for_random_trials(13, [](trial at) {
    auto expected = random_numbers<int>(at.count, at.seed);
    const tl::device_vector<short> stencil = expected;
    tl::device_vector<int> plain = expected, marked = expected;
    auto streamed = expected;
    const below keeps{100};
    plain.erase(tl::copy_if(plain.cbegin(), plain.cend(), plain.begin(), keeps), plain.end());
    marked.erase(
        tl::copy_if(marked.cbegin(), marked.cend(), stencil.begin(), marked.begin(), keeps),
        marked.end());
    streamed.erase(
        tl::copy_if(tl::device, streamed.cbegin(), streamed.cend(), streamed.begin(), keeps),
        streamed.end());
    std::erase_if(expected, std::not_fn(keeps));
    EXPECT_TRUE(contents(plain) == expected);
    EXPECT_TRUE(contents(marked) == expected);
    EXPECT_TRUE(streamed == expected);
  });
}

struct count_calls {
  int* calls;
  THRUST_LIKE_DEVICE bool operator()(int index) const {
    return ++calls[index] > 0 && index % 3 == 0;
  }
};

TEST(CopyIf, TestsEachElementOnce) {
  tl::device_vector<int> calls(20'001);
  const tl::counting_iterator<int> first(0);
  const auto end = tl::copy_if(tl::device, first, first + 20'000, tl::make_discard_iterator(),
                               count_calls{calls.data().get()});
  EXPECT_EQ(end - tl::make_discard_iterator(), 6667);
  std::vector<int> expected(20'000, 1);
  expected.push_back(0);
  EXPECT_TRUE(contents(calls) == expected);
}

TEST(CopyIf, AnEmptyOutputWillDoIfNothingIsKept) {
  const std::vector<int> host = {5, 6};
  const tl::device_vector<int> device = host;
  std::vector<int> no_host;
  tl::device_vector<int> no_device;
  const auto check_null = [](const auto& input, auto out) {
    EXPECT_TRUE(tl::copy_if(input.begin(), input.end(), out, below{0}) == out);
    EXPECT_TRUE(tl::copy_if(input.end(), input.end(), out, below{9}) == out);
    EXPECT_THROW(tl::copy_if(input.begin(), input.end(), out, below{9}), std::invalid_argument);
  };
  check_null(host, no_host.begin());
  check_null(host, no_device.begin());
  check_null(device, no_host.begin());
  check_null(device, no_device.begin());
}

struct first_is_odd {
  THRUST_LIKE_DEVICE bool operator()(const tl::tuple<int, short>& both) const {
    return tl::get<0>(both) % 2 != 0;
  }
};

TEST(CopyIf, ZippedRanges) {
  const tl::device_vector<int> keys = {1, 2, 3, 4};
  const tl::device_vector<short> values = {10, 20, 30, 40};
  tl::device_vector<int> kept_keys(3);
  tl::device_vector<short> kept_values(3);
  const auto first = tl::make_zip_iterator(keys.begin(), values.begin());
  tl::copy_if(first, first + 4, tl::make_zip_iterator(kept_keys.begin(), kept_values.begin()),
              first_is_odd{});
  EXPECT_EQ(contents(kept_keys), (std::vector{1, 3, 0}));
  EXPECT_EQ(contents(kept_values), (std::vector<short>{10, 30, 0}));
}

TEST(CopyIf, TheHostReadsEachElementOnceAndMayMoveIt) {
  const std::list<int> numbers = {1, 2, 3};
  int reads = 0;
  const auto box = [&](int number) { return ++reads, std::make_unique<int>(number); };
  std::vector<std::unique_ptr<int>> kept;
  tl::copy_if(tl::make_transform_iterator(numbers.begin(), box),
              tl::make_transform_iterator(numbers.end(), box), std::back_inserter(kept),
              [](const auto& boxed) { return *boxed != 2; });
  EXPECT_EQ(reads, 3);
  ASSERT_EQ(kept.size(), 2U);
  EXPECT_EQ(*kept[1], 3);
}

}  // namespace selections
