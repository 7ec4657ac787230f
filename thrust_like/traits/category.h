// How our iterators tell Thrust which system they point into.
#pragma once

#include <thrust_like/traits/cccl.h>
#include <thrust_like/traits/system_tags.h>

#include <concepts>
#include <type_traits>

namespace THRUST_LIKE_NAMESPACE::detail {

/// A standard category that also names a system. Thrust takes a plain one to mean the host, and
/// some of its adaptors keep nothing of their base but this.
template <class Traversal, class System>
struct system_category : Traversal {
  using category_system = System;
};

template <class Traversal, class Home>
using category_t = std::conditional_t<
    std::derived_from<Home, host_system_tag>, Traversal,
    system_category<Traversal, std::conditional_t<device_tag<Home>, device_system_tag, Home>>>;

}  // namespace THRUST_LIKE_NAMESPACE::detail

#ifdef THRUST_LIKE_SHARES_THRUSTS_DEVICE
THRUST_NAMESPACE_BEGIN

template <class Traversal, class System>
struct detail::iterator_category_to_system<
    ::thrust_like::detail::system_category<Traversal, System>> {
  using type = ::std::conditional_t<::thrust_like::detail::device_tag<System>, cuda_cub::tag,
                                    any_system_tag>;
};

// Thrust derives this from the above, but only this is public.
template <class Iterator>
  requires requires { typename Iterator::iterator_category::category_system; }
struct iterator_system<Iterator>
    : detail::iterator_category_to_system<typename Iterator::iterator_category> {};

THRUST_NAMESPACE_END
#endif
