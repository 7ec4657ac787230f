// Copies between views: what they write, and what they refuse.
#include <testing/support/views.h>

#include <cstdint>
#include <limits>
#include <stdexcept>

namespace views {

using namespace support;
using cuda::std::dextents;
using cuda::std::mdspan;

// Without kernels a reversed axis takes the device a call for each element.
constexpr std::size_t large = tl::detail::compiles_kernels ? 200'000 : 5'000;

template <class T, std::size_t Count>
struct group {
  T members[Count];
  bool operator==(const group&) const = default;
};

const auto by_verb = [](const auto& source, const auto& target) { tl::copy(source, target); };

template <class From, class To, class Copy>
void check_random_views(std::uint64_t seed, Copy copy) {
  std::mt19937_64 random(seed);
  for_all_kinds([&](memory_kind from, memory_kind to) {
    for (const std::size_t most : {std::size_t{40}, std::size_t{3'000}, large}) {
      const std::size_t stagings[] = {0, 16 * kib, 300 * kib, 128 * mib};
      const scoped_limits limits({1 + random() % 3, stagings[random() % 4]});
      earn_staging();
      const std::size_t rank = 1 + random() % 4;
      const four extents = random_extents(random, rank, most - random() % most);
      const placement read = random_placement(random, extents, true);
      const view_case<From, To> test(from, read, to, random_placement(random, extents, false));
      if (rank == 1) copy(test.template source_view<1>(), test.template target_view<1>());
      if (rank == 2) copy(test.template source_view<2>(), test.template target_view<2>());
      if (rank == 3) copy(test.template source_view<3>(), test.template target_view<3>());
      if (rank == 4) copy(test.template source_view<4>(), test.template target_view<4>());
      EXPECT_TRUE(test.copied());
    }
  });
}

TEST(Mdspan, CopiesAnyStridesBetweenAnyMemory) {
  check_random_views<int, int>(1, by_verb);
  check_random_views<std::uint8_t, std::uint8_t>(2, by_verb);
  check_random_views<std::int64_t, std::int64_t>(3, by_verb);
  check_random_views<group<std::uint8_t, 3>, group<std::uint8_t, 3>>(4, by_verb);
  check_random_views<group<int, 5>, group<int, 5>>(5, by_verb);
}

TEST(Mdspan, ConvertsBuiltInTypes) {
  check_random_views<int, double>(6, by_verb);
  check_random_views<std::int64_t, float>(7, by_verb);
  check_random_views<float, int>(8, by_verb);
}

#ifdef THRUST_LIKE_CPU_DEVICE
TEST(Mdspan, TheRoutesOfAPlainCppFileGiveTheSame) {
  const auto without_kernels = []<class Source, class Target>(const Source& from,
                                                              const Target& to) {
    using tl::detail::view_unit_t;
    tl::detail::route_view<view_unit_t<Source, Target>, view_unit_t<Target, Source>, false,
                           runtime>({}, tl::detail::box_of(from, to));
  };
  check_random_views<int, int>(9, without_kernels);
  check_random_views<int, double>(10, without_kernels);
}

TEST(Mdspan, ConvertsLongDoubleOnTheHost) { check_random_views<long double, int>(11, by_verb); }
#endif

TEST(Mdspan, CopiesRowsOfEveryWidth) {
  for_all_kinds([](memory_kind from, memory_kind to) {
    for (const std::ptrdiff_t width : {1, 2, 3, 4, 7, 12, 16, 31, 48, 64, 127, 256, 515, 4096}) {
      const four extents = {width, 41, 1, 1};
      const view_case<std::uint8_t, std::uint8_t> test(from, {extents, {1, width + 16}}, to,
                                                       {extents, {1, 2 * width}, 16});
      tl::copy(test.source_view(), test.target_view());
      EXPECT_TRUE(test.copied());
    }
  });
}

TEST(Mdspan, TransposesMoreThanTheDeviceHoldsAtOnce) {
  using page = group<std::int64_t, 16>;
  const four extents = {431, 333, 1, 1};
  static_assert(sizeof(page) * 431 * 333 > tl::detail::view_window_bytes);
  earn_staging();
  for (const memory_kind from : {memory_kind::pageable, memory_kind::device}) {
    for (const memory_kind to : {memory_kind::pageable, memory_kind::device}) {
      const view_case<page, page> test(from, {extents, {1, 433}}, to, {extents, {334, 1}});
      tl::copy(test.source_view(), test.target_view());
      EXPECT_TRUE(test.copied());
    }
  }
}

template <class T>
void check_overlap(memory_kind kind, const placement& from, const placement& to) {
  const auto before = random_elements<T>(std::max(from.room(), to.room()), 3);
  const buffer<T> both(kind, before);
  tl::copy(view_of(both.data(), from), view_of(both.data(), to));
  EXPECT_TRUE(both.values() == after_copy(before, from, before, to));
}

TEST(Mdspan, OverlappingViewsAreReadBeforeTheyAreWritten) {
  std::mt19937_64 random(12);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  for (const memory_kind kind : all_kinds) {
    check_overlap<int>(kind, {{300, 300, 1, 1}, {1, 300}}, {{300, 300, 1, 1}, {300, 1}});
    for (int trial = 0; trial < 40; ++trial) {
      const four extents = random_extents(random, 1 + random() % 4, 1 + random() % 2'000);
      const placement to = random_placement(random, extents, false);
      placement from = trial % 4 == 0 ? random_placement(random, extents, true) : to;
      from.origin += static_cast<std::ptrdiff_t>(random() % (trial % 2 == 0 ? to.room() : 3));
      check_overlap<int>(kind, from, to);
      if (from.strides == to.strides) check_overlap<int>(kind, to, from);
    }
  }
}

TEST(Mdspan, AShiftOfSeveralRoundsGoesEitherWay) {
  const placement low{{400, 400, 1, 1}, {1, 401}}, high{low.extents, low.strides, 403};
  for (const memory_kind kind : {memory_kind::pageable, memory_kind::device}) {
    check_overlap<group<std::int64_t, 16>>(kind, low, high);
    check_overlap<group<std::int64_t, 16>>(kind, high, low);
  }
}

TEST(Mdspan, TakesTheStandardLayoutsAndSubViews) {
  const std::vector<int> rows = {1, 2, 3, 4, 5, 6};
  const buffer<int> device(memory_kind::device, std::vector<int>(6));
  const mdspan<const int, cuda::std::extents<unsigned char, 2, 3>> source(rows.data());
  const mdspan<int, dextents<int, 2>, cuda::std::layout_left> columns(device.data(), 2, 3);
  tl::copy(tl::host, source, columns);
  EXPECT_EQ(device.values(), (std::vector{1, 4, 2, 5, 3, 6}));

  alignas(16) int row[3] = {};
  using aligned = mdspan<int, dextents<std::size_t, 1>, cuda::std::layout_right,
                         cuda::std::aligned_accessor<int, 16>>;
  tl::copy(tl::device, cuda::std::submdspan(columns, 1, cuda::std::full_extent), aligned(row, 3));
  EXPECT_EQ(std::vector(row, row + 3), (std::vector{4, 5, 6}));

  using scalar = mdspan<int, dextents<int, 0>>;
  tl::copy(scalar(device.data() + 2), scalar(row));
  EXPECT_EQ(row[0], 2);
}

TEST(Mdspan, StridesPastFourGibibytesWork) {
  constexpr std::ptrdiff_t far = (std::ptrdiff_t{1} << 32) + 3;
  const placement sparse{{5, 2, 1, 1}, {1, far}}, dense{sparse.extents, {2, 1}};
  const bytes input = random_bytes(10, 4);
  const buffer<unsigned char> device(memory_kind::device, input);
  const runtime::scope scope(nullptr);
  const std::unique_ptr<void, bool (*)(void*)> huge(
      runtime::try_allocate(sparse.room(), memory_kind::device), runtime::free);
  if (!huge) GTEST_SKIP() << "no room";
  auto* first = static_cast<unsigned char*>(huge.get());
  tl::copy(view_of(device.data(), dense), view_of(first, sparse));
  EXPECT_EQ(read_back(first + far + 4, 1)[0], input[9]);
  bytes output(10);
  tl::copy(view_of(first, sparse), view_of(output.data(), dense));
  EXPECT_EQ(output, input);
}

TEST(Mdspan, AnEmptyViewTouchesNothing) {
  const mdspan<int, dextents<int, 3>> nothing(nullptr, 4, 0, 2);
  tl::copy(nothing, nothing);
  tl::copy_async(nothing, nothing).get();
}

TEST(Mdspan, BadViewsThrowBeforeAnythingIsWritten) {
  const placement square{{4, 4, 1, 1}, {1, 4}};
  const view_case<int, int> test(memory_kind::pageable, square, memory_kind::device, square);
  const auto copy_to = [&](const placement& to) {
    tl::copy(test.source_view(), view_of(test.target.data(), to));
  };
  EXPECT_THROW(copy_to({{2, 8, 1, 1}, {1, 2}}), std::invalid_argument);
  EXPECT_THROW(copy_to({{4, 0, 1, 1}, {1, 4}}), std::invalid_argument);
  EXPECT_THROW(copy_to({square.extents, {1, 0}}), std::invalid_argument);
  EXPECT_THROW(copy_to({square.extents, {1, 3}}), std::invalid_argument);
  EXPECT_THROW(copy_to({square.extents, {1, PTRDIFF_MAX / 8}}), std::length_error);
  const auto null = view_of<4, int>(nullptr, square);
  EXPECT_THROW(tl::copy(null, test.target_view()), std::invalid_argument);
  EXPECT_THROW(tl::copy_async(test.source_view(), null).wait(), std::invalid_argument);
  EXPECT_EQ(test.target.values(), test.guards);
}

#ifdef THRUST_LIKE_CPU_DEVICE
/// Two devices: the second holds one buffer, and the first everything else.
struct two_devices : runtime {
  static inline const void* second = nullptr;
  static inline std::vector<tl::detail::context_id> launched_on;
  static inline tl::detail::context_id current = 1;

  struct scope {
    explicit scope(stream_handle stream, const void* resident = nullptr)
        : real(stream), outer(std::exchange(current, resident == second ? 2 : 1)) {}
    scope(const scope&) = delete;
    scope& operator=(const scope&) = delete;
    ~scope() { current = outer; }
    tl::detail::context_id context() const { return own; }
    stream_handle stream() const { return real.stream(); }

    runtime::scope real;
    tl::detail::context_id outer;
    tl::detail::context_id own = current;
  };

  static tl::detail::pointer_facts locate(const void* address) noexcept {
    tl::detail::pointer_facts facts = runtime::locate(address);
    facts.context = facts.base == second ? 2 : 1;
    return facts;
  }

  template <class Kernel>
  static void launch(stream_handle stream, std::size_t blocks, const Kernel& kernel) {
    launched_on.push_back(current);
    runtime::launch(stream, blocks, kernel);
  }
};

TEST(Mdspan, EachOfTwoDevicesWorksOnItsOwnView) {
  const four extents = {50, 60, 1, 1};
  const view_case<int, double> test(memory_kind::device, {extents, {1, 51}}, memory_kind::device,
                                    {extents, {61, 1}});
  two_devices::second = test.target.data();
  two_devices::launched_on.clear();
  tl::detail::route_view<int, double, true, two_devices>(
      {}, tl::detail::box_of(test.source_view(), test.target_view()));
  EXPECT_TRUE(test.copied());
  EXPECT_EQ(two_devices::launched_on, (std::vector<tl::detail::context_id>{1, 2}));
}
#endif

}  // namespace views
