// What the members of a vector take, and how a vector becomes one of Thrust's.
#pragma once

#include <thrust_like/algorithm/copy.h>
#include <thrust_like/container/elements.h>

#include <concepts>
#include <vector>

namespace THRUST_LIKE_NAMESPACE::detail {

template <class Iterator>
concept source_iterator = requires(Iterator at) {
  *at;
  ++at;
};

template <class How>
concept initialiser = std::same_as<How, default_init_t> || std::same_as<How, no_init_t>;

template <class Policy, class System>
concept vector_policy = names_stream<Policy> && device_tag<System>;

template <class T, class Allocator>
void as_std_vector(const std::vector<T, Allocator>*);

/// The standard library's or Thrust's.
template <class Vector>
concept outside_vector =
    thrust_vector<Vector> || requires(Vector* vector) { detail::as_std_vector(vector); };

/// A copy of `source`, made in the order of its stream.
template <thrust_vector Theirs, class Ours>
Theirs to_thrust_vector(const Ours& source) {
  using element = typename Theirs::value_type;
  return detail::as_call("vector", [&] {
    if constexpr (std::default_initializable<element> &&
                  overwrites<element, typename Ours::value_type>) {
      Theirs result(source.size());
      verbs::copy_n(no_policy{}, source.begin(), source.size(), result.begin());
      return result;
    } else {
      const call_order order(no_policy{}, source.size(), source.begin());
      detail::begin_host_work<default_runtime>(order);
      return Theirs(source.begin(), source.end());
    }
  });
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
