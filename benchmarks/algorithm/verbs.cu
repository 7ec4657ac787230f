// `transform`, `copy_if`, `gather` and `scatter`. Rates count the bytes of one input.
#include <benchmarks/algorithm/libraries.h>

#include <thrust/gather.h>
#include <thrust/scatter.h>
#include <thrust/transform.h>

#include <cstdint>
#include <span>
#include <string>

namespace bench {

struct quad {
  int parts[4];
  quad() = default;
  __host__ __device__ explicit quad(int number) : parts{number, number, number, number} {}
  __host__ __device__ explicit operator int() const { return parts[0]; }
};

struct scale {
  template <class T>
  __host__ __device__ T operator()(T number) const {
    return static_cast<T>(3 * number + 1);
  }
  template <class T>
  __host__ __device__ T operator()(T left, T right) const {
    return static_cast<T>(3 * left + right);
  }
};

struct below {
  int percent;
  template <class T>
  __host__ __device__ bool operator()(const T& number) const {
    return static_cast<int>(number) < percent;
  }
};

template <class T>
struct random_percent {
  __host__ __device__ T operator()(std::uint64_t index) const {
    index *= 0x9E3779B97F4A7C15;
    index = (index ^ index >> 32) * 0xD6E8FEB86659FD93;
    return static_cast<T>(static_cast<int>((index >> 32) % 100));
  }
};

/// A permutation of a power of two of indices, for an odd stride.
struct strided_index {
  std::uint64_t stride;
  std::uint64_t count;
  __host__ __device__ int operator()(std::uint64_t index) const {
    return static_cast<int>(index * stride % count);
  }
};

namespace {

constexpr std::size_t large_bytes = gib;

std::byte* device_bytes(std::size_t index) {
  static std::byte* const memory[] = {tl::device_malloc<std::byte>(large_bytes).get(),
                                      tl::device_malloc<std::byte>(large_bytes).get(),
                                      tl::device_malloc<std::byte>(large_bytes).get()};
  return memory[index];
}

template <class T>
tl::device_ptr<T> ours_at(std::size_t index) {
  return tl::device_pointer_cast(reinterpret_cast<T*>(device_bytes(index)));
}

template <class T>
thrust::device_ptr<T> thrusts_at(std::size_t index) {
  return thrust::device_pointer_cast(ours_at<T>(index).get());
}

template <class T, class Function>
void generate(std::size_t index, std::size_t count, Function function) {
  const tl::counting_iterator<std::uint64_t> first(0);
  tl::transform(first, first + count, ours_at<T>(index), function);
}

template <class Prepare, class Work>
void add_work(const std::string& name, const std::string& contender, std::size_t bytes,
              Prepare prepare, Work work) {
  // Thrust takes a fifth of a second over a GiB of pageable memory.
  const bool slow = bytes >= 256 * mib && !name.starts_with("device/");
  add(name, contender, bytes,
      [=] {
        prepare();
        return timed_run([=] { return seconds_for(work); });
      },
      {.runs = slow ? 1 : 0, .repetitions = bytes < 16 * mib ? 5 : 3});
}

void compare(const std::string& name, std::size_t bytes, auto prepare, auto ours_does,
             auto thrust_does) {
  add_work(name, ours, bytes, prepare, ours_does);
  add_work(name, "thrust", bytes, prepare, thrust_does);
}

template <class T>
std::string sized(const std::string& kind, std::size_t bytes) {
  return kind + "/" + size_name(sizeof(T)) + "/" + size_name(bytes);
}

template <class T>
void add_transforms(std::size_t bytes) {
  const std::size_t count = bytes / sizeof(T);
  const auto prepare = [=] {
    for (const std::size_t index : {0, 1}) generate<T>(index, count, random_percent<T>{});
  };
  compare(
      sized<T>("device/transform", bytes), bytes, prepare,
      [=] { tl::transform(ours_at<T>(0), ours_at<T>(0) + count, ours_at<T>(2), scale{}); },
      [=] {
        thrust::transform(thrusts_at<T>(0), thrusts_at<T>(0) + count, thrusts_at<T>(2), scale{});
      });
  compare(
      sized<T>("device/transform_two", bytes), bytes, prepare,
      [=] {
        tl::transform(ours_at<T>(0), ours_at<T>(0) + count, ours_at<T>(1), ours_at<T>(2), scale{});
      },
      [=] {
        thrust::transform(thrusts_at<T>(0), thrusts_at<T>(0) + count, thrusts_at<T>(1),
                          thrusts_at<T>(2), scale{});
      });
}

template <class T>
void add_copy_if(std::size_t bytes, int percent) {
  const std::size_t count = bytes / sizeof(T);
  const below keeps{percent};
  compare(
      sized<T>("device/copy_if/" + std::to_string(percent) + "%", bytes), bytes,
      [=] { generate<T>(0, count, random_percent<T>{}); },
      [=] { tl::copy_if(ours_at<T>(0), ours_at<T>(0) + count, ours_at<T>(2), keeps); },
      [=] {
        thrust::copy_if(thrusts_at<T>(0), thrusts_at<T>(0) + count, thrusts_at<T>(2), keeps);
      });
}

template <class Mark>
void add_stencil(std::size_t bytes, int percent) {
  const auto count = static_cast<std::ptrdiff_t>(bytes / sizeof(int));
  const below keeps{percent};
  compare(
      sized<Mark>("device/stencil/" + std::to_string(percent) + "%", bytes), bytes,
      [=] { generate<Mark>(1, count, random_percent<Mark>{}); },
      [=] {
        tl::copy_if(ours_at<int>(0), ours_at<int>(0) + count, ours_at<Mark>(1), ours_at<int>(2),
                    keeps);
      },
      [=] {
        thrust::copy_if(thrusts_at<int>(0), thrusts_at<int>(0) + count, thrusts_at<Mark>(1),
                        thrusts_at<int>(2), keeps);
      });
}

template <class T>
void add_permutations(std::size_t bytes, bool spread) {
  const std::size_t count = bytes / sizeof(T);
  const std::string order = spread ? "/spread" : "/in_order";
  const auto prepare = [=] {
    generate<int>(1, count, strided_index{spread ? 0x9E3779B1 : 1, count});
  };
  compare(
      sized<T>("device/gather" + order, bytes), bytes, prepare,
      [=] { tl::gather(ours_at<int>(1), ours_at<int>(1) + count, ours_at<T>(0), ours_at<T>(2)); },
      [=] {
        thrust::gather(thrusts_at<int>(1), thrusts_at<int>(1) + count, thrusts_at<T>(0),
                       thrusts_at<T>(2));
      });
  compare(
      sized<T>("device/scatter" + order, bytes), bytes, prepare,
      [=] { tl::scatter(ours_at<T>(0), ours_at<T>(0) + count, ours_at<int>(1), ours_at<T>(2)); },
      [=] {
        thrust::scatter(thrusts_at<T>(0), thrusts_at<T>(0) + count, thrusts_at<int>(1),
                        thrusts_at<T>(2));
      });
}

/// A span's iterator stays on the host under a device policy, where a bare pointer would not.
std::span<int> next_ints(cold_memory& memory, std::size_t bytes) {
  return {memory.next<int>(bytes / sizeof(int)), bytes / sizeof(int)};
}

void both_ways_at_once(std::size_t bytes) {
  static const tl::stream up, down;
  check(
      cudaMemcpyAsync(device_bytes(0), pinned_memory().next(bytes), bytes, cudaMemcpyDefault, up));
  check(cudaMemcpyAsync(pinned_memory().next(bytes), device_bytes(2), bytes, cudaMemcpyDefault,
                        down));
  up.synchronize();
  down.synchronize();
}

/// Thrust is given device memory for the whole range, outside the timing.
void add_streamed(const std::string& kind, cold_memory& (*memory)(), std::size_t bytes) {
  const std::string name = "streamed/transform/" + kind + "/" + size_name(bytes);
  compare(
      name, bytes, memory,
      [=] {
        const auto input = next_ints(memory(), bytes), output = next_ints(memory(), bytes);
        tl::transform(tl::device, input.begin(), input.end(), output.begin(), scale{});
      },
      [=] {
        const auto input = next_ints(memory(), bytes), output = next_ints(memory(), bytes);
        const auto first = thrusts_at<int>(0);
        const auto last = thrust::copy_n(input.data(), input.size(), first);
        thrust::transform(first, last, first, scale{});
        thrust::copy(first, last, output.data());
      });
  add_work(name, limit_prefix + "two_way", bytes, pinned_memory, [=] { both_ways_at_once(bytes); });
}

/// Thrust does the verb within the device, and a copy.
void add_across(std::size_t bytes) {
  const auto count = static_cast<std::ptrdiff_t>(bytes / sizeof(int));
  const auto prepare = [=] {
    pageable_memory();
    generate<int>(0, count, random_percent<int>{});
  };
  const auto host = [=] { return next_ints(pageable_memory(), bytes).data(); };
  compare(
      "across/transform_up/" + size_name(bytes), bytes, prepare,
      [=] {
        const int* first = host();
        tl::transform(first, first + count, ours_at<int>(2), scale{});
      },
      [=] {
        const auto first = thrusts_at<int>(2);
        thrust::transform(first, thrust::copy_n(host(), count, first), first, scale{});
      });
  compare(
      "across/transform_down/" + size_name(bytes), bytes, prepare,
      [=] { tl::transform(ours_at<int>(0), ours_at<int>(0) + count, host(), scale{}); },
      [=] {
        const auto first = thrusts_at<int>(0), held = thrusts_at<int>(2);
        thrust::copy(held, thrust::transform(first, first + count, held, scale{}), host());
      });
  for (const below keeps : {below{1}, below{50}}) {
    compare(
        "across/copy_if_down/" + std::to_string(keeps.percent) + "%/" + size_name(bytes), bytes,
        prepare, [=] { tl::copy_if(ours_at<int>(0), ours_at<int>(0) + count, host(), keeps); },
        [=] {
          const auto first = thrusts_at<int>(0), held = thrusts_at<int>(2);
          thrust::copy(held, thrust::copy_if(first, first + count, held, keeps), host());
        });
  }
}

[[maybe_unused]] const bool registered = [] {
  for (const std::size_t bytes : {large_bytes, 16 * mib, 4 * kib}) {
    add_transforms<unsigned char>(bytes);
    add_transforms<short>(bytes);
    add_transforms<int>(bytes);
    add_transforms<double>(bytes);
    add_copy_if<unsigned char>(bytes, 50);
    for (const int percent : {1, 50, 100}) add_copy_if<int>(bytes, percent);
    add_copy_if<double>(bytes, 50);
    add_copy_if<quad>(bytes, 50);
    for (const int percent : {1, 50, 100}) add_stencil<unsigned char>(bytes, percent);
    add_stencil<int>(bytes, 50);
  }
  for (const std::size_t bytes : {256 * mib, 4 * kib}) {
    for (const bool spread : {false, true}) {
      add_permutations<int>(bytes, spread);
      add_permutations<double>(bytes, spread);
    }
  }
  for (const std::size_t bytes : {large_bytes, 64 * mib, 16 * mib, 8 * mib, mib, 4 * kib}) {
    add_streamed("pageable", pageable_memory, bytes);
    add_streamed("pinned", pinned_memory, bytes);
  }
  for (const std::size_t bytes : {256 * mib, mib}) add_across(bytes);
  return true;
}();

}  // namespace
}  // namespace bench
