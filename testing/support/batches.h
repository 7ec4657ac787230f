// Batches of seeded buffers in any kind of memory, each with the result that copying it must give.
#pragma once

#include <testing/support/buffer.h>
#include <thrust_like/device_vector.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

namespace support {

using byte = unsigned char;
using sizes = std::vector<long>;

/// Buffers at any alignment, some adjacent and some with guard bytes between them. Empty ones are
/// null.
struct batch {
  batch(tl::memory_kind from, tl::memory_kind to, sizes lengths)
      : counts(std::move(lengths)),
        input(random_bytes(room(), 1)),
        before(random_bytes(room(), 2)),
        expected(before),
        source(from, input),
        target(to, before) {
    std::mt19937_64 random(size());
    long read = 1, written = 1;
    for (const long count : counts) {
      sources.push_back(count == 0 ? nullptr : source.data() + read);
      destinations.push_back(count == 0 ? nullptr : target.data() + written);
      std::copy_n(input.begin() + read, count, expected.begin() + written);
      read += count + static_cast<long>(random() % 2 * (random() % 16));
      written += count + static_cast<long>(random() % 2 * (random() % 16));
    }
  }

  std::size_t size() const { return counts.size(); }
  std::size_t room() const {
    return static_cast<std::size_t>(std::accumulate(counts.begin(), counts.end(), 2L)) +
           16 * size();
  }
  testing::AssertionResult copied() const { return same(target.values(), expected); }
  testing::AssertionResult untouched() const { return same(target.values(), before); }

  template <class Verb, class... Policy>
  auto run(Verb verb, const Policy&... policy) const {
    return verb(policy..., sources.data(), destinations.data(), counts.data(), size());
  }

  sizes counts;
  bytes input, before, expected;
  buffer<byte> source, target;
  std::vector<const byte*> sources;
  std::vector<byte*> destinations;
};

struct device_descriptors {
  explicit device_descriptors(const batch& of)
      : sources(of.sources), destinations(of.destinations), counts(of.counts) {}

  template <class Verb, class... Policy>
  auto run(Verb verb, const Policy&... policy) const {
    return verb(policy..., sources.begin(), destinations.begin(), counts.begin(), counts.size());
  }

  tl::device_vector<const byte*> sources;
  tl::device_vector<byte*> destinations;
  tl::device_vector<long> counts;
};

/// Each power of two up to `1 << bits` is as likely as another.
inline sizes mixed_sizes(std::size_t count, unsigned bits) {
  std::mt19937_64 random(count + bits);
  sizes lengths(count);
  for (long& length : lengths) {
    const std::uint64_t limit = 1U << random() % (bits + 1);
    length = static_cast<long>(random() % limit);
  }
  return lengths;
}

}  // namespace support
