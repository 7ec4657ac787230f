// Runs a check over seeded lengths, offsets and chunk sizes.
#pragma once

#include <testing/support/device.h>

#include <cstddef>
#include <cstdint>
#include <random>

namespace support {

struct trial {
  std::size_t count;
  std::ptrdiff_t from;  // offsets, below `margin`
  std::ptrdiff_t to;
  std::uint64_t seed;

  static constexpr std::size_t margin = 8;
  std::ptrdiff_t length() const { return static_cast<std::ptrdiff_t>(count); }
};

/// Lengths go from one element to enough to involve the workers, and rings from none to the
/// default.
template <class Check>
void for_random_trials(std::uint64_t seed, Check check) {
  std::mt19937_64 random(seed);
  const std::size_t stagings[] = {0, 16 * kib, 300 * kib, 128 * mib};
  for (const std::size_t most : {1, 40, 9'000, 300'000, 300'000}) {
    const std::size_t staging = stagings[random() % 4];
    const scoped_limits limits({1 + random() % 3, staging});
    earn_staging();
    const trial next{most - random() % (most / 2 + 1),
                     static_cast<std::ptrdiff_t>(random() % trial::margin),
                     static_cast<std::ptrdiff_t>(random() % trial::margin), random()};
    SCOPED_TRACE(testing::Message()
                 << next.count << " elements, " << staging << " bytes of staging");
    check(next);
  }
}

}  // namespace support
