// Comparisons between vectors of any systems, `std::vector` and Thrust's included.
#pragma once

#include <thrust_like/algorithm/equal.h>
#include <thrust_like/container/vector.h>

#include <algorithm>
#include <bit>
#include <compare>
#include <cstddef>
#include <tuple>
#include <type_traits>

THRUST_LIKE_BEGIN_CALLERS_CONVERSIONS

namespace THRUST_LIKE_NAMESPACE::detail {

template <class T, class System, class Allocator>
void as_own_vector(const vector<T, System, Allocator>*);

template <class Vector>
concept own_vector = requires(Vector* derived) { detail::as_own_vector(derived); };

/// Both are taken as they are, or two vectors of derived classes would be ambiguous in reverse.
template <class Left, class Right>
concept compared_here = own_vector<Left> && (own_vector<Right> || outside_vector<Right>);

template <class Left, class Right>
  requires compared_here<Left, Right>
bool operator==(const Left& left, const Right& right) {
  if (left.size() != right.size()) return false;
  return detail::as_call("vector", [&] {
    // The host makes the comparison if it has a part in it, which needs no kernel.
    if constexpr (on_device<typename Left::const_iterator> ||
                  !on_device<typename Right::const_iterator>) {
      return verbs::equal(no_policy{}, left.begin(), left.end(), right.begin());
    } else {
      return verbs::equal(no_policy{}, right.begin(), right.end(), left.begin());
    }
  });
}

// A first part. Bringing more to the host takes longer than a comparison on the device.
inline constexpr std::size_t compared_part_bytes = 16 * kib;

/// Calls `use(first)` with `count` elements of `source` from `index` on, on the host.
template <class Vector, class Use>
auto with_host_part(const Vector& source, std::size_t index, std::size_t count, Use use) {
  const auto first = detail::advanced(source.begin(), index);
  if constexpr (on_device<typename Vector::const_iterator>) {
    using value = typename Vector::value_type;
    const vector<value, host_system_tag, std::allocator<value>> part(first, first + count);
    return use(part.begin());
  } else {
    return use(first);
  }
}

/// By `<=>` where the elements have it, and else by `<`.
template <class Left, class Right>
auto compare_elements(const Left& left, const Right& right) {
  if constexpr (requires { left <=> right; }) {
    return left <=> right;
  } else {
    if (left < right) return std::weak_ordering::less;
    return right < left ? std::weak_ordering::greater : std::weak_ordering::equivalent;
  }
}

/// How many of the first `count` pairs the device can show to be equal. Each pass over them
/// leaves a thousandth in doubt.
template <bool Kernels, class Left, class Right>
std::size_t equal_prefix([[maybe_unused]] Left left, [[maybe_unused]] Right right,
                         [[maybe_unused]] std::size_t count) {
  using value = std::iter_value_t<Left>;
  std::size_t known = 0;
  if constexpr (Kernels && on_device<Left> && on_device<Right> && device_number<value> &&
                device_number<std::iter_value_t<Right>>) {
    while (count - known > elements_in<value>(compared_part_bytes)) {
      constexpr std::size_t sections = 1024;
      const auto log2_section =
          static_cast<unsigned>(std::bit_width((count - known - 1) / sections));
      const std::size_t section = detail::as_call("vector", [&] {
        const call_order order(no_policy{}, count, right, left);
        return detail::first_differing_section<sections>(
            order.passed_on<no_policy>(), detail::advanced(left, known),
            detail::advanced(left, count), detail::advanced(right, known), by_operator{},
            log2_section);
      });
      if (section == sections) return count;
      known += section << log2_section;
      count = std::min(count, known + (std::size_t{1} << log2_section));
    }
  }
  return known;
}

/// Lexicographic. Device elements come to the host a part at a time.
template <class Left, class Right, class T = typename Left::value_type>
  requires compared_here<Left, Right>
auto operator<=>(const Left& left, const Right& right) {
  const auto compare = [](const T& one, const typename Right::value_type& other) {
    return detail::compare_elements(one, other);
  };
  using ordering = std::invoke_result_t<decltype(compare), T, typename Right::value_type>;
  const std::size_t common = std::min(left.size(), right.size());
  std::size_t index = detail::equal_prefix<compiles_kernels>(left.begin(), right.begin(), common);
  for (std::size_t count = 0, bytes = compared_part_bytes; index < common; index += count) {
    count = std::min(elements_in<T>(bytes), common - index);
    bytes = std::min(2 * bytes, mib);
    const ordering order = detail::with_host_part(left, index, count, [&](auto one) {
      return detail::with_host_part(right, index, count, [&](auto other) {
        const auto last = detail::advanced(one, count);
        const auto other_last = detail::advanced(other, count);
        if constexpr (device_number<T> && device_number<typename Right::value_type>) {
          std::tie(one, other) = std::mismatch(one, last, other);  // a third of the work
        }
        return std::lexicographical_compare_three_way(one, last, other, other_last, compare);
      });
    });
    if (order != 0) return order;
  }
  return ordering(left.size() <=> right.size());
}

}  // namespace THRUST_LIKE_NAMESPACE::detail

THRUST_LIKE_END_CALLERS_CONVERSIONS
