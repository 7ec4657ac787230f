#include <testing/support/device.h>
#include <thrust_like/thrust_like.h>

#include <algorithm>
#include <array>
#include <forward_list>
#include <list>
#include <string>

namespace {

using counting = tl::counting_iterator<int>;
using device_ints = tl::device_ptr<int>;
using list_ints = std::list<int>::iterator;
template <class... Iterators>
using zip = tl::zip_iterator<tl::tuple<Iterators...>>;
using negated = tl::transform_iterator<std::negate<>, device_ints>;

template <class Iterator, class System>
constexpr bool random_access_in = std::random_access_iterator<Iterator> &&
                                  std::is_same_v<tl::iterator_system_t<Iterator>, System>;

static_assert(random_access_in<counting, tl::any_system_tag>);
static_assert(random_access_in<tl::constant_iterator<std::string>, tl::any_system_tag>);
static_assert(random_access_in<tl::discard_iterator<>, tl::any_system_tag>);
static_assert(random_access_in<negated, tl::device_system_tag>);
static_assert(random_access_in<tl::reverse_iterator<int*>, tl::host_system_tag>);
static_assert(random_access_in<tl::permutation_iterator<device_ints, int*>, tl::device_system_tag>);
static_assert(random_access_in<zip<counting, int*>, tl::host_system_tag>);
static_assert(random_access_in<zip<device_ints, zip<counting, negated>>, tl::device_system_tag>);
static_assert(std::output_iterator<tl::discard_iterator<>, std::string>);
static_assert(std::output_iterator<zip<device_ints, device_ints>, tl::tuple<int, int>>);
static_assert(std::bidirectional_iterator<zip<list_ints, int*>>);
static_assert(!std::random_access_iterator<zip<list_ints, int*>>);
static_assert(!std::bidirectional_iterator<zip<std::forward_list<int>::iterator>>);

TEST(Adaptors, MoveAndCompareAsPointersDo) {
  counting at(10);
  EXPECT_EQ(*at++, 10);
  EXPECT_EQ(*--at, 10);
  EXPECT_EQ((2 + at - 5U)[1], 8);
  EXPECT_EQ(counting(4) - (at + 1), -7);
  EXPECT_TRUE(at + 2 == counting(12) && at < at + 1 && at + 1 > at && at <= at && !(at >= at + 1));
}

TEST(Adaptors, ACounterMayRunLongerThanItsTypeCounts) {
  const auto first = tl::make_counting_iterator<unsigned char>(250);
  EXPECT_EQ((first + 1000) - first, 1000);
  EXPECT_EQ(first[10], 4);
  EXPECT_EQ(tl::make_counting_iterator(3U) - tl::make_counting_iterator(5U), -2);
}

TEST(Adaptors, ATransformHoldsAnyLambdaAndMayBeWrittenThrough) {
  const auto suffixed = [suffix = std::string(40, '!')](int number) {
    return std::to_string(number) + suffix;
  };
  const auto first = tl::make_transform_iterator(counting(7), suffixed);
  static_assert(std::random_access_iterator<std::remove_const_t<decltype(first)>>);
  std::remove_const_t<decltype(first)> assigned;
  assigned = first + 1;
  EXPECT_EQ(*assigned, suffixed(8));

  std::pair<int, int> pairs[2] = {};
  const auto seconds =
      tl::make_transform_iterator(pairs, [](auto& both) -> int& { return both.second; });
  tl::sequence(seconds, seconds + 2, 5);
  EXPECT_EQ(pairs[1], std::pair(0, 6));
}

TEST(Adaptors, NeverReferIntoACopyOfTheirFunctor) {
  const auto lookup = [table = std::array{5, 6}](const std::size_t& at) -> const int& {
    return table.at(at);
  };
  const std::size_t places[] = {0, 1};
  const auto last = tl::make_transform_iterator(places + 2, lookup);
  static_assert(std::is_same_v<decltype(*last), int>);
  EXPECT_EQ(*tl::make_reverse_iterator(last), 6);
}

TEST(Adaptors, TakeThrustsOtherSpellings) {
  static_assert(std::output_iterator<tl::discard_iterator<tl::device_system_tag>, int>);
  std::pair<int, char> pairs[] = {{1, 'a'}, {2, 'b'}};
  EXPECT_EQ(tl::make_permutation_iterator(pairs, counting(1))->second, 'b');

  const tl::device_vector<tl::tuple<int, char>> device(1, {3, 'c'});
  *tl::zip_iterator(&pairs[0].first, &pairs[0].second) = device[0];
  EXPECT_EQ(pairs[0], std::pair(3, 'c'));

  tl::device_vector<int*> pointers(1, &pairs[0].first);
  pointers[0] = 0;  // NOLINT(modernize-use-nullptr): the spelling under test
  EXPECT_EQ(support::contents(pointers)[0], nullptr);
}

TEST(Adaptors, AZipSortsItsRangesTogether) {
  int keys[] = {3, 1, 2};
  char letters[] = {'c', 'a', 'b'};
  const auto first = tl::make_zip_iterator(keys, letters);
  std::sort(first, first + 3, [](tl::tuple<int, char> a, tl::tuple<int, char> b) { return a < b; });
  EXPECT_EQ(std::string(letters, 3), "abc");
  const auto [key, letter] = first[2];
  EXPECT_EQ(key + letter, 3 + 'c');
}

TEST(Adaptors, ReachDeviceMemoryFromTheHost) {
  tl::device_vector<int> values = {5, 6, 7};
  const tl::device_vector<int> order = {2, 0};
  const auto picked = tl::make_permutation_iterator(values.begin(), order.begin());
  picked[1] = *negated(values.begin() + 1);
  *tl::make_zip_iterator(picked, values.begin() + 1) = tl::make_tuple(1, 2);
  EXPECT_EQ(support::contents(values), (std::vector{-6, 2, 1}));
  EXPECT_TRUE(values.rbegin() + 3 == values.crend());
}

}  // namespace
