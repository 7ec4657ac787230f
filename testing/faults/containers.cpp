// Vectors, their elements and maps, while the system and the host fail under them.
#include <testing/faults/counted.h>
#include <testing/faults/sweep.h>
#include <thrust_like/copy.h>
#include <thrust_like/device_vector.h>
#include <thrust_like/fill.h>
#include <thrust_like/host_vector.h>
#include <thrust_like/map.h>
#include <thrust_like/uninitialized_copy.h>
#include <thrust_like/universal_vector.h>

#include <optional>

namespace faults {

// A call keeps small lists on the heap, so without that a change in place can stop half way.
constexpr unsigned in_place = no_room;
constexpr unsigned in_new_memory = no_room | no_heap;

/// `change` is made to a vector of `few` elements with room for as many again, and to the oracle.
template <class T>
struct vector_changes {
  checker check;
  const tl::stream* stream;
  numbers values = random_numbers<int>(few, 1);

  template <class Change>
  void operator()(const char* name, unsigned keeps_contents, Change change) const {
    std::vector<T> oracle(values.begin(), values.end());
    const std::vector<T> other(oracle.rbegin(), oracle.rbegin() + few / 2);
    change(oracle, other);
    bytes expected = bytes_of(oracle);

    std::optional<tl::device_vector<T>> vector;
    check({.name = name,
           .call = "",
           .run = [&] { change(*vector, other); },
           .output =
               [&] {
                 const auto* first = reinterpret_cast<const unsigned char*>(vector->data().get());
                 return read_back(first, vector->size() * sizeof(T));
               },
           .expected = std::move(expected),
           .prepare =
               [&] {
                 stream ? vector.emplace(tl::device.on(*stream)) : vector.emplace();
                 vector->reserve(2 * few);
                 vector->assign(values.begin(), values.end());
                 tl::trim();  // or the change would find its temporary arrays in the cache
               },
           .clear_up = [&] { vector.reset(); },
           .live_elements = counted::growth(),
           .keeps_contents = keeps_contents});
  }
};

template <class T, bool OnStream>
void vector_members(checker check) {
  const tl::stream stream;
  const vector_changes<T> each{check, OnStream ? &stream : nullptr};
  each("resize", in_new_memory, [](auto& vector, auto&) { vector.resize(3 * few); });
  each("resize in place", in_new_memory, [](auto& vector, auto&) { vector.resize(few + 9, 4); });
  each("insert", in_new_memory,
       [](auto& vector, auto&) { vector.insert(vector.begin() + 5, 2 * few, T(3)); });
  each("insert in place", in_place, [](auto& vector, auto& other) {
    vector.insert(vector.begin() + 5, other.begin(), other.begin() + 9);
  });
  each("erase", in_place, [](auto& vector, auto&) { vector.erase(vector.begin() + 1); });
  each("assign", in_new_memory, [](auto& vector, auto&) { vector.assign(3 * few, T(8)); });
  each("assign in place", in_place,
       [](auto& vector, auto& other) { vector.assign(other.begin(), other.end()); });
  each("copy", in_new_memory, [](auto& vector, auto&) {
    auto copy = vector;
    copy.push_back(T(6));
    vector = std::move(copy);
  });
  each("element access", in_new_memory, [](auto& vector, auto&) {
    const T first = vector[0];
    vector[2] = first;
  });
}

void constructors(checker check) {
  const numbers input = random_numbers<int>(few, 2);
  const region from(pageable, input);
  const region<> to(pageable, few);
  const auto read = [&](const auto& vector) { tl::copy(vector, to); };
  check(writes("device vector", "", from, to, input,
               [&] { read(tl::device_vector<int>(from.begin(), from.end())); }));
  check(writes("universal vector", "", from, to, input,
               [&] { read(tl::universal_vector<int>(from.begin(), from.end())); }));
  check(writes("stream and vector on it", "", from, to, input, [&] {
    const tl::stream stream;
    read(tl::device_vector<int>(tl::device.on(stream), from.begin(), from.end()));
    stream.synchronize();
  }));

  const tl::stream one, other;
  check(writes("calls on the streams of others", "", from, to, input, [&] {
          tl::device_vector<int> first(tl::device.on(one), from), plain(few);
          tl::device_vector<int> second(tl::device.on(other), few);
          tl::copy(tl::cuda::par_nosync, first, plain);
          tl::copy(tl::cuda::par_nosync.on(one), plain, second);
          one.synchronize();
          second.reserve(2 * few);
          tl::copy(tl::cuda::par_nosync, second, first);
          read(first);
        }).outlasting());
}

void raw_memory(checker check) {
  const numbers input = random_numbers<int>(several_chunks, 3);
  const std::vector<counted> elements(input.begin(), input.end());
  const region<> unused(pageable, 1), to(device, input.size());
  const tl::device_ptr<counted> first(reinterpret_cast<counted*>(to.begin()));
  int made = 0;
  job work = writes("uninitialized_copy", "uninitialized_copy: ", unused, to, input, [&] {
    tl::uninitialized_copy(elements.begin(), elements.end(), first);
    made = static_cast<int>(elements.size());
  });
  work.live_elements = [&, growth = counted::growth()]() mutable {
    return growth() - std::exchange(made, 0);
  };
  check(work);
}

void maps(checker check) {
  const numbers input = random_numbers<int>(several_steps, 4);
  const region from(pageable, input);
  for (const tl::memory_kind kind : {device, managed}) {
    const region<> to(kind, input.size());
    check(writes("unmap of " + name_of(kind), "", from, to, input, [&] {
      auto view = tl::map(tl::device, to, tl::map_write);
      std::copy(from.begin(), from.end(), view.begin());
      view.unmap();
    }));
    check(writes("end of a map of " + name_of(kind), "map: ", from, to, input, [&] {
      std::copy(from.begin(), from.end(), tl::map(tl::device, to, tl::map_overwrite).begin());
    }));
  }
}

FAULTS_SWEEP({"plain", vector_members<int, false>}, {"on_stream", vector_members<int, true>},
             {"counted", vector_members<counted, false>},
             {"counted_on_stream", vector_members<counted, true>}, {"constructors", constructors},
             {"raw_memory", raw_memory}, {"maps", maps});

// In new processes, since the first shared job counts the cores and makes the pool of workers.
TEST(WithoutGpuHostVector, ALargeShiftNeedsNoMemory) {
  for (const long trial : {0, 1, 2, 3, 4, 5, 6, 7}) {
    expect_in_new_process([turn = trial / 2, counts_cores = trial % 2 == 0] {
      unsetenv("THRUST_LIKE_WORKERS");  // NOLINT(concurrency-mt-unsafe): one thread
      if (!counts_cores) tl::set_limits({.workers = 3});
      numbers expected = random_numbers<int>(mib, 9);
      tl::host_vector<int> values;
      values.reserve(expected.size());
      for (const int value : expected) values.push_back(value);
      {
        const fault_plan plan(no_heap, turn, true);
        values.erase(values.begin(), values.begin() + 100);
      }
      EXPECT_TRUE(fault_plan::reached());
      expected.erase(expected.begin(), expected.begin() + 100);
      EXPECT_TRUE(std::ranges::equal(values, expected));
    });
  }
}

}  // namespace faults
