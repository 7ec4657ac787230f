// The `prefetch` verb.
#pragma once

#include <thrust_like/algorithm/verb.h>
#include <thrust_like/transfer/call_order.h>
#include <thrust_like/transfer/sides.h>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <iterator>

namespace THRUST_LIKE_NAMESPACE {

namespace detail::verbs {

template <policy Policy, class Iterator>
void prefetch(const Policy& policy, Iterator first, Iterator last) {
  static_assert(contiguous<Iterator>, "prefetch needs a contiguous range");
  using runtime = runtime_for<Iterator>;
  const std::size_t count = detail::length_of("prefetch", first, last);
  const call_order order(policy, count, first);
  if (count == 0) return;
  const void* address = detail::raw_address(first);
  const pointer_facts facts = runtime::locate(address);
  if (facts.kind != memory_kind::managed) return;

  constexpr bool to_host = std::same_as<typename Policy::system_tag, host_system_tag>;
  const stream_call<runtime> call(order);
  if (runtime::capturing(call.stream())) return;  // a graph has no place for a hint
  runtime::queue_prefetch(call.stream(), address,
                          std::min(count * sizeof(element_t<Iterator>), facts.extent),
                          to_host ? memory_kind::pageable : memory_kind::device);
  call.wait();
}

template <policy Policy, any_range Range>
void prefetch(const Policy& policy, Range&& range) {
  verbs::prefetch(policy, std::ranges::begin(range), std::ranges::end(range));
}

}  // namespace detail::verbs

/// `prefetch(policy, first, last)` or `prefetch(policy, range)` moves managed memory to the host
/// for `tl::host`, and else to the device of the policy's stream. It waits and throws as `copy`
/// does. It does nothing for other memory, or on a device that cannot move pages.
THRUST_LIKE_DEFINE_VERB(prefetch);

}  // namespace THRUST_LIKE_NAMESPACE
