// What a batch copies and refuses: every direction, mix of sizes and place of the descriptors.
#include <testing/support/batches.h>
#include <thrust_like/copy_batch.h>
#include <thrust_like/device_vector.h>
#include <thrust_like/iterator/constant_iterator.h>
#include <thrust_like/iterator/counting_iterator.h>
#include <thrust_like/iterator/transform_iterator.h>

#include <list>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>

namespace {

using namespace support;
using kind = tl::memory_kind;
using enum tl::memory_kind;
using tl::detail::compiles_kernels;

sizes huge_among_tiny(std::size_t count) {
  sizes lengths = mixed_sizes(count, 3);
  lengths[0] = lengths[count / 3] = lengths[count / 3 + 1] = 700'001;
  lengths.back() = 5'000'003;
  return lengths;
}

void check_everywhere(const sizes& lengths) {
  for (const kind from : {pageable, pinned, device}) {
    for (const kind to : {pageable, pinned, device}) {
      SCOPED_TRACE(testing::Message() << lengths.size() << " buffers, kind "
                                      << static_cast<int>(from) << " to " << static_cast<int>(to));
      const batch work(from, to, lengths);
      work.run(tl::copy_batch);
      EXPECT_TRUE(work.copied());
      work.target.assign(work.before);
      work.run(tl::copy_batch_async).get();
      EXPECT_TRUE(work.copied());
      if (from != device || to != device) continue;
      work.target.assign(work.before);
      device_descriptors(work).run(tl::copy_batch);
      EXPECT_TRUE(work.copied());
    }
  }
}

TEST(Batch, CopiesEverySmallSizeAndThoseAroundEachThreshold) {
  sizes lengths(600);
  std::iota(lengths.begin(), lengths.end(), 0);
  for (long length = 1024; length <= 32768; length *= 2) {
    lengths.insert(lengths.end(), {length - 1, length, length + 1});
  }
  std::shuffle(lengths.begin(), lengths.end(), std::mt19937_64(lengths.size()));
  earn_staging();
  check_everywhere(lengths);
}

TEST(Batch, CopiesAnyMixOfSizes) {
  earn_staging();
  for (const sizes& lengths : {sizes{}, sizes{0, 0}, sizes{1}, sizes{0, 3'000'001, 0, 5},
                               sizes(300, 16'384), mixed_sizes(150, 19), huge_among_tiny(3000)}) {
    check_everywhere(lengths);
  }
}

TEST(Batch, KeepsToAnyLimits) {
  for (const std::size_t staging : {std::size_t{0}, 16 * kib, 300 * kib}) {
    const scoped_limits limits({staging % 7, staging});
    earn_staging();
    check_everywhere(mixed_sizes(400, 15));
    EXPECT_LE(staging_bytes(), staging);
  }
}

TEST(Batch, TakesMoreBuffersThanARound) {
  // Without kernels, each buffer would be a call into the driver.
  sizes lengths = huge_among_tiny(compiles_kernels ? tl::detail::round_length({}) + 999 : 999);
  for (long& length : lengths) ++length;
  earn_staging();
  const batch up(pageable, device, lengths), down(device, pageable, lengths);
  up.run(tl::copy_batch_async).get();
  EXPECT_TRUE(up.copied());
  down.run(tl::copy_batch);
  EXPECT_TRUE(down.copied());
  const batch within(device, device, lengths);
  within.run(tl::copy_batch_async).get();
  EXPECT_TRUE(within.copied());
  within.target.assign(within.before);
  device_descriptors(within).run(tl::copy_batch_async).get();
  EXPECT_TRUE(within.copied());
}

TEST(Batch, TakesManagedMemoryAndBuffersThatLeaveWhatIsPinned) {
  const batch into(pageable, managed, mixed_sizes(50, 15)), out(managed, device, into.counts);
  into.run(tl::copy_batch);
  out.run(tl::copy_batch);
  EXPECT_TRUE(into.copied());
  EXPECT_TRUE(out.copied());

  batch work(pageable, device, {300'000, 7, 400'000, 300'000});
  const pinned_pages pages(2 * mib, 512 * kib);
  std::copy(work.input.begin(), work.input.end(), pages.get());
  for (const byte*& source : work.sources) source = pages.get() + (source - work.source.data());
  work.run(tl::copy_batch);
  EXPECT_TRUE(work.copied());
}

TEST(Batch, CountsElementsAndTakesAnyIteratorsOnTheHost) {
  const std::vector<int> first = {1, 2, 3}, second = {4, 5};
  tl::device_vector<int> joined(6, 9);
  const std::list sources = {second.begin(), first.begin()};
  const tl::device_ptr<int> destinations[] = {joined.data(), joined.data() + 3};
  tl::copy_batch(tl::device, sources.begin(), destinations, tl::make_counting_iterator(2), 2);
  EXPECT_EQ(contents(joined), (std::vector{4, 5, 9, 1, 2, 3}));

  const void* from = first.data();
  void* to = joined.data().get();
  tl::copy_batch(&from, &to, tl::make_constant_iterator(sizeof(int)), 1U);
  EXPECT_EQ(contents(joined), (std::vector{1, 5, 9, 1, 2, 3}));
}

TEST(Batch, LooksUpBarePointersToDescriptors) {
  const batch work(device, device, mixed_sizes(40, 15));
  const device_descriptors described(work);
  const auto* sources = described.sources.data().get();
  const auto* destinations = described.destinations.data().get();
  EXPECT_THROW(tl::copy_batch(sources, destinations, work.counts.data(), 40),
               std::invalid_argument);
  EXPECT_TRUE(work.untouched());
  tl::copy_batch(sources, destinations, described.counts.data().get(), 40);
  EXPECT_TRUE(work.copied());
}

#if defined(THRUST_LIKE_CPU_DEVICE) || defined(__CUDACC__)
struct row_of {
  tl::device_ptr<int> first;
  int pitch;
  THRUST_LIKE_HOST_DEVICE tl::device_ptr<int> operator()(int row) const {
    return first + row * pitch;
  }
};

TEST(Batch, ComputesDescriptorsOnTheDevice) {
  tl::device_vector<int> source = {1, 2, 3, 4, 5, 6}, target(5, 9);
  const auto rows = [](tl::device_vector<int>& of, int pitch) {
    return tl::make_transform_iterator(tl::make_counting_iterator(0), row_of{of.data(), pitch});
  };
  tl::copy_batch(tl::device, rows(source, 3), rows(target, 2), tl::make_constant_iterator(2), 2);
  EXPECT_EQ(contents(target), (std::vector{1, 2, 4, 5, 9}));
}
#endif

template <class Error, class Call>
void expect_error(const std::string& words, Call call) {
  try {
    call();
    ADD_FAILURE() << "no error about " << words;
  } catch (const Error& error) {
    EXPECT_NE(std::string(error.what()).find(words), std::string::npos) << error.what();
  }
}

TEST(Batch, NamesTheFirstFaultAndWritesNothing) {
  const auto check = [&]<class Error>(const Error& expected, void (*spoil)(batch&)) {
    batch work(device, device, huge_among_tiny(2000));
    work.counts[1500] = 5;
    work.sources[1500] = work.sources[0];
    work.destinations[1500] = work.destinations[0];
    work.counts[1900] = -1;
    spoil(work);
    const device_descriptors described(work);
    const std::string words = std::string("copy_batch: buffer 1500 ") + expected.what();
    expect_error<Error>(words, [&] { work.run(tl::copy_batch); });
    expect_error<Error>(words, [&] { work.run(tl::copy_batch_async).detach(); });
    expect_error<Error>(words, [&] { described.run(tl::copy_batch); });
    const tl::future<void> failed = described.run(tl::copy_batch_async);
    expect_error<Error>(words, [&] { failed.get(); });
    EXPECT_TRUE(work.untouched());
  };
  using invalid = std::invalid_argument;
  check(invalid("has a negative"), [](batch& work) { work.counts[1500] = -5; });
  check(invalid("is not empty"), [](batch& work) { work.sources[1500] = nullptr; });
  check(invalid("is not empty"), [](batch& work) { work.destinations[1500] = nullptr; });
  check(invalid("overlaps"), [](batch& work) { work.sources[1500] = work.destinations[0] + 4; });
  check(std::length_error("makes"), [](batch& work) { work.counts[1500] = INT64_MAX; });
}

TEST(Batch, RefusesOtherBadArguments) {
  batch work(pageable, device, {5, 6});
  expect_error<std::invalid_argument>("negative", [&] {
    tl::copy_batch(work.sources.data(), work.destinations.data(), work.counts.data(), -1);
  });
  expect_error<std::invalid_argument>("null", [&] {
    tl::copy_batch(work.sources.data(), static_cast<byte**>(nullptr), work.counts.data(), 2);
  });
  work.sources[1] = work.destinations[0];
  expect_error<std::invalid_argument>("some sources", [&] { work.run(tl::copy_batch); });
  EXPECT_TRUE(work.untouched());

  // The bytes of these counts wrap around to 8, and the sum of the next ones to 0.
  long numbers[2] = {};
  const auto same_for_all = [](auto value) { return tl::make_constant_iterator(value); };
  EXPECT_THROW(tl::copy_batch(same_for_all(numbers), same_for_all(numbers + 1),
                              same_for_all((1UL << 61) + 1), 1),
               std::length_error);
  auto* far = reinterpret_cast<long*>(std::uintptr_t{1} << 63);
  const tl::device_vector<std::size_t> quarters(4, 1UL << 59);
  EXPECT_THROW(tl::copy_batch(same_for_all(numbers), same_for_all(far), same_for_all(1UL << 59), 4),
               std::length_error);
  EXPECT_THROW(tl::copy_batch(same_for_all(numbers), same_for_all(far), quarters.begin(), 4),
               std::length_error);
}

}  // namespace
