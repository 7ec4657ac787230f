// The `equal` verb: a copy into a sink that compares.
#pragma once

#include <thrust_like/algorithm/copy.h>

#include <algorithm>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>
#include <utility>

THRUST_LIKE_BEGIN_CALLERS_CONVERSIONS

namespace THRUST_LIKE_NAMESPACE {

namespace detail {

/// Stands for `==` when there is no predicate.
struct by_operator {};

/// Sets a flag for the section of the second range in which a pair differs. With more than one
/// section, that range is contiguous.
template <class Left, class Predicate, std::size_t Sections>
struct compare_on_device {
  static_assert(!std::is_pointer_v<Predicate>, "the device cannot call a function's host address");

  mutable Predicate predicate;
  bool* differs;
  const void* origin;
  unsigned log2_section;  // of its elements

  template <class Position, class Value>
  THRUST_LIKE_DEVICE void operator()(const Position& position, Value&& value) const {
    using right_value = std::iter_value_t<Position>;
    const Left& left = detail::unproxied(std::forward<Value>(value));
    auto&& element = *position;
    const right_value& right = detail::unproxied(element);
    if constexpr (std::same_as<Predicate, by_operator>) {
      if (left == right) return;
    } else {
      if (predicate(left, right)) return;
    }
    if constexpr (Sections == 1) {
      *differs = true;
    } else {
      differs[(&right - static_cast<const right_value*>(origin)) >> log2_section] = true;
    }
  }
};

/// Copies the first range into `out` until `differs()`, which is asked after rounds that grow.
template <policy Policy, class Input, class Output, class Differs>
bool none_differ(const Policy& policy, Input first, Input last, Output out, Differs differs) {
  if constexpr (random_access<Input>) {
    std::size_t left = detail::length_of("equal", first, last);
    for (std::size_t round = 4 * mib; left > 0; round *= 16) {
      const std::size_t count = std::min(round, left);
      out = verbs::copy_n(policy, first, count, std::move(out));
      if (differs()) return false;
      first = detail::advanced(first, count);
      left -= count;
    }
    return true;
  } else {
    verbs::copy(policy, std::move(first), std::move(last), std::move(out));
    return !differs();
  }
}

/// Compares ranges that are not empty on the device, where the second is, and waits. Returns the
/// first section of `1 << log2_section` elements that differs, or `Sections` if none does.
template <std::size_t Sections, policy Policy, class First, class Second, class Predicate>
std::size_t first_differing_section(const Policy& within, const First& first, const First& last,
                                    const Second& second, const Predicate& predicate,
                                    unsigned log2_section = 0) {
  using runtime = runtime_for<First, Second>;
  pointer_facts resident;
  if constexpr (touches_memory<Second>) {
    resident = detail::require_reach<side::device, runtime>(second);
  }
  if constexpr (used_on_device<First, Second, Policy>) {
    if (resident.context == no_context) {
      resident = detail::require_reach<side::device, runtime>(first);
    }
  }
  const stream_call<runtime> call(detail::order_beside<runtime>(within.order, resident));
  temporary_array<bool, runtime> flags(call, Sections);
  call.queue_set(flags.data(), std::uint8_t{0}, Sections);
  compare_on_device<std::iter_value_t<First>, Predicate, Sections> compare{predicate, flags.data(),
                                                                           nullptr, log2_section};
  if constexpr (Sections > 1) compare.origin = detail::raw_address(second);
  std::size_t found = Sections;
  detail::none_differ(within, first, last, detail::make_sink(second, compare), [&] {
    bool differs[Sections] = {};
    call.copy(differs, flags.data(), sizeof differs);
    found = static_cast<std::size_t>(std::find(differs, differs + Sections, true) - differs);
    return found < Sections;
  });
  flags.mark_idle();
  return found;
}

}  // namespace detail

namespace detail::verbs {

template <policy Policy, class First, class Second, class Predicate = by_operator>
bool equal(const Policy& policy, First first, First last, Second second, Predicate predicate = {}) {
  using runtime = runtime_for<First, Second>;
  [[maybe_unused]] const auto matches = [&](auto&& left, auto&& right) -> bool {
    if constexpr (std::same_as<Predicate, by_operator>) {
      return left == right;
    } else {
      return predicate(left, right);
    }
  };
  const bool empty = !(first != last);
  const call_order order(policy, empty ? 0 : 1, second, first);
  [[maybe_unused]] const call_policy_t<Policy> within(order.blocking());
  if (empty) return true;

  if constexpr (used_on_device<Second, First, Policy>) {
    return detail::first_differing_section<1>(within, first, last, second, predicate) == 1;
  } else if constexpr (used_on_device<First, Second, Policy>) {
    using left_value = std::iter_value_t<First>;
    constexpr bool parallel =
        std::same_as<Predicate, by_operator>
            ? assigns_in_parallel<left_value, std::iter_value_t<Second>>::value &&
                  built_in_scalar<left_value>
            : enable_parallel<Predicate>;
    std::atomic<bool> differs = false;
    const auto compare = [&](const Second& position, const left_value& left) {
      if (!matches(left, *position)) differs.store(true, std::memory_order_relaxed);
    };
    return detail::none_differ(within, first, last, detail::make_sink<parallel>(second, compare),
                               [&] { return differs.load(); });
  } else {
    detail::require_reach<side::host, runtime>(first);
    detail::require_reach<side::host, runtime>(second);
    detail::begin_host_work<runtime>(order);
    if constexpr (std::same_as<Predicate, by_operator> && contiguous<First> && contiguous<Second>) {
      // In this form the standard library knows when `memcmp` will do.
      const auto* left = detail::raw_address(first);
      return std::equal(left, left + detail::length_of("equal", first, last),
                        detail::raw_address(second));
    } else {
      return std::equal(first, last, second, matches);
    }
  }
}

}  // namespace detail::verbs

/// `equal([policy,] first, last, second, [predicate])` gives what `std::equal` gives, between any
/// two systems. Elements are compared where the second range is. It always blocks.
THRUST_LIKE_DEFINE_VERB(equal);

}  // namespace THRUST_LIKE_NAMESPACE

THRUST_LIKE_END_CALLERS_CONVERSIONS
