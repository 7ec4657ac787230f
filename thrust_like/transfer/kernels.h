// The device-wide kernels, each a `block::` verb on one tile per block.
#pragma once

#include <thrust_like/block/copy.h>
#include <thrust_like/block/fill.h>
#include <thrust_like/detail/checked_size.h>
#include <thrust_like/iterator/counting_iterator.h>
#include <thrust_like/iterator/sink.h>
#include <thrust_like/memory/tagged_ptr.h>
#include <thrust_like/system/stream_call.h>
#include <thrust_like/transfer/device_proof.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <numeric>
#include <type_traits>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

/// Cuts `count` elements into one tile for each block.
class tiling {
 public:
  /// Tiles of at most `largest` elements: smaller while there are too few to fill a GPU, but a
  /// multiple of `smallest`. All but the first start a whole number of tiles after `boundary`.
  tiling(std::size_t count, std::size_t smallest, std::size_t largest, std::size_t boundary = 0)
      : count_(count),
        tile_(std::min(round_up(count / enough_tiles + 1, smallest), largest)),
        shortfall_(round_up(boundary, tile_) - boundary) {}

  std::size_t tiles() const { return divide_up(count_ + shortfall_, tile_); }

  THRUST_LIKE_INLINE std::size_t first(std::size_t index) const {
    return index == 0 ? 0 : index * tile_ - shortfall_;
  }

  THRUST_LIKE_INLINE unsigned length(std::size_t index) const {
    const std::size_t next = first(index + 1);
    return static_cast<unsigned>((next < count_ ? next : count_) - first(index));
  }

 private:
  static constexpr std::size_t enough_tiles = 1024;

  std::size_t count_;
  std::size_t tile_;
  std::size_t shortfall_;  // of the first tile
};

template <class Input, class Output>
struct copy_kernel {
  using source = std::iter_reference_t<Input>;
  using target = std::iter_reference_t<Output>;

  Input first;
  Output out;
  tiling shape;

  template <class Group>
  THRUST_LIKE_DEVICE void operator()(Group group, std::size_t index) const {
    static_cast<void>(&prove_runs_on_device);
    block::copy_n(group, detail::advanced(first, shape.first(index)), shape.length(index),
                  detail::advanced(out, shape.first(index)), block::no_barrier);
  }

  THRUST_LIKE_DEVICE static void prove_runs_on_device(Input* from, Output* to) {
    detail::prove_runs_on_device(from);
    detail::prove_runs_on_device(to);
    detail::prove_assigns_on_device<target, source>();
  }
};

template <class Input, class Output>
constexpr void require_device_copy() {
  static_assert(random_access<Input> && random_access<Output>,
                "an iterator needs random access to be used on the device");
  static_assert(
      std::is_reference_v<std::iter_reference_t<Output>> || writes_through_proxy<Output> ||
          std::is_assignable_v<const std::iter_reference_t<Output>, std::iter_reference_t<Input>>,
      "this output gives temporaries, so what is written to it would be lost");
  detail::require_device_element<std::iter_value_t<Input>>();
}

/// Queues `out[i] = first[i]` in any order.
template <device_runtime Runtime, class Input, class Output>
void launch_copy(const stream_call<Runtime>& call, const Input& first, std::size_t count,
                 const Output& out) {
  detail::require_device_copy<Input, Output>();
  // What a block keeps in flight at once.
  constexpr std::size_t largest =
      copies_as_bytes<Input, Output>
          ? elements_in<std::iter_value_t<Input>>(std::size_t{threads_per_block} *
                                                  shifted_in_flight * vector_bytes)
          : std::size_t{threads_per_block} * elements_in_flight;
  const tiling shape(count, divide_up(largest, 8), largest);
  call.launch(shape.tiles(), copy_kernel<Input, Output>{first, out, shape});
  if constexpr (requires { out.operation().count_queued(count); })
    out.operation().count_queued(count);
}

/// `Value` is a `T`, or a pointer to one that is too large to keep in registers.
template <class T, class Value>
struct fill_kernel {
  T* first;
  Value value;
  tiling shape;

  template <class Group>
  THRUST_LIKE_DEVICE void operator()(Group group, std::size_t index) const {
    T* tile = first + shape.first(index);
    if constexpr (std::is_pointer_v<Value>) {
      block::fill(group, tile, tile + shape.length(index), *value, block::no_barrier);
    } else {
      block::fill(group, tile, tile + shape.length(index), value, block::no_barrier);
    }
  }
};

template <device_runtime Runtime, class T, class Value>
void launch_fill(const stream_call<Runtime>& call, T* first, std::size_t count,
                 const Value& value) {
  // Tiles meet on cache lines if any element starts on one, since a line that two blocks each write
  // a part of costs a read from memory.
  constexpr std::size_t period =
      sizeof(T) > line_bytes ? 1 : line_bytes / std::gcd(sizeof(T), line_bytes);
  std::size_t boundary = period - 1;
  while (boundary > 0 && (low_bits(first) + boundary * sizeof(T)) % line_bytes != 0) --boundary;
  // Large tiles spread the cost of working out a thread's part of the pattern.
  const tiling shape(count, round_up(elements_in<T>(4 * kib), period),
                     round_up(elements_in<T>(32 * kib), period), boundary);
  call.launch(shape.tiles(), fill_kernel<T, Value>{first, value, shape});
}

// Operations for a `sink` on the device.

struct construct_on_device {
  std::size_t* queued = nullptr;  // on the host: if set, counts the elements that kernels will make

  void count_queued(std::size_t count) const {
    if (queued) *queued += count;
  }

  template <class Position, class... Arguments>
  THRUST_LIKE_DEVICE void operator()(const Position& position, Arguments&&... arguments) const {
    using element = std::iter_value_t<Position>;
    element& room = detail::unproxied(*position);
    ::new (static_cast<void*>(&reinterpret_cast<char&>(room)))
        element(detail::unproxied(std::forward<Arguments>(arguments))...);
  }
};

struct move_construct_on_device {
  template <class Position, class T>
  THRUST_LIKE_DEVICE void operator()(const Position& position, T& source) const {
    construct_on_device{}(position, std::move(source));
  }
};

struct value_construct_on_device {
  template <class Position>
  THRUST_LIKE_DEVICE void operator()(const Position& position, std::size_t /*index*/) const {
    construct_on_device{}(position);
  }
};

struct destroy_on_device {
  template <class Position>
  THRUST_LIKE_DEVICE void operator()(const Position& position, std::size_t /*index*/) const {
    using element = std::iter_value_t<Position>;
    detail::unproxied(*position).~element();
  }
};

/// Queues the destructors of `count` elements.
template <device_runtime Runtime, class Position>
void launch_destroy(const stream_call<Runtime>& call, const Position& first, std::size_t count) {
  if constexpr (!std::is_trivially_destructible_v<std::iter_value_t<Position>>) {
    if (count == 0) return;
    detail::launch_copy(call, counting_iterator<std::size_t>(0), count,
                        detail::make_sink(first, destroy_on_device{}));
  }
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
