// Batches, views and the verbs with functors, while the system and the host fail under them.
#include <testing/faults/counted.h>
#include <testing/faults/sweep.h>
#include <thrust_like/copy.h>
#include <thrust_like/copy_batch.h>
#include <thrust_like/gather.h>
#include <thrust_like/iterator/constant_iterator.h>
#include <thrust_like/iterator/counting_iterator.h>
#include <thrust_like/iterator/transform_iterator.h>
#include <thrust_like/transform.h>

#include <cuda/std/mdspan>

#include <numeric>

namespace faults {

/// Swaps the halves of each of several buffers.
struct swapped_halves {
  static constexpr std::size_t half = 50;

  swapped_halves(const numbers& input, const int* from, int* to) : expected(input.size()) {
    for (std::size_t at = 0; at < input.size(); at += half) {
      const std::size_t place = (at / half ^ 1) * half;
      sources.push_back(from + at);
      destinations.push_back(to + place);
      std::copy_n(&input[at], half, &expected[place]);
    }
  }

  std::vector<const int*> sources;
  std::vector<int*> destinations;
  numbers expected;
};

void batches(checker check) {
  const tl::stream stream;
  const numbers input = random_numbers<int>(several_chunks, 1);
  const auto counts = tl::make_constant_iterator(swapped_halves::half);
  const auto both_ways = [&](const std::string& name, const region<>& from, const region<>& to,
                             const swapped_halves& batch, auto sources, auto destinations) {
    const std::size_t count = batch.sources.size();
    check(writes(name, "copy_batch: ", from, to, batch.expected,
                 [&] { tl::copy_batch(tl::device, sources, destinations, counts, count); }));
    check(writes(name + ", async", "copy_batch_async: ", from, to, batch.expected, [&] {
      tl::copy_batch_async(tl::device.on(stream), sources, destinations, counts, count).get();
    }));
    check(writes(name + ", nosync", "", from, to, batch.expected, [&] {
            tl::copy_batch(tl::cuda::par_nosync.on(stream), sources, destinations, counts, count);
          }).outlasting());
  };
  for (const auto& ends : {std::pair(pageable, device), std::pair(device, pinned),
                           std::pair(pageable, pageable), std::pair(device, device)}) {
    const region from(ends.first, input);
    const region<> to(ends.second, input.size());
    const swapped_halves batch(input, from.begin(), to.begin());
    both_ways(name_of(ends.first) + " to " + name_of(ends.second), from, to, batch,
              batch.sources.data(), batch.destinations.data());
    if (ends.first != ends.second || ends.first != device) continue;
    const region sources(device, batch.sources);
    const region destinations(device, batch.destinations);
    both_ways("described on the device", from, to, batch, sources.device_begin(),
              destinations.device_begin());
  }
}

void views(checker check) {
  namespace cs = ::cuda::std;
  using extents = cs::dextents<std::size_t, 2>;
  const tl::stream stream;
  const struct {
    tl::memory_kind from, to;
    std::size_t rows;
    bool transposes;
  } routes[] = {{pageable, device, 3, false}, {pageable, device, 50, true},
                {device, pageable, 50, true}, {pinned, device, 3, false},
                {device, pinned, 3, true},    {device, device, 3, true}};
  for (const auto& route : routes) {
    constexpr std::size_t columns = 90, pitch = 100;
    const numbers input = random_numbers<int>(route.rows * pitch, 2);
    const region from(route.from, input);
    const region<> to(route.to, route.rows * columns);
    const extents shape(route.rows, columns);
    using strides = cs::array<std::size_t, 2>;
    using view = cs::mdspan<int, extents, cs::layout_stride>;
    const view source(from.begin(), view::mapping_type(shape, strides{pitch, 1}));
    const view target(
        to.begin(),
        view::mapping_type(shape, route.transposes ? strides{1, route.rows} : strides{columns, 1}));
    numbers expected(route.rows * columns);
    for (std::size_t row = 0; row < route.rows; ++row) {
      for (std::size_t column = 0; column < columns; ++column) {
        expected[target.mapping()(row, column)] = input[row * pitch + column];
      }
    }
    const std::string name = name_of(route.from) + " to " + name_of(route.to);
    check(writes(name, "copy: ", from, to, expected, [&] { tl::copy(source, target); }));
    check(writes(name + ", async", "copy_async: ", from, to, expected,
                 [&] { tl::copy_async(tl::device.on(stream), source, target).get(); }));
  }
}

struct negate {
  THRUST_LIKE_HOST_DEVICE int operator()(int number) const { return -number; }
  THRUST_LIKE_HOST_DEVICE int operator()(const counted& element) const { return -element.value; }
};

struct odd {
  THRUST_LIKE_HOST_DEVICE bool operator()(int number) const { return number % 2 != 0; }
  THRUST_LIKE_HOST_DEVICE bool operator()(const counted& element) const {
    return (*this)(element.value);
  }
};

void functors(checker check) {
  const scoped_limits limits(more_staging);
  const numbers input = random_numbers<int>(several_steps, 3);
  numbers negated(input.size()), kept;
  std::transform(input.begin(), input.end(), negated.begin(), negate{});
  std::copy_if(input.begin(), input.end(), std::back_inserter(kept), odd{});
  const region host(pageable, input), there(device, input);
  const region<> to_host(pageable, input.size());
  const region<> kept_on_host(pageable, kept.size()), kept_on_device(device, kept.size());

  check(writes("transform down", "transform: ", there, to_host, negated, [&] {
    tl::transform(there.device_begin(), there.device_end(), to_host.begin(), negate{});
  }));
  check(writes("copy_if up", "copy_if: ", host, kept_on_device, kept, [&] {
    tl::copy_if(host.begin(), host.end(), kept_on_device.device_begin(), odd{});
  }));
  check(writes("copy_if down", "copy_if: ", there, kept_on_host, kept, [&] {
    tl::copy_if(there.device_begin(), there.device_end(), kept_on_host.begin(), odd{});
  }));

  const std::vector<counted> elements(input.begin(), input.begin() + few);
  const region<> to_device(device, few);
  negated.resize(few);
  job work = writes("transform of elements up", "transform: ", host, to_device, negated, [&] {
    tl::transform(elements.begin(), elements.end(), to_device.device_begin(), negate{});
  });
  work.live_elements = counted::growth();
  check(work);

  kept.resize(static_cast<std::size_t>(std::count_if(elements.begin(), elements.end(), odd{})));
  const region<> kept_values(pageable, kept.size());
  work = writes("copy_if of elements, up and down", "copy_if: ", host, kept_values, kept, [&] {
    std::vector<counted> chosen(kept.size());
    tl::copy_if(tl::device, elements.begin(), elements.end(), chosen.begin(), odd{});
    std::ranges::transform(chosen, kept_values.begin(), &counted::value);
  });
  work.live_elements = counted::growth();
  check(work);
}

void permutations(checker check) {
  const numbers input = random_numbers<int>(several_chunks, 4);
  const numbers reversed(input.rbegin(), input.rend());
  numbers backward(input.size());
  std::iota(backward.rbegin(), backward.rend(), 0);
  const region host(pageable, input), there(device, input), map(device, backward);
  const region<> to_host(pageable, input.size()), to_device(device, input.size());
  check(writes("gather", "gather: ", there, to_host, reversed, [&] {
    tl::gather(map.device_begin(), map.device_end(), there.device_begin(), to_host.begin());
  }));
  check(writes("scatter", "scatter: ", host, to_device, reversed, [&] {
    tl::scatter(host.begin(), host.end(), map.device_begin(), to_device.device_begin());
  }));
}

FAULTS_SWEEP({"batches", batches}, {"views", views}, {"functors", functors},
             {"permutations", permutations});

TEST(Batch, TheTableOfAQueuedOneKeepsToTheStagingLimit) {
  const scoped_limits limits(small_staging);
  const numbers input = random_numbers<int>(several_steps, 5);
  const region from(device, input);
  const region<> to(device, input.size());
  std::vector<int*> sources(input.size()), destinations(input.size());
  std::iota(sources.begin(), sources.end(), from.begin());
  std::iota(destinations.rbegin(), destinations.rend(), to.begin());
  runtime::bytes_from_pools = 0;
  tl::copy_batch_async(tl::device, sources.begin(), destinations.begin(),
                       tl::make_constant_iterator(1), input.size())
      .get();
  EXPECT_LE(runtime::bytes_from_pools, small_staging.staging_bytes.value_or(0) / 4);
  EXPECT_TRUE(same(to.read(), region<>::guarded({input.rbegin(), input.rend()})));
}

struct element_of {
  int* first;

  THRUST_LIKE_HOST_DEVICE int* operator()(int index) const { return first + index; }
};

TEST(Batch, AFunctorOnTheDeviceMayNotDescribePageableBuffers) {
  const numbers input = random_numbers<int>(few, 6);
  const region host(pageable, input), there(device, input);
  const region<> to(device, few);
  const auto copy_from = [&](const region<>& from) {
    const auto each = [](const region<>& elements) {
      return tl::make_transform_iterator(tl::make_counting_iterator(0),
                                         element_of{elements.begin()});
    };
    tl::copy_batch(tl::device, each(from), each(to), tl::make_constant_iterator(1), few);
  };
  const bytes before = to.read();
  EXPECT_THROW(copy_from(host), std::invalid_argument);
  EXPECT_TRUE(same(to.read(), before));
  copy_from(there);
  EXPECT_TRUE(same(to.read(), there.read()));
}

/// A batch on the device whose second count is negative.
class FaultyDescriptors : public testing::Test {
 protected:
  void copy(const auto& policy) const {
    tl::copy_batch(policy, tl::make_constant_iterator(from_.begin()),
                   tl::make_constant_iterator(to_.begin()), counts_.device_begin(), 2);
  }

 private:
  region<> from_{device, few}, to_{device, few}, counts_{device, numbers{0, -1}};
};

TEST_F(FaultyDescriptors, GoToTheFailureHandlerIfNobodyWaits) {
  failures_reported = 0;
  tl::set_failure_handler([](std::exception_ptr failure) {
    EXPECT_THROW(std::rethrow_exception(failure), std::invalid_argument);
    ++failures_reported;
  });
  copy(tl::cuda::par_nosync);
  EXPECT_TRUE(eventually([] { return failures_reported == 1; }));
}

TEST_F(FaultyDescriptors, AreFoundWithoutPinnedMemory) {
  expect_in_new_process([&] {
    const fault_plan plan(no_pinning, 0, true);
    EXPECT_THROW(copy(tl::device), std::invalid_argument);
    EXPECT_TRUE(fault_plan::reached());
  });
}

}  // namespace faults
