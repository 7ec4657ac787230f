// One buffer of a batch, as either side reads it from the user's descriptors and checks it.
#pragma once

#include <thrust_like/block/collective.h>
#include <thrust_like/detail/checked_size.h>
#include <thrust_like/traits/iterator.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <type_traits>

namespace THRUST_LIKE_NAMESPACE::detail {

/// A buffer, or a part of one.
struct batch_part {
  std::byte* to;
  const std::byte* from;
  std::size_t bytes;

  /// What lies between `first` and `last`, on a line where this begins at `start`.
  THRUST_LIKE_INLINE batch_part clipped(std::size_t start, std::size_t first,
                                        std::size_t last) const {
    const std::size_t begin = start < first ? first : start;
    const std::size_t end = start + bytes < last ? start + bytes : last;
    if (begin >= end) return {};
    return {to + (begin - start), from + (begin - start), end - begin};
  }
};

enum class batch_fault { none, negative_count, null_pointer, too_long, overlap };

struct checked_buffer {
  batch_part whole;
  batch_fault fault;
};

[[noreturn]] inline void throw_batch_fault(batch_fault fault, std::size_t index) {
  const auto buffer_that = [&](const char* cause) {
    return formatted("thrust_like::copy_batch: buffer %zu %s", index, cause);
  };
  if (fault == batch_fault::too_long) {
    throw std::length_error(buffer_that("makes the batch more than an address space holds"));
  }
  throw std::invalid_argument(
      buffer_that(fault == batch_fault::negative_count ? "has a negative count"
                  : fault == batch_fault::null_pointer ? "is not empty, and has a null pointer"
                                                       : "overlaps its own destination"));
}

template <class Pointer>
concept void_pointer = std::is_pointer_v<Pointer> && std::is_void_v<std::remove_pointer_t<Pointer>>;

template <class From, class To>
concept batch_pointers = (void_pointer<From> && std::same_as<To, void*>) ||
                         (!void_pointer<From> && !void_pointer<To> && copies_as_bytes<From, To> &&
                          !std::is_const_v<element_t<To>>);

template <class Pointer>
THRUST_LIKE_INLINE auto* buffer_address(const Pointer& pointer) {
  if constexpr (std::is_pointer_v<Pointer>) {
    return pointer;
  } else {
    return detail::raw_address(pointer);
  }
}

template <class From, class To, class Count>
THRUST_LIKE_INLINE checked_buffer check_buffer(const From& source, const To& destination,
                                               Count count) {
  using element = std::remove_pointer_t<decltype(detail::buffer_address(destination))>;
  using unit = std::conditional_t<std::is_void_v<element>, std::byte, element>;
  const auto elements = static_cast<std::size_t>(count);
  const batch_part whole{reinterpret_cast<std::byte*>(detail::buffer_address(destination)),
                         reinterpret_cast<const std::byte*>(detail::buffer_address(source)),
                         elements * sizeof(unit)};
  const auto to = reinterpret_cast<std::uintptr_t>(whole.to);
  const auto from = reinterpret_cast<std::uintptr_t>(whole.from);

  batch_fault fault = batch_fault::none;
  if ((to < from ? from - to : to - from) < whole.bytes) fault = batch_fault::overlap;
  if (elements != 0 && (to == 0 || from == 0)) fault = batch_fault::null_pointer;
  if (elements > (sum_cap - 1) / sizeof(unit)) fault = batch_fault::too_long;
  if constexpr (std::is_signed_v<Count>) {
    if (count < 0) fault = batch_fault::negative_count;
  }
  return {whole, fault};
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
