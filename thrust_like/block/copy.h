// Copies that the threads of a group make together.
//
// Every thread of the group passes the same arguments. The two ranges must not overlap. No call
// begins with a barrier, so what other threads wrote to the source needs one before it.
#pragma once

#include <thrust_like/block/assign.h>
#include <thrust_like/block/cp_async.h>
#include <thrust_like/block/group.h>
#include <thrust_like/block/pending_copy.h>
#include <thrust_like/block/wide_copy.h>
#include <thrust_like/detail/count_of.h>
#include <thrust_like/traits/iterator.h>

#include <concepts>
#include <cstddef>
#include <type_traits>

namespace THRUST_LIKE_NAMESPACE::detail {

/// What a size promises of itself and of both addresses, as `cuda::aligned_size_t` does.
template <class Size>
inline constexpr unsigned promised_alignment = 1;

template <class Size>
  requires requires { Size::align; }
inline constexpr unsigned promised_alignment<Size> = Size::align;

struct block_trivial_copy {
  template <block::thread_group Group, class To, class From, std::convertible_to<std::size_t> Size>
  THRUST_LIKE_INLINE void operator()(Group&& group, To* destination, const From* source,
                                     Size bytes) const {
    constexpr unsigned unit = promised_alignment<Size>;
    constexpr unsigned by_type = smaller_of(alignment_of<To>, alignment_of<From>);
    detail::wide_copy<larger_of(unit, by_type), unit>(detail::place_in(group), destination, source,
                                                      detail::count_of(bytes));
  }
};

struct block_copy_n {
  template <block::thread_group Group, class Input, std::convertible_to<std::size_t> Size,
            class Output, ending Ending = barrier_t>
  THRUST_LIKE_INLINE Output operator()(Group&& group, Input first, Size n, Output out,
                                       Ending tag = {}) const {
    const auto place = detail::place_in(group);
    const std::size_t count = detail::count_of(n);
    const auto from = detail::unwrap_contiguous(first);
    const auto to = detail::unwrap_contiguous(out);
    if constexpr (copies_as_bytes<Input, Output>) {
      using element = element_t<Output>;
      detail::wide_copy<larger_of(alignment_of<element>, promised_alignment<Size>)>(
          place, to, from, count * sizeof(element));
    } else {
      detail::copy_elements(place, from, count, to);
    }
    detail::end_with(group, tag);
    return out + static_cast<std::ptrdiff_t>(count);
  }
};

struct block_copy {
  template <block::thread_group Group, class Input, class Output, ending Ending = barrier_t>
  THRUST_LIKE_INLINE Output operator()(Group&& group, Input first, Input last, Output out,
                                       Ending tag = {}) const {
    return block_copy_n{}(group, first, static_cast<std::size_t>(last - first), out, tag);
  }
};

struct block_copy_async {
  template <block::thread_group Group, class Input, class Output>
  THRUST_LIKE_INLINE block::pending_copy<kept_group_t<Group>> operator()(Group&& group, Input first,
                                                                         Input last,
                                                                         Output out) const {
    bool started = false;
    if constexpr (copies_as_bytes<Input, Output>) {
      using element = element_t<Output>;
      started = detail::try_start_async<alignment_of<element>>(
          detail::place_in(group), detail::raw_address(out), detail::raw_address(first),
          static_cast<std::size_t>(last - first) * sizeof(element));
    }
    if (!started) block_copy{}(group, first, last, out, no_barrier_t{});
    return {static_cast<Group&&>(group), detail::commit_async()};
  }
};

}  // namespace THRUST_LIKE_NAMESPACE::detail

namespace THRUST_LIKE_NAMESPACE::block {

/// `copy(group, first, last, out)` does `out[i] = first[i]` for each element, ends with the group's
/// barrier unless a last argument says `no_barrier`, and returns the end of the output.
THRUST_LIKE_BLOCK_VERB detail::block_copy copy{};

/// `copy_n(group, first, n, out)` is `copy` with a count. A negative count copies nothing.
THRUST_LIKE_BLOCK_VERB detail::block_copy_n copy_n{};

/// `trivial_copy(group, destination, source, bytes)` copies bytes, with no barrier. The pointers'
/// types, or a `cuda::aligned_size_t` for `bytes`, remove the checks of alignment that they settle.
THRUST_LIKE_BLOCK_VERB detail::block_trivial_copy trivial_copy{};

/// `copy_async(group, first, last, out)` starts a `copy` and returns a `pending_copy`. Until its
/// `wait()`, leave the source unchanged and the output alone. On sm_80 and up, a kernel that calls
/// it has 1 KiB more static shared memory.
THRUST_LIKE_BLOCK_VERB detail::block_copy_async copy_async{};

}  // namespace THRUST_LIKE_NAMESPACE::block
