// The element-wise copy and fill: plain assignment, for whatever cannot be moved as bytes.
#pragma once

#include <thrust_like/block/batch.h>
#include <thrust_like/block/word.h>
#include <thrust_like/traits/iterator.h>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

/// The most elements, and the most bytes of them, that a thread loads before it stores any.
/// More hide latency when few threads are resident, and cost the caller's kernel registers.
inline constexpr unsigned elements_in_flight = 8;
inline constexpr unsigned element_bytes_in_flight = 32;

/// The elements that a thread prefetches when it may not load them early. Each one costs a copy of
/// the assignment's code.
inline constexpr unsigned prefetched_elements = 4;

/// A raw pointer in place of a contiguous iterator, and any other iterator as it is.
template <class Iterator>
THRUST_LIKE_INLINE auto unwrap_contiguous(const Iterator& position) {
  if constexpr (contiguous<Iterator>) {
    return detail::raw_address(position);
  } else {
    return position;
  }
}

/// A proxy that only stands for the element behind a wrapped pointer, such as `device_reference`.
template <class Reference>
concept pointer_proxy = std::is_class_v<Reference> && requires(Reference proxy) {
  { proxy.operator&() } -> wrapped_pointer;
};

/// `position[i]`, or the element itself where that gives such a proxy.
template <class Iterator>
THRUST_LIKE_INLINE decltype(auto) element_at(Iterator& position, std::size_t i) {
  const auto at = static_cast<std::ptrdiff_t>(i);
  if constexpr (pointer_proxy<decltype(position[at])>) {
    return *(&position[at]).get();
  } else {
    return position[at];
  }
}

template <class Iterator>
using element_at_t = decltype(detail::element_at(std::declval<Iterator&>(), 0));

/// Nobody can tell if a `Source` waits in registers before it is assigned to a `Target`: to copy
/// it runs no user's code, and either it is a temporary or the assignment runs none either.
template <class Source, class Target, class Value = std::remove_cvref_t<Source>>
concept waits_in_registers =
    std::is_trivially_copyable_v<Value> && std::is_trivially_constructible_v<Value, Source> &&
    !std::is_volatile_v<std::remove_reference_t<Source>> &&
    sizeof(Value) <= element_bytes_in_flight &&
    (!std::is_reference_v<Source> || std::is_trivially_assignable_v<Target, Source>);

THRUST_LIKE_BEGIN_CALLERS_CONVERSIONS

/// Moves elements by `out[i] = first[i]`. When the value cannot be loaded ahead of the assignment,
/// `load` prefetches what it can and `store` does the rest.
template <class Input, class Output>
struct element_mover {
  using source = element_at_t<Input>;
  using value = std::remove_cvref_t<source>;
  struct nothing {};

  static constexpr bool loads_ahead = waits_in_registers<source, element_at_t<Output>>;
  static constexpr bool prefetches =
      std::is_pointer_v<Input> && !std::is_volatile_v<std::remove_pointer_t<Input>>;
  static constexpr unsigned fitting = element_bytes_in_flight / sizeof(value);
  static constexpr unsigned in_flight = loads_ahead ? smaller_of(fitting, elements_in_flight)
                                                    : (prefetches ? prefetched_elements : 1);
  using held = std::conditional_t<loads_ahead, value, nothing>;

  Input first;
  Output out;

  THRUST_LIKE_INLINE held load(std::size_t i) {
    if constexpr (loads_ahead) {
      return static_cast<value>(detail::element_at(first, i));
    } else {
      if constexpr (prefetches) detail::prefetch_line(first + i);
      return {};
    }
  }

  THRUST_LIKE_INLINE void store(std::size_t i, [[maybe_unused]] held& loaded) {
    if constexpr (loads_ahead) {
      detail::element_at(out, i) = static_cast<source&&>(loaded);
    } else if constexpr (assigns_as_bytes<element_at_t<Output>, source>) {
      detail::assign_bytes(detail::element_at(out, i), detail::element_at(first, i));
    } else {
      detail::element_at(out, i) = detail::element_at(first, i);
    }
  }
};

template <class Index, class Input, class Output>
THRUST_LIKE_INLINE void copy_elements(thread_place<Index> place, const Input& first,
                                      std::size_t count, const Output& out) {
  using mover = element_mover<Input, Output>;
  detail::move_in_batches<mover::in_flight>(place, count, mover{first, out});
}

template <class Index, class Output, class Value>
THRUST_LIKE_INLINE void fill_elements(thread_place<Index> place, Output out, std::size_t count,
                                      const Value& value) {
  THRUST_LIKE_ROLLED
  for (std::size_t i = place.rank; i < count; i += place.size) {
    if constexpr (assigns_as_bytes<element_at_t<Output>, const Value&>) {
      detail::assign_bytes(detail::element_at(out, i), value);
    } else {
      detail::element_at(out, i) = value;
    }
  }
}

/// What assigning `value` leaves in a scalar `T`.
template <class T, class Value>
THRUST_LIKE_INLINE T assigned(const Value& value) {
  return value;
}

THRUST_LIKE_END_CALLERS_CONVERSIONS

}  // namespace THRUST_LIKE_NAMESPACE::detail
