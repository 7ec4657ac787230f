// Runs one check with its ranges in each system, and guards its output.
#pragma once

#include <testing/support/property.h>
#include <thrust_like/device_vector.h>

#include <cstddef>
#include <vector>

namespace support {

struct on_host {
  template <class T>
  using vector = std::vector<T>;
};

struct on_device {
  template <class T>
  using vector = tl::device_vector<T>;
};

template <class Place, class T>
typename Place::template vector<T> placed(const std::vector<T>& values) {
  return typename Place::template vector<T>(values.begin(), values.end());
}

/// Room for a trial's output with a margin, all set to a value that no check writes.
template <class T>
std::vector<T> guarded(trial at) {
  return std::vector<T>(at.count + 2 * trial::margin, static_cast<T>(-77));
}

}  // namespace support
