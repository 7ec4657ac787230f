// The verbs that construct their output: copies and fills into a sink that does so.
#pragma once

#include <thrust_like/algorithm/copy.h>
#include <thrust_like/algorithm/fill.h>

#include <cstddef>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>

namespace THRUST_LIKE_NAMESPACE {

namespace detail {

/// Assigning to raw memory makes the same element as constructing would.
template <class T, class Source>
concept constructs_by_assignment = overwrites<T, Source> && std::is_constructible_v<T, Source>;

/// Calls `write(output)` with an output that constructs each element from the `Source` it is
/// assigned, and returns the end. If that throws, no element is left.
template <class Source, policy Policy, class Output, class Write>
Output construct_with(const Policy& policy, Output out, Write write) {
  using element = std::iter_value_t<Output>;
  if constexpr (constructs_by_assignment<element, Source>) {
    return write(out);
  } else if constexpr (side_of<Output, Policy> == side::device) {
    detail::require_device_element<element>();
    std::size_t made = 0;
    try {
      return write(detail::make_sink(out, construct_on_device{&made})).base();
    } catch (...) {
      if (made == 0) throw;
      using runtime = runtime_for<Output>;
      const call_order order(policy, made, out);
      const stream_call<runtime> call(detail::order_beside<runtime>(
          order.blocking(), detail::require_reach<side::device, runtime>(out)));
      detail::launch_destroy(call, out, made);
      call.wait();
      throw;
    }
  } else {
    std::size_t made = 0;
    const auto construct = [&made]<class Value>(const Output& at, Value&& value) {
      std::construct_at(std::addressof(*at), std::forward<Value>(value));
      ++made;
    };
    try {
      return write(detail::make_sink(out, construct)).base();
    } catch (...) {
      std::destroy_n(out, made);
      throw;
    }
  }
}

}  // namespace detail

namespace detail::verbs {

template <policy Policy, class Input, class Sentinel, class Output>
Output uninitialized_copy(const Policy& policy, Input first, Sentinel last, Output out) {
  return detail::construct_with<argument_t<Input>>(policy, out, [&](auto output) {
    return verbs::copy(policy, std::move(first), std::move(last), output);
  });
}

template <policy Policy, class Input, class Size, class Output>
Output uninitialized_copy_n(const Policy& policy, Input first, Size count, Output out) {
  return detail::construct_with<argument_t<Input>>(policy, out, [&](auto output) {
    return verbs::copy_n(policy, std::move(first), count, output);
  });
}

template <policy Policy, class Output, class Size, class Value>
Output uninitialized_fill_n(const Policy& policy, Output out, Size count, const Value& value) {
  return detail::construct_with<const Value&>(
      policy, out, [&](auto output) { return verbs::fill_n(policy, output, count, value); });
}

template <policy Policy, class Output, class Value>
void uninitialized_fill(const Policy& policy, Output first, Output last, const Value& value) {
  verbs::uninitialized_fill_n(policy, first, detail::length_of("uninitialized_fill", first, last),
                              value);
}

}  // namespace detail::verbs

/// As `copy`, `copy_n`, `fill` and `fill_n`, but they construct the elements in raw memory. If a
/// constructor throws, those already made are destroyed.
THRUST_LIKE_DEFINE_VERB(uninitialized_copy);
THRUST_LIKE_DEFINE_VERB(uninitialized_copy_n);
THRUST_LIKE_DEFINE_VERB(uninitialized_fill);
THRUST_LIKE_DEFINE_VERB(uninitialized_fill_n);

}  // namespace THRUST_LIKE_NAMESPACE
