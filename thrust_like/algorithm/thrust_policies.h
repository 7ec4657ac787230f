// Thrust's policies in our verbs, and ours in Thrust's algorithms.
#pragma once

#include <thrust_like/system/policy.h>
#include <thrust_like/traits/cccl.h>
#include <thrust_like/transfer/call_order.h>

#include <concepts>
#include <type_traits>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

/// Our policy with the system, the stream and the waiting of one of Thrust's.
template <thrust_policy Policy>
auto from_thrust([[maybe_unused]] const Policy& policy) {
#ifdef THRUST_LIKE_SEES_THRUST
  using derived = std::remove_pointer_t<decltype(detail::as_policy(&policy))>;
  if constexpr (device_tag<typename tag_for_thrusts<derived>::type>) {
    // Thrust's customisation points, which a policy of the user's may overload too.
    auto& own = const_cast<derived&>(static_cast<const derived&>(policy));
    deferred_t<their::cuda_cub::tag, Policy> plain;
    const stream_handle named = get_stream(own);
    return device_policy(must_perform_optional_stream_synchronization(own))
        .on(named == get_stream(plain) ? stream_handle{} : named);
  } else {
    return host_policy{};
  }
#endif
}

#ifdef THRUST_LIKE_SHARES_THRUSTS_DEVICE

/// A policy of the user's is left out: the lookup of its overloads would find those below.
template <class Policy>
concept lends_to_thrust = built_in_policy<Policy> && !std::same_as<Policy, no_policy>;

template <class Argument>
concept host_container_iterator =
    std::same_as<typename stated_tag<Argument>::type, host_system_tag> && contiguous<Argument>;

/// Calls `algorithm` with Thrust's counterpart of `policy`, ordered as one of our verbs would be.
template <class Policy, class Algorithm, class... Arguments>
decltype(auto) call_thrust(const char* name, const Policy& policy, Algorithm algorithm,
                           const Arguments&... arguments) {
  const auto settle = [&] { return call_order(policy, 1, arguments...); };
  const call_order order = detail::as_call(name, settle);

  if constexpr (std::same_as<Policy, host_policy>) {
    static_assert(!(device_only_tag<home_t<Arguments>> || ...),
                  "under a host policy Thrust would read these device iterators on the host");
    detail::begin_host_work<default_runtime>(order);
    return algorithm(typename their::iterator_system<deferred_t<int*, Policy>>::type());
  } else {
    static_assert(!(host_container_iterator<Arguments> || ...),
                  "under a device policy Thrust would read these host iterators on the device");
    // An end looks like an iterator into the next block, so a stream that was taken from a vector
    // may not be the one that the user goes on with. Waiting is right for all of them.
    const bool adopted = stream_order(order).stream != policy.order().stream;
    const stream_call<default_runtime> call(adopted ? order.blocking() : order);
    if (call.waits()) {
      return algorithm(deferred_t<their::cuda_cub::execute_on_stream, Policy>(call.stream()));
    }
    return algorithm(deferred_t<their::cuda_cub::execute_on_stream_nosync, Policy>(call.stream()));
  }
}

#endif

}  // namespace THRUST_LIKE_NAMESPACE::detail

#ifdef THRUST_LIKE_SHARES_THRUSTS_DEVICE

// Thrust's own overloads take only classes derived from its policies, whose headers are slow to
// compile, and would give `after` and the vectors' streams no place to act. So each algorithm gets
// one more. Its inner call is looked up when it is instantiated, and the policy there is const so
// that only the public algorithm matches, not a system's implementation.
#define THRUST_LIKE_LEND(algorithm)                                                   \
  template <::thrust_like::detail::lends_to_thrust Policy, class... Arguments>        \
  decltype(auto) algorithm(const Policy& policy, Arguments&&... arguments) {          \
    const auto run = [&](const auto& theirs) {                                        \
      return algorithm(theirs, ::std::forward<Arguments>(arguments)...);              \
    };                                                                                \
    return ::thrust_like::detail::call_thrust(#algorithm, policy, run, arguments...); \
  }

THRUST_NAMESPACE_BEGIN
// clang-format off
THRUST_LIKE_LEND(adjacent_difference) THRUST_LIKE_LEND(all_of) THRUST_LIKE_LEND(any_of)
THRUST_LIKE_LEND(binary_search) THRUST_LIKE_LEND(copy) THRUST_LIKE_LEND(copy_if)
THRUST_LIKE_LEND(copy_n) THRUST_LIKE_LEND(count) THRUST_LIKE_LEND(count_if) THRUST_LIKE_LEND(equal)
THRUST_LIKE_LEND(equal_range) THRUST_LIKE_LEND(exclusive_scan)
THRUST_LIKE_LEND(exclusive_scan_by_key) THRUST_LIKE_LEND(fill) THRUST_LIKE_LEND(fill_n)
THRUST_LIKE_LEND(find) THRUST_LIKE_LEND(find_if) THRUST_LIKE_LEND(find_if_not)
THRUST_LIKE_LEND(for_each) THRUST_LIKE_LEND(for_each_n) THRUST_LIKE_LEND(gather)
THRUST_LIKE_LEND(gather_if) THRUST_LIKE_LEND(generate) THRUST_LIKE_LEND(generate_n)
THRUST_LIKE_LEND(inclusive_scan)
THRUST_LIKE_LEND(inclusive_scan_by_key) THRUST_LIKE_LEND(inner_product)
THRUST_LIKE_LEND(is_partitioned) THRUST_LIKE_LEND(is_sorted) THRUST_LIKE_LEND(is_sorted_until)
THRUST_LIKE_LEND(lower_bound) THRUST_LIKE_LEND(max_element) THRUST_LIKE_LEND(merge)
THRUST_LIKE_LEND(merge_by_key) THRUST_LIKE_LEND(min_element) THRUST_LIKE_LEND(minmax_element)
THRUST_LIKE_LEND(mismatch) THRUST_LIKE_LEND(none_of) THRUST_LIKE_LEND(partition)
THRUST_LIKE_LEND(partition_copy) THRUST_LIKE_LEND(partition_point) THRUST_LIKE_LEND(reduce)
THRUST_LIKE_LEND(reduce_by_key) THRUST_LIKE_LEND(reduce_into) THRUST_LIKE_LEND(remove)
THRUST_LIKE_LEND(remove_copy) THRUST_LIKE_LEND(remove_copy_if) THRUST_LIKE_LEND(remove_if)
THRUST_LIKE_LEND(replace) THRUST_LIKE_LEND(replace_copy) THRUST_LIKE_LEND(replace_copy_if)
THRUST_LIKE_LEND(replace_if) THRUST_LIKE_LEND(reverse) THRUST_LIKE_LEND(reverse_copy)
THRUST_LIKE_LEND(scatter) THRUST_LIKE_LEND(scatter_if) THRUST_LIKE_LEND(sequence)
THRUST_LIKE_LEND(set_difference) THRUST_LIKE_LEND(set_difference_by_key)
THRUST_LIKE_LEND(set_intersection) THRUST_LIKE_LEND(set_intersection_by_key)
THRUST_LIKE_LEND(set_symmetric_difference) THRUST_LIKE_LEND(set_symmetric_difference_by_key)
THRUST_LIKE_LEND(set_union) THRUST_LIKE_LEND(set_union_by_key) THRUST_LIKE_LEND(shuffle)
THRUST_LIKE_LEND(shuffle_copy) THRUST_LIKE_LEND(sort) THRUST_LIKE_LEND(sort_by_key)
THRUST_LIKE_LEND(stable_partition) THRUST_LIKE_LEND(stable_partition_copy)
THRUST_LIKE_LEND(stable_sort) THRUST_LIKE_LEND(stable_sort_by_key) THRUST_LIKE_LEND(swap_ranges)
THRUST_LIKE_LEND(tabulate) THRUST_LIKE_LEND(transform) THRUST_LIKE_LEND(transform_exclusive_scan)
THRUST_LIKE_LEND(transform_if) THRUST_LIKE_LEND(transform_if_n)
THRUST_LIKE_LEND(transform_inclusive_scan) THRUST_LIKE_LEND(transform_n)
THRUST_LIKE_LEND(transform_reduce) THRUST_LIKE_LEND(uninitialized_copy)
THRUST_LIKE_LEND(uninitialized_copy_n) THRUST_LIKE_LEND(uninitialized_fill)
THRUST_LIKE_LEND(uninitialized_fill_n) THRUST_LIKE_LEND(unique) THRUST_LIKE_LEND(unique_by_key)
THRUST_LIKE_LEND(unique_by_key_copy) THRUST_LIKE_LEND(unique_copy) THRUST_LIKE_LEND(unique_count)
THRUST_LIKE_LEND(upper_bound)
    // clang-format on
    THRUST_NAMESPACE_END

#undef THRUST_LIKE_LEND
#endif
