// Copies that the threads of a group make together.
#pragma once

#include <thrust_like/block/group.h>
#include <thrust_like/traits/iterator.h>

#include <cstddef>

namespace THRUST_LIKE_NAMESPACE::detail {

struct block_copy_n {
  THRUST_LIKE_CALLS_EITHER_SIDE
  template <block::thread_group Group, class Input, class Size, class Output,
            ending Ending = barrier_t>
  THRUST_LIKE_INLINE Output operator()(Group&& group, Input first, Size n, Output out,
                                       Ending tag = {}) const {
    const auto place = detail::place_in(group);
    const auto count = static_cast<std::ptrdiff_t>(n);
    for (std::ptrdiff_t i = place.rank; i < count; i += place.size) out[i] = first[i];
    detail::end_with(group, tag);
    return out + count;
  }
};

struct block_copy {
  THRUST_LIKE_CALLS_EITHER_SIDE
  template <block::thread_group Group, class Input, class Output, ending Ending = barrier_t>
  THRUST_LIKE_INLINE Output operator()(Group&& group, Input first, Input last, Output out,
                                       Ending tag = {}) const {
    return block_copy_n{}(group, first, last - first, out, tag);
  }
};

struct block_trivial_copy {
  template <block::thread_group Group>
  THRUST_LIKE_INLINE void operator()(Group&& group, void* destination, const void* source,
                                     std::size_t bytes) const {
    block_copy_n{}(group, static_cast<const unsigned char*>(source), bytes,
                   static_cast<unsigned char*>(destination), no_barrier_t{});
  }
};

}  // namespace THRUST_LIKE_NAMESPACE::detail

namespace THRUST_LIKE_NAMESPACE::block {

THRUST_LIKE_BLOCK_VERB detail::block_copy copy{};
THRUST_LIKE_BLOCK_VERB detail::block_copy_n copy_n{};
THRUST_LIKE_BLOCK_VERB detail::block_trivial_copy trivial_copy{};

}  // namespace THRUST_LIKE_NAMESPACE::block
