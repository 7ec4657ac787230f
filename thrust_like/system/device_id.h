// The name of one device.
#pragma once

#include <thrust_like/detail/config.h>

#include <compare>
#include <iosfwd>

namespace THRUST_LIKE_NAMESPACE {

/// A device's number, as `cudaSetDevice` takes it. The call that uses one checks that it exists.
class device_id {
 public:
  constexpr explicit device_id(int number) noexcept : number_(number) {}

  /// The number.
  constexpr int get() const noexcept { return number_; }

  // nvcc does not define the `==` that a defaulted friend `<=>` implies.
  friend constexpr bool operator==(device_id, device_id) = default;
  friend constexpr auto operator<=>(device_id, device_id) = default;

  template <class Char, class Traits>
  friend std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out,
                                                      device_id id) {
    return out << id.number_;
  }

 private:
  int number_;
};

}  // namespace THRUST_LIKE_NAMESPACE
