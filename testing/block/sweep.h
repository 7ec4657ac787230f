// The sweep that the host and the GPU share: every pair of offsets modulo 16, at lengths around
// each boundary of the copy, with the standard library as the oracle.
#pragma once

#include <thrust_like/detail/config.h>

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <random>
#include <vector>

namespace block_test {

using byte = unsigned char;

inline constexpr byte guard_value = 0xA5;
inline constexpr unsigned guard_bytes = 32;
inline constexpr unsigned slot_alignment = 128;

/// One call of a verb. Its source is the last `bytes` bytes of one of 16 allocations, which end at
/// each offset modulo 16, so that a sanitizer sees any read past it.
struct trial {
  unsigned bytes;
  unsigned allocation;
  unsigned from;     // in that allocation
  unsigned to;       // in the slot
  std::size_t slot;  // in the output
  unsigned slot_bytes;

  template <class Element>
  THRUST_LIKE_HOST_DEVICE const Element* end_from(const Element* first) const {
    return reinterpret_cast<const Element*>(reinterpret_cast<const byte*>(first) + bytes);
  }
};

inline std::vector<byte> random_bytes(std::size_t count) {
  std::mt19937 engine(count);
  std::vector<byte> result(count);
  for (byte& value : result) value = static_cast<byte>(engine());
  return result;
}

/// Every length that is all edge or nearly so, then those where a range stops being short, or a
/// thread gains a word, a vector or a batch.
inline std::vector<unsigned> lengths_for(unsigned threads, unsigned element_size, unsigned most) {
  std::vector<unsigned> lengths;
  for (unsigned bytes = 0; bytes <= std::max(64U, 3 * element_size); ++bytes) {
    lengths.push_back(bytes);
  }
  for (const unsigned per_thread : {4U, 8U, 16U, 32U, 48U, 64U, 128U}) {
    for (const unsigned more : {0U, 1U, 2U, 16U, 25U, 48U}) {
      lengths.push_back(std::min(per_thread * threads - 1 + more, most));
    }
  }
  for (unsigned& bytes : lengths) bytes -= bytes % element_size;
  std::sort(lengths.begin(), lengths.end());
  lengths.erase(std::unique(lengths.begin(), lengths.end()), lengths.end());
  return lengths;
}

struct sweep {
  std::vector<trial> trials;
  std::vector<byte> data;  // allocation i holds all but the last 16 - i bytes
  std::vector<byte> expected;

  std::size_t allocation_bytes(unsigned allocation) const { return data.size() - 16 + allocation; }

  testing::AssertionResult matches(const byte* output) const {
    for (const trial& each : trials) {
      const byte* wanted = expected.data() + each.slot;
      if (std::memcmp(wanted, output + each.slot, each.slot_bytes) == 0) continue;
      const byte* wrong = std::mismatch(wanted, wanted + each.slot_bytes, output + each.slot).first;
      return testing::AssertionFailure()
             << each.bytes << " bytes from offset " << each.from % 16 << " to offset "
             << each.to % slot_alignment << " differ at byte " << wrong - wanted - each.to;
    }
    return testing::AssertionSuccess();
  }
};

/// With `thinning` above one, each pair of offsets gets only that share of the lengths.
template <class Verb>
sweep make_sweep(unsigned threads, unsigned thinning = 1, unsigned most_bytes = 1U << 20) {
  using element = typename Verb::element;
  const auto lengths = lengths_for(threads, sizeof(element), most_bytes);
  const unsigned capacity = (lengths.back() + 15) / 16 * 16;
  sweep result{{}, random_bytes(capacity + 16), {}};
  std::mt19937 engine(threads);
  std::size_t slot = 0;
  for (unsigned from = 0; from < (Verb::reads_source ? 16 : 1); from += alignof(element)) {
    for (unsigned offset = 0; offset < 16; offset += alignof(element)) {
      for (std::size_t i = engine() % std::min<std::size_t>(thinning, lengths.size());
           i < lengths.size(); i += thinning) {
        const unsigned bytes = lengths[i];
        const unsigned allocation = (from + bytes) % 16;
        const unsigned to = guard_bytes + 16 * static_cast<unsigned>(engine() % 8) + offset;
        const unsigned slot_bytes =
            (to + bytes + guard_bytes + slot_alignment - 1) / slot_alignment * slot_alignment;
        result.trials.push_back(
            {bytes, allocation, capacity + allocation - bytes, to, slot, slot_bytes});
        slot += slot_bytes;
      }
    }
  }
  result.expected.assign(slot, guard_value);
  for (const trial& each : result.trials) {
    const auto* first = reinterpret_cast<const element*>(result.data.data() + each.from);
    Verb::expect(first, each.end_from(first),
                 reinterpret_cast<element*>(result.expected.data() + each.slot + each.to));
  }
  return result;
}

}  // namespace block_test
