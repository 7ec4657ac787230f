// Batches across the link and within the device. Every run waits, and rates count the bytes
// written.
#include <benchmarks/support/compare.h>
#include <benchmarks/support/host_memory.h>
#include <thrust_like/copy_batch.h>
#include <thrust_like/device_malloc.h>
#include <thrust_like/device_vector.h>
#include <thrust_like/stream.h>

#include <cub/device/device_memcpy.cuh>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <random>
#include <string>
#include <vector>

namespace tl = thrust_like;

namespace bench {
namespace {

using sizes = std::vector<std::size_t>;
using pointers = std::vector<std::byte*>;

constexpr std::size_t arena_bytes = gib + 256 * mib;

std::byte* arena(std::size_t index) {
  static std::byte* const memory = tl::device_malloc<std::byte>(2 * arena_bytes).get();
  return memory + index * arena_bytes;
}

/// `cudaMemcpyBatchAsync` refuses the legacy stream.
cudaStream_t stream() {
  static const tl::stream own;
  return own;
}

/// Sizes from `least` to `most`, with each octave as likely as another.
struct mix {
  std::size_t count;
  std::size_t least;
  std::size_t most;
  std::size_t huge = 0;  // how many of them are 64 MiB instead

  sizes make() const {
    std::mt19937_64 random(count);
    std::uniform_real_distribution<double> octave(std::log2(least), std::log2(most + 1));
    sizes made(count, least);
    if (most > least) {
      for (auto& size : made) size = static_cast<std::size_t>(std::exp2(octave(random)));
    }
    for (std::size_t at = 0; at < huge; ++at) made[random() % count] = 64 * mib;
    return made;
  }

  std::string name() const {
    std::string text = std::to_string(count) + "x" + size_name(least);
    if (most > least) text.append("-").append(size_name(most));
    if (huge > 0) text.append("+").append(std::to_string(huge)).append("x64MiB");
    return text;
  }
};

enum class placing { aligned, odd, shuffled };

/// The offsets of buffers that lie one after another, and then their end. Odd ones begin `parity`
/// bytes past an even offset, and shuffled ones are odd and in any order.
sizes place(const sizes& lengths, placing how, std::size_t parity) {
  std::mt19937_64 random(parity);
  sizes order(lengths.size()), offsets(lengths.size() + 1);
  std::iota(order.begin(), order.end(), 0);
  if (how == placing::shuffled) std::shuffle(order.begin(), order.end(), random);
  std::size_t& end = offsets.back();
  for (const std::size_t at : order) {
    offsets[at] = how == placing::aligned ? (end + 15) / 16 * 16
                                          : (end + 1) / 2 * 2 + random() % 8 * 2 + parity;
    end = offsets[at] + lengths[at];
  }
  return offsets;
}

pointers at_offsets(std::byte* base, const sizes& offsets) {
  pointers made(offsets.size() - 1);
  for (std::size_t at = 0; at < made.size(); ++at) made[at] = base + offsets[at];
  return made;
}

struct layout {
  layout(const mix& shape, placing how)
      : lengths(shape.make()), from(place(lengths, how, 1)), to(place(lengths, how, 0)) {}

  std::size_t bytes() const {
    return std::accumulate(lengths.begin(), lengths.end(), std::size_t{});
  }

  sizes lengths, from, to;
};

template <class Queue>
double seconds_until_done(Queue queue) {
  return seconds_for([&] {
    queue();
    check(cudaStreamSynchronize(stream()));
  });
}

enum class way { up, down, within };

/// Descriptors on the host. Host buffers are in no cache.
void add_listed(way direction, const mix& shape, bool pinned = false) {
  const auto plan = std::make_shared<const layout>(shape, placing::shuffled);
  const std::size_t count = shape.count;
  const std::string name = std::string("batch/") + (pinned ? "pinned_" : "") +
                           (direction == way::up     ? "up/"
                            : direction == way::down ? "down/"
                                                     : "listed/") +
                           shape.name();

  const auto contender = [&](const std::string& who, sampling how, auto copy) {
    add(
        name, who, plan->bytes(),
        [=] {
          return timed_run([=] {
            const auto host = [&](const sizes& offsets) {
              return (pinned ? pinned_memory() : pageable_memory()).next(offsets.back());
            };
            const pointers from =
                at_offsets(direction == way::up ? host(plan->from) : arena(0), plan->from);
            const pointers to =
                at_offsets(direction == way::down ? host(plan->to) : arena(1), plan->to);
            return seconds_until_done([&] { copy(from.data(), to.data(), plan->lengths.data()); });
          });
        },
        how);
  };
  using ends = std::byte* const*;
  contender(ours, {.runs = 4, .warm_up_runs = 4, .repetitions = 5},
            [=](ends from, ends to, const std::size_t* lengths) {
              tl::copy_batch(tl::device.on(stream()), from, to, lengths, count);
            });
  if (count > 100'000) return;  // the peers would take seconds

  const sampling slow{
      .runs = count > 1000 || plan->bytes() > mib ? 1 : 8, .warm_up_runs = 1, .repetitions = 3};
  contender("memcpy_loop", slow, [=](ends from, ends to, const std::size_t* lengths) {
    for (std::size_t at = 0; at < count; ++at) {
      check(cudaMemcpyAsync(to[at], from[at], lengths[at], cudaMemcpyDefault, stream()));
    }
  });
#if CUDART_VERSION >= 13000
  contender("memcpy_batch", slow, [=](ends from, ends to, const std::size_t* lengths) {
    cudaMemcpyAttributes attributes{};
    attributes.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
    std::size_t first = 0;
    check(cudaMemcpyBatchAsync(reinterpret_cast<void* const*>(to),
                               reinterpret_cast<const void* const*>(from), lengths, count,
                               &attributes, &first, 1, stream()));
  });
#endif
}

struct descriptors {
  explicit descriptors(const layout& plan)
      : from(at_offsets(arena(0), plan.from)),
        to(at_offsets(arena(1), plan.to)),
        lengths(std::vector<unsigned>(plan.lengths.begin(), plan.lengths.end())) {}

  tl::device_vector<std::byte*> from, to;
  tl::device_vector<unsigned> lengths;
};

/// Descriptors on the device. CUB's scratch memory is allocated outside its time.
void add_described(const mix& shape, placing how = placing::odd) {
  const auto plan = std::make_shared<const layout>(shape, how);
  const std::size_t count = shape.count;
  const std::string name = "batch/device/" + shape.name() +
                           (how == placing::aligned ? "/aligned"
                            : how == placing::odd   ? "/odd"
                                                    : "/shuffled");
  const sampling brief{.runs = 10, .warm_up_runs = 2, .repetitions = 3};

  add(
      name, ours, plan->bytes(),
      [=] {
        return timed_run([=, batch = std::make_shared<const descriptors>(*plan)] {
          return seconds_for([&] {
            tl::copy_batch(tl::device.on(stream()), batch->from.begin(), batch->to.begin(),
                           batch->lengths.begin(), count);
          });
        });
      },
      brief);
  add(
      name, "cub", plan->bytes(),
      [=] {
        const auto copy = [=, batch = std::make_shared<const descriptors>(*plan)](
                              void* scratch, std::size_t bytes) {
          check(cub::DeviceMemcpy::Batched(scratch, bytes, batch->from.data().get(),
                                           batch->to.data().get(), batch->lengths.data().get(),
                                           static_cast<std::int64_t>(count), stream()));
          return bytes;
        };
        const auto scratch =
            std::make_shared<tl::device_vector<std::byte>>(copy(nullptr, 0), tl::no_init);
        return timed_run([=] {
          return seconds_until_done([&] { copy(scratch->data().get(), scratch->size()); });
        });
      },
      brief);
  add(
      name, limit_prefix + "memcpy", plan->bytes(),
      [bytes = plan->bytes()] {
        return timed_run([=] {
          return seconds_until_done([&] {
            check(cudaMemcpyAsync(arena(1), arena(0), bytes, cudaMemcpyDefault, stream()));
          });
        });
      },
      brief);
}

[[maybe_unused]] const bool registered = [] {
  for (const way direction : {way::up, way::down}) {
    add_listed(direction, {10'000, 768, 1280});
    add_listed(direction, {16, kib, kib});
    add_listed(direction, {2000, 1, 256 * kib});
    add_listed(direction, {1'000'000, 1, 64});
    add_listed(direction, {1000, 16, kib, 2});
    add_listed(direction, {2000, 1, mib}, true);
  }
  add_listed(way::within, {10'000, 768, 1280});
  add_listed(way::within, {10'000, 1, 256 * kib});

  add_described({65'536, 16 * kib, 16 * kib});
  add_described({65'536, 16 * kib, 16 * kib}, placing::aligned);
  add_described({8192, 16 * kib, 16 * kib}, placing::shuffled);
  for (const std::size_t bytes : {4, 24, 100, 300}) add_described({1'000'000, bytes, bytes});
  add_described({1'000'000, 64, 64}, placing::aligned);
  add_described({1'000'000, 1, 256}, placing::shuffled);
  for (const std::size_t bytes : {1000, 5000, 9000}) add_described({100'000, bytes, bytes});
  add_described({100'000, 1, 64 * kib}, placing::shuffled);
  add_described({3000, 1, 4 * mib});
  add_described({2'000'000, 1, 32, 4});
  add_described({3, 100 * mib, 100 * mib});
  for (const std::size_t count : {10, 1000, 60'000}) add_described({count, 1, 64});
  add_described({1000, 1, 64 * kib});
  return true;
}();

}  // namespace
}  // namespace bench
