// The `gather` and `scatter` verbs: copies from and to a permutation.
#pragma once

#include <thrust_like/algorithm/copy.h>
#include <thrust_like/algorithm/placement.h>
#include <thrust_like/iterator/constant_iterator.h>
#include <thrust_like/iterator/permutation_iterator.h>
#include <thrust_like/transfer/apply.h>

#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

namespace THRUST_LIKE_NAMESPACE {

namespace detail {

/// Whether a map can index a range. If not, it says why.
template <policy Policy, class Map, class Indexed>
constexpr bool require_map() {
  static_assert(on_one_side<Policy, Map, Indexed>,
                "a map must be in the system of the range that it indexes: copy it over first");
  static_assert(random_access<Indexed>, "the range that a map indexes needs random access");
  return on_one_side<Policy, Map, Indexed> && random_access<Indexed>;
}

/// A sink's operation on a value and its index. Through a permutation, each index would be loaded
/// only after the store before it.
template <class Output>
struct store_at_index {
  Output out;

  template <class Position, class Operands>
  THRUST_LIKE_DEVICE void operator()(const Position& /*anywhere*/, const Operands& both) const {
    const auto index = static_cast<std::iter_difference_t<Output>>(both.second);
    detail::assign_on_device<Output>(*(out + index), both.first);
  }
};

}  // namespace detail

namespace detail::verbs {

template <policy Policy, class Map, class Input, class Output>
Output gather(const Policy& policy, Map map_first, Map map_last, Input input, Output out) {
  if constexpr (detail::require_map<Policy, Map, Input>()) {
    using gathered = permutation_iterator<Input, Map>;
    if constexpr (measurable<Map, Map>) {
      const std::size_t count = detail::length_of("gather", map_first, map_last);
      return verbs::copy_n(policy, gathered(input, std::move(map_first)), count, std::move(out));
    } else {
      return verbs::copy(policy, gathered(input, std::move(map_first)),
                         gathered(input, std::move(map_last)), std::move(out));
    }
  } else {
    return out;
  }
}

template <policy Policy, class Input, class Sentinel, class Map, class Output>
void scatter(const Policy& policy, Input first, Sentinel last, Map map, Output out) {
  if constexpr (detail::require_map<Policy, Map, Output>()) {
    [[maybe_unused]] const auto count = detail::count_or_end<Policy>("scatter", first, last);
    if constexpr (counts_as_device<Input, Policy> && counts_as_device<Map, Policy> &&
                  std::is_trivially_copyable_v<std::iter_value_t<Input>>) {
      using runtime = runtime_for<Input, Map>;
      const auto device_of = [&](const auto& range) {
        return count == 0 ? no_context
                          : detail::require_reach<side::device, runtime>(range).context;
      };
      const context_id values = device_of(first), indices = device_of(map);
      if (values != indices && values != no_context && indices != no_context) {
        verbs::copy_n(policy, first, count, permutation_iterator<Output, Map>(out, map));
        return;
      }
      const permutation_iterator anywhere(out, constant_iterator<int>(0));
      const auto to = detail::make_sink(anywhere, store_at_index<Output>{out});
      const operand_iterator<Input, Map> from(first, map);
      const call_order order(policy, count, to, from);
      detail::copy_within_device(order, from, count, to);
    } else {
      verbs::copy(policy, std::move(first), std::move(last),
                  permutation_iterator<Output, Map>(std::move(out), std::move(map)));
    }
  }
}

}  // namespace detail::verbs

/// `gather([policy,] map_first, map_last, input, out)` assigns `input[map_first[i]]` to `out[i]`,
/// and returns the end of the output. The map is in the input's system and the output in either, so
/// only the gathered elements cross the link. It waits and throws as `copy` does.
THRUST_LIKE_DEFINE_VERB(gather);

/// `scatter([policy,] first, last, map, out)` assigns `first[i]` to `out[map[i]]`. The map is in
/// the output's system, and the input in either. Where indices repeat, the host leaves the last
/// value and the device any one of them. It waits and throws as `copy` does.
THRUST_LIKE_DEFINE_VERB(scatter);

}  // namespace THRUST_LIKE_NAMESPACE
