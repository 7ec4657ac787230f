// Copies and fills within the host, shared among the workers when they are large.
#pragma once

#include <thrust_like/system/host/cache_control.h>
#include <thrust_like/system/host/pages.h>
#include <thrust_like/traits/access.h>
#include <thrust_like/transfer/host_shift.h>
#include <thrust_like/transfer/host_work.h>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <functional>
#include <iterator>
#include <memory>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

// More than this would push itself out of the caches, so it may as well bypass them.
inline constexpr std::size_t min_uncached_host_bytes = 32 * mib;

/// Comes before a worker writes elements `first` to `first + run` of the `count` from `out` on.
template <class Output>
void prepare_to_write(const Output& out, std::size_t count, std::size_t first, std::size_t run) {
  if constexpr (contiguous<Output>) {
    if (run == count) return;
    constexpr std::size_t size = sizeof(element_t<Output>);
    fault_in_ahead(const_cast<std::remove_cv_t<element_t<Output>>*>(detail::raw_address(out)),
                   count * size, first * size, run * size);
  }
}

/// Has the workers fault in fresh memory that one thread is about to write.
inline void fault_in(void* first, std::size_t bytes) {
  const auto touch = [=](std::size_t at, std::size_t run) {
    fault_in_ahead(first, bytes, at, run);
  };
  host_work{{bytes, 1, run_on::any_thread}, touch}.run_now();
}

/// `memmove`.
inline auto host_move(std::byte* to, const std::byte* from, std::size_t bytes) {
  const bool overlaps = bytes_apart(to, from) < bytes;
  const auto move = [=](std::size_t first, std::size_t count) {
    if (overlaps) {
      const std::size_t at = next_run(to, from, bytes, first, count);
      return shift_on_host(to + at, from + at, count);
    }
    if (count == bytes) return static_cast<void>(std::memcpy(to, from, bytes));
    fault_in_ahead(to, bytes, first, count);
    if (bytes >= min_uncached_host_bytes) return uncached_copy(to + first, from + first, count);
    std::memcpy(to + first, from + first, count);
  };
  return host_work{{bytes, 1, overlaps ? run_on::caller : run_on::any_thread}, move};
}

/// `std::fill_n` for a byte-copyable `T`, through the C library, which knows the widest stores.
template <class T>
void fill_run(T* to, std::size_t count, const T& value) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(std::addressof(value));
  if (count * sizeof(T) > cache_line_bytes && std::equal(bytes + 1, bytes + sizeof(T), bytes)) {
    std::memset(static_cast<void*>(to), *bytes, count * sizeof(T));
    return;
  }
  // The rest are copies of the first few, which stay in the nearest cache.
  std::size_t filled = std::min(count, elements_in<T>(512));
  std::fill_n(to, filled, value);
  for (std::size_t step = 0; filled < count; filled += step) {
    step = std::min({filled, count - filled, elements_in<T>(16 * kib)});
    std::memcpy(static_cast<void*>(to + filled), static_cast<const void*>(to), step * sizeof(T));
  }
}

/// `T` is byte-copyable. The work has its own copy of `value`, which may be one of the elements.
template <class T>
auto host_fill(T* to, std::size_t count, const T& value) {
  const auto fill = [=](std::size_t first, std::size_t run) {
    detail::prepare_to_write(to, count, first, run);
    detail::fill_run(to + first, run, value);
  };
  return host_work{{count, sizeof(T), run_on::any_thread}, fill};
}

/// Assigns `count` elements in order, and returns the end of the output.
template <random_access Input, class Output>
Output copy_run(Input first, std::size_t count, Output out) {
  if constexpr (std::same_as<std::iter_value_t<Input>, output_value_t<Output>> &&
                (deque_iterator<Input> || deque_iterator<Output>)) {
    // The standard library knows a deque's blocks.
    return std::copy(first, detail::advanced(first, count), std::move(out));
  } else {
    for (; count > 0; --count, ++first, ++out) detail::assign_one(*out, *first);
    return out;
  }
}

/// Reads a range in order, a part at a time. `End` is a sentinel, or the count of what is left.
template <class Input, class End>
class serial_reader {
  static constexpr bool counted = std::same_as<End, std::size_t>;

 public:
  serial_reader(Input first, End end) : first_(std::move(first)), end_(std::move(end)) {}

  bool done() const {
    if constexpr (counted) {
      return end_ == 0;
    } else {
      return !(first_ != end_);
    }
  }

  const Input& position() const { return first_; }

  /// Assigns up to `most` elements, moves `out` past them, and returns how many there were.
  template <class Output>
  std::size_t read(Output& out, std::size_t most) {
    serial_reader local = std::move(*this);  // in registers, whatever `out` may alias
    std::size_t found = 0;
    for (; found < most && !local.done(); ++found, ++out) {
      detail::assign_one(*out, *local.first_);
      // As `std::copy_n`, which does not read a stream past the last element.
      if constexpr (counted) {
        if (--local.end_ == 0) continue;
      }
      ++local.first_;
    }
    *this = std::move(local);
    return found;
  }

 private:
  Input first_;
  End end_;
};

template <class Input, class Output>
concept contiguous_of_one_type = contiguous<Input> && contiguous<Output> &&
                                 std::same_as<const element_t<Input>, const element_t<Output>>;

/// Whether a copy has to go from the back to give `memmove`'s result.
template <class Input, class Output>
bool shifts_toward_back(const Input& first, std::size_t count, const Output& out) {
  if constexpr (contiguous_of_one_type<Input, Output>) {
    const auto* from = detail::raw_address(first);
    const auto* to = detail::raw_address(out);
    return std::less<>()(from, to) && std::less<>()(to, from + count);
  } else {
    return false;
  }
}

template <device_runtime Runtime, class Input, class Output>
Output copy_on_host(stream_order order, Input first, std::size_t count, Output out) {
  [[maybe_unused]] const bool backward = detail::shifts_toward_back(first, count, out);
  if constexpr (copies_in_parallel<Input, Output>) {
    if (!backward) {
      const auto anywhere = [](const void*, const void*) { return true; };
      const bool in_order = detail::may_interfere(first, count, out, anywhere);
      const auto copy = [=](std::size_t at, std::size_t run) {
        detail::prepare_to_write(out, count, at, run);
        detail::copy_run(detail::advanced(first, at), run, detail::advanced(out, at));
      };
      const transfer_shape shape{count, sizeof(std::iter_value_t<Input>),
                                 in_order ? run_on::caller : run_on::any_thread};
      detail::run_in_order<Runtime>(copies_unattended<Input, Output> ? order : order.blocking(),
                                    host_work{shape, copy});
      return detail::advanced(out, count);
    }
  }
  const trace_range traced("on the host");
  detail::begin_host_work<Runtime>(order);
  if constexpr (contiguous_of_one_type<Input, Output>) {
    if (backward) {
      auto* from = detail::raw_address(first);
      std::copy_backward(from, from + count, detail::raw_address(out) + count);
      return detail::advanced(out, count);
    }
  }
  if constexpr (random_access<Input>) {
    return detail::copy_run(std::move(first), count, std::move(out));
  } else {
    serial_reader(std::move(first), count).read(out, count);
    return out;
  }
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
