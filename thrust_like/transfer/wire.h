// The form in which elements wait between two steps of a copy: in staging or a temporary array.
#pragma once

#include <thrust_like/iterator/sink.h>
#include <thrust_like/memory/tagged_ptr.h>
#include <thrust_like/system/device_runtime.h>

#include <concepts>
#include <cstring>
#include <iterator>
#include <type_traits>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

/// Stores an element's bytes without making an object. The other side reads them as the source of
/// its own assignment or constructor, so no copy lives, or has to be destroyed, in between.
struct take_snapshot {
  THRUST_LIKE_CALLS_EITHER_SIDE
  template <class Wire, class Source>
  THRUST_LIKE_INLINE void operator()(Wire* room, Source&& source) const {
    const Wire& value = std::forward<Source>(source);
    std::memcpy(static_cast<void*>(room), &reinterpret_cast<const char&>(value), sizeof(Wire));
  }
};

/// An output that writes the elements of an `Input` to raw memory.
template <class Input, class Wire>
auto wire_writer(Wire* room) {
  if constexpr (overwrites<Wire, std::iter_reference_t<Input>> ||
                overwrites<Wire, std::iter_value_t<Input>>) {
    return room;
  } else {
    constexpr bool runs_no_code =
        std::same_as<std::remove_cvref_t<std::iter_reference_t<Input>>, Wire>;
    return detail::make_sink<runs_no_code>(room, take_snapshot{});
  }
}

/// The elements of an `Input` are temporaries, and a snapshot would outlive what they own. They
/// have to be kept in real objects while they are copied.
template <class Input>
concept gives_owning_temporaries = !std::is_trivially_destructible_v<std::iter_value_t<Input>> &&
                                   !is_tagged_reference<std::iter_reference_t<Input>> &&
                                   !std::is_reference_v<std::iter_reference_t<Input>>;

template <class T>
concept device_number = std::is_integral_v<T> || std::same_as<T, float> || std::same_as<T, double>;

/// The device can make this conversion in the host's place. Those from floating point to integers
/// are left out, since the two differ on values out of range.
template <class From, class To>
concept converts_alike = device_number<From> && device_number<To> &&
                         (std::is_integral_v<From> || std::is_floating_point_v<To>);

template <class From, class To>
concept widens = converts_alike<From, To> && sizeof(From) < sizeof(To);

template <class From, class To>
concept narrows = converts_alike<From, To> && sizeof(To) < sizeof(From);

// Conversions run on the host, unless fewer bytes cross the link if the device makes them, or the
// output's own assignment has to run on its live elements.

template <class Input, class Output, class From = std::iter_value_t<Input>,
          class To = output_value_t<Output>>
using upload_wire_t = std::conditional_t<overwrites<To, std::iter_reference_t<Input>> &&
                                             !(compiles_kernels && widens<From, To>),
                                         To, From>;

template <class Input, class Output, class From = std::iter_value_t<Input>,
          class To = output_value_t<Output>>
using download_wire_t =
    std::conditional_t<compiles_kernels && narrows<From, To> &&
                           std::is_lvalue_reference_v<std::iter_reference_t<Output>>,
                       To, From>;

}  // namespace THRUST_LIKE_NAMESPACE::detail
