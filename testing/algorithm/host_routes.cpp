// Routes on which the host does all the element-wise work, and which so need no kernel.
#include <testing/support/property.h>
#include <thrust_like/thrust_like.h>

#include <atomic>
#include <deque>
#include <forward_list>
#include <list>
#include <numeric>
#include <ranges>
#include <set>
#include <sstream>
#include <thread>

namespace {

using namespace support;

using device_ints = tl::device_ptr<int>;
static_assert(tl::route_v<const int*, device_ints> == tl::route::trivial);
static_assert(tl::route_v<tl::pair<int, char>*, tl::device_ptr<tl::pair<int, char>>> ==
              tl::route::trivial);
static_assert(tl::route_v<tl::device_ptr<std::tuple<int, char>>, std::tuple<int, char>*> ==
              tl::route::trivial);
static_assert(tl::route_v<float*, device_ints> == tl::route::staged);
static_assert(tl::route_v<device_ints, std::list<int>::iterator> == tl::route::staged);
static_assert(tl::route_v<int*, float*> == tl::route::same_system);
static_assert(tl::route_v<tl::counting_iterator<int>, device_ints> == tl::route::same_system);
static_assert(tl::route_v<device_ints, tl::discard_iterator<>> == tl::route::same_system);

template <class HostContainer, class DeviceElement>
struct pairing {
  using host = HostContainer;
  using element = DeviceElement;
};

template <class Pairing>
class AnyHostRange : public testing::Test {};
using pairings = testing::Types<pairing<std::vector<double>, float>,
                                pairing<std::vector<char>, long>, pairing<std::deque<int>, int>,
                                pairing<std::list<short>, double>, pairing<std::vector<bool>, int>>;
TYPED_TEST_SUITE(AnyHostRange, pairings);

TYPED_TEST(AnyHostRange, GoesUpAndDownAsStdCopyWould) {
  using host = typename TypeParam::host;
  using element = typename TypeParam::element;
  for_random_trials(sizeof(host) + sizeof(element), [](trial at) {
    const auto numbers =
        random_numbers<typename host::value_type>(at.count + trial::margin, at.seed);
    host source(numbers.begin(), numbers.end());
    const auto first = std::next(source.cbegin(), at.from), last = std::next(first, at.length());
    std::vector<element> expected = random_numbers<element>(numbers.size(), ~at.seed);
    tl::device_vector<element> device = expected;

    std::copy(first, last, expected.begin() + at.to);
    EXPECT_EQ(tl::copy(first, last, device.begin() + at.to), device.begin() + at.to + at.length());
    ASSERT_TRUE(contents(device) == expected);

    host target = source;
    const auto end =
        tl::copy_n(device.cbegin() + at.from, at.count, std::next(target.begin(), at.to));
    std::copy_n(expected.begin() + at.from, at.count, std::next(source.begin(), at.to));
    EXPECT_EQ(std::distance(target.begin(), end), at.to + at.length());
    ASSERT_TRUE(target == source);
  });
}

TEST(HostRoutes, AdaptorsOnTheHostSide) {
  for_random_trials(1, [](trial at) {
    std::vector<int> values = random_numbers<int>(at.count, at.seed), order(at.count);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), std::mt19937_64(at.seed));
    const auto gathered = tl::make_permutation_iterator(values.begin(), order.begin());
    const auto pairs = tl::make_zip_iterator(gathered, tl::make_reverse_iterator(order.end()));
    tl::device_vector<tl::tuple<float, int>> device(at.count);
    tl::copy(pairs, pairs + at.count, device.begin());

    std::vector<double> scattered(at.count);
    std::vector<int> reversed(at.count);
    tl::copy(device.begin(), device.end(),
             tl::make_zip_iterator(tl::make_permutation_iterator(scattered.data(), order.data()),
                                   reversed.begin()));
    EXPECT_TRUE(std::equal(values.begin(), values.end(), scattered.begin()));
    EXPECT_TRUE(std::equal(order.rbegin(), order.rend(), reversed.begin()));
  });
}

TEST(HostRoutes, ALengthThatShowsOnlyAtTheEnd) {
  // Around the end of a piece, and of the first round.
  for (const int count : {1, 4095, 4096, 4097, 16384, 16385, 100'000}) {
    std::vector<int> expected(static_cast<std::size_t>(count) + 1);
    std::iota(expected.begin(), expected.end() - 1, 1);
    const std::forward_list<int> source(expected.begin(), expected.end() - 1);
    tl::device_vector<int> device(expected.size());
    EXPECT_EQ(tl::copy(source.begin(), source.end(), device.begin()) - device.begin(), count);
    EXPECT_TRUE(contents(device) == expected) << count;
  }
}

TEST(HostRoutes, StreamsSetsViewsAndSinks) {
  tl::device_vector<int> device(9);
  std::istringstream text("1 2 3 4 5");
  auto next = tl::copy_n(std::istream_iterator<int>(text), 2, device.begin());
  auto rest = std::views::istream<int>(text);
  next = tl::copy(rest.begin(), rest.end(), next);
  const std::set<long> ordered = {7, 6};
  next = tl::uninitialized_copy(ordered.begin(), ordered.end(), next);
  auto evens = std::views::iota(8) | std::views::filter([](int n) { return n % 2 == 0; }) |
               std::views::take(2);
  EXPECT_EQ(tl::copy(evens.begin(), evens.end(), next), device.end());

  std::ostringstream printed;
  tl::copy(device.begin(), device.end(), std::ostream_iterator<int>(printed, " "));
  EXPECT_EQ(printed.str(), "1 2 3 4 5 6 7 8 10 ");
  std::vector<double> grown;
  tl::copy_n(device.begin(), 2, std::back_inserter(grown));
  EXPECT_EQ(grown, (std::vector{1.0, 2.0}));
}

TEST(HostRoutes, TheRangeFormNeedsEqualSizes) {
  tl::device_vector<float> device(3);
  EXPECT_EQ(tl::copy(std::list{1, 2, 3}, device), device.end());
  EXPECT_THROW(tl::copy(tl::device, std::vector{9, 9}, device), std::invalid_argument);
  int output[3] = {};
  tl::copy(device, output);
  EXPECT_EQ(std::vector(output, output + 3), (std::vector{1, 2, 3}));
}

TEST(HostRoutes, BoolIsWhetherANumberIsNotZero) {
  const tl::device_vector<bool> flags = std::vector{0.0, 0.25, 256.0};
  EXPECT_EQ(read_back(reinterpret_cast<const char*>(flags.data().get()), 3),
            (std::vector<char>{0, 1, 1}));
}

struct celsius {
  float degrees;
};
struct kelvin {
  kelvin(celsius from) : degrees(from.degrees + 273) {}
  float degrees;
};

TEST(HostRoutes, AClassConvertsEitherWay) {
  const tl::device_vector<kelvin> up = std::vector{celsius{1}};
  EXPECT_EQ(static_cast<kelvin>(up[0]).degrees, 274);
  const tl::host_vector<kelvin> down = tl::device_vector<celsius>(2, celsius{2});
  EXPECT_EQ(down[1].degrees, 275);
}

TEST(HostRoutes, AnElementMayBeLargerThanASlab) {
  const scoped_limits limits({.staging_bytes = 16 * kib});
  earn_staging();
  std::list<std::array<int, 30'000>> source(3);
  source.back().back() = 5;
  const tl::device_vector<std::array<int, 30'000>> device(source.begin(), source.end());
  EXPECT_EQ(contents(device).back().back(), 5);
}

struct shared_functor {
  int fails_at;
  int operator()(int number) const {
    if (number == fails_at) throw std::domain_error("functor");
    return -number;
  }
};

/// Its assignment is never run, since it says that its bytes will do.
struct vouched_for {
  int value;
  vouched_for(int initial = 0) : value(initial) {}
  vouched_for(const vouched_for&) = default;
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
  vouched_for& operator=(const vouched_for& /*other*/) { throw std::logic_error("assigned"); }
};

/// Contiguous, which no concept can tell.
struct cursor : std::reverse_iterator<std::reverse_iterator<const vouched_for*>> {
  explicit cursor(const vouched_for* at) : reverse_iterator(iterator_type(at)) {}
};

}  // namespace

template <>
inline constexpr bool tl::enable_parallel<shared_functor> = true;
template <>
inline constexpr bool tl::enable_byte_copy<vouched_for> = true;
template <>
inline constexpr bool tl::enable_contiguous<cursor> = true;

namespace {

TEST(Traits, PutAUsersTypesOnTheTrivialRoute) {
  static_assert(tl::route_v<cursor, tl::device_ptr<vouched_for>> == tl::route::trivial);
  const vouched_for input[] = {{1}, {2}};
  tl::device_vector<vouched_for> device(2);
  tl::copy_n(cursor(input), 2, device.begin());
  EXPECT_EQ(read_back(&device.data()->value, 2), (std::vector{1, 2}));
}

class UsersCode : public testing::Test {
 protected:
  UsersCode() { std::iota(input.begin(), input.end(), 0); }

  static constexpr int count = 600'000;
  scoped_limits limits{{.workers = 3}};
  std::vector<int> input = std::vector<int>(count);
};

TEST_F(UsersCode, RunsInOrderOnTheCallerOncePerElement) {
  earn_staging();
  int expected = 0;
  const auto first = tl::make_transform_iterator(
      input.begin(), [&, caller = std::this_thread::get_id()](int number) {
        return std::this_thread::get_id() == caller && number == expected++ % count;
      });
  tl::device_vector<int> device(count);
  std::vector<int> host(count);
  tl::copy_n(first, count, device.begin());
  tl::copy_n(first, count, host.begin());
  EXPECT_EQ(expected, 2 * count);
  EXPECT_TRUE(host == std::vector<int>(count, 1) && contents(device) == host);
}

TEST_F(UsersCode, AnExceptionFromAnyThreadReachesTheCaller) {
  earn_staging();
  tl::device_vector<int> device(count);
  for (const int fails_at : {0, count / 2, count - 1}) {
    const auto first = tl::make_transform_iterator(input.begin(), shared_functor{fails_at});
    EXPECT_THROW(tl::copy_n(first, count, device.begin()), std::domain_error);
    EXPECT_THROW(tl::copy_n(first, count, std::vector<int>(count).begin()), std::domain_error);
  }
  tl::copy_n(tl::make_transform_iterator(input.begin(), shared_functor{-1}), count, device.begin());
  EXPECT_EQ(device.back(), 1 - count);
}

TEST_F(UsersCode, MayCallTheLibrary) {
  const tl::device_vector<int> table = {5, 6, 7};
  const auto first =
      tl::make_transform_iterator(input.begin(), [&](int at) -> int { return table.begin()[at]; });
  EXPECT_EQ(contents(tl::device_vector<int>(first, first + 3)), contents(table));
}

TEST(WithoutGpuHostRoutes, LargeCopiesThatOverlapKeepTheirOrder) {
  const scoped_limits limits({.workers = 3});
  std::vector<int> expected = random_numbers<int>(700'000, 5), flat = expected;
  std::deque<int> blocks(flat.begin(), flat.end());
  std::copy(expected.begin() + 3, expected.end(), expected.begin());
  tl::copy(blocks.begin() + 3, blocks.end(), blocks.begin());
  EXPECT_TRUE(std::equal(expected.begin(), expected.end(), blocks.begin()));

  tl::copy(blocks, flat);
  std::copy_backward(expected.begin(), expected.end() - 1, expected.end());
  tl::copy_n(tl::make_reverse_iterator(flat.end() - 1), flat.size() - 1,
             tl::make_reverse_iterator(flat.end()));
  EXPECT_TRUE(flat == expected);

  std::string words[] = {"a", "b", "c"};
  tl::copy_n(words, 2, words + 1);
  EXPECT_EQ(words[0] + words[1] + words[2], "aab");
}

TEST(WithoutGpuHostRoutes, LargeShiftsOfBytesGiveMemmovesResult) {
  const scoped_limits limits({.workers = 3});
  // Last slices shorter and longer than an edge, ragged columns, and a second round.
  const std::pair<std::size_t, std::size_t> cases[] = {
      {2 * mib, 1},           {2 * mib + 3, 4},        {3 * mib + 77, 5'001},
      {4 * mib, 64 * kib},    {5 * mib, 64 * kib - 1}, {3 * mib + 1, 70'001},
      {3 * mib, 2 * mib},     {3 * mib, 3 * mib - 1},  {32 * mib + 9, 1'000},
      {33 * mib, 9 * mib + 5}};
  for (const auto& [count, shift] : cases) {
    bytes expected = random_bytes(count + shift + 2, shift), host = expected;
    for (const auto& [from, to] : {std::pair{1UL, 1 + shift}, {1 + shift, 1UL}}) {
      std::memmove(&expected[to], &expected[from], count);
      tl::copy_n(&host[from], count, &host[to]);
      EXPECT_TRUE(same(host, expected)) << count << " bytes from " << from << " to " << to;
    }
  }
}

TEST(HostRoutes, ComeAfterEarlierWorkOnTheStream) {
  const tl::stream stream;
  std::vector<int> source(1);
  std::vector<double> host(1);
  tl::device_vector<short> device(1);
  const auto write_late = [&](int value) {
    queue_task(stream, [&, value] {
      std::this_thread::sleep_for(a_while);
      source[0] = value;
    });
  };
  write_late(1);
  tl::copy(tl::device.on(stream), source, host);
  EXPECT_EQ(host[0], 1);
  write_late(2);
  tl::copy(tl::device.on(stream), source, device);
  EXPECT_EQ(device[0], 2);
}

TEST(HostRoutes, RefuseDeviceMemoryBehindAHostPointer) {
  tl::device_vector<int> device = {1, 2};
  int* bare = device.data().get();
  std::vector<double> host(2);
  EXPECT_THROW(tl::copy_n(bare, 2, host.begin()), std::invalid_argument);
  EXPECT_THROW(tl::copy_n(host.begin(), 2, tl::make_reverse_iterator(bare + 2)),
               std::invalid_argument);
  EXPECT_THROW(tl::equal(host.begin(), host.end(), bare), std::invalid_argument);
  const std::list<int> order = {1, 0};
  const auto any = [](int /*number*/) { return true; };
  EXPECT_THROW(tl::copy(order.begin(), order.end(), bare), std::invalid_argument);
  EXPECT_THROW(tl::fill_n(tl::make_reverse_iterator(bare + 2), 2, 0), std::invalid_argument);
  EXPECT_THROW(tl::sequence(bare, bare + 2), std::invalid_argument);
  EXPECT_THROW(tl::copy_if(bare, bare + 2, host.begin(), any), std::invalid_argument);
  EXPECT_THROW(tl::gather(order.begin(), order.end(), bare, host.begin()), std::invalid_argument);
  EXPECT_THROW(tl::scatter(host.begin(), host.end(), order.begin(), bare), std::invalid_argument);
  EXPECT_EQ(contents(device), (std::vector{1, 2}));
}

}  // namespace
