// The asynchronous verbs: the blocking ones, without their wait.
#pragma once

#include <thrust_like/algorithm/copy.h>
#include <thrust_like/algorithm/fill.h>
#include <thrust_like/transfer/future.h>

#include <initializer_list>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace THRUST_LIKE_NAMESPACE {

namespace detail {

/// Moving one does not move its elements.
template <class Range>
inline constexpr bool is_initializer_list = false;

template <class T>
inline constexpr bool is_initializer_list<std::initializer_list<T>> = true;

}  // namespace detail

namespace detail::verbs {

template <policy Policy, class Input, class Sentinel, class Output>
future<Output> copy_async(const Policy& policy, Input first, Sentinel last, Output out) {
  return future_access::start("copy_async", policy, [&](const auto& queued) {
    return verbs::copy(queued, std::move(first), std::move(last), std::move(out));
  });
}

template <policy Policy, any_range Source, class Destination>
auto copy_async(const Policy& policy, Source&& source, Destination&& destination) {
  static_assert(outlives_call<Destination> || !any_range<Destination>,
                "the destination of copy_async is a temporary, and would be gone before the copy");
  const auto copy_from = [&](const auto& queued, auto& range) {
    return verbs::copy(queued, range, std::forward<Destination>(destination));
  };
  if constexpr (is_initializer_list<std::remove_cv_t<Source>>) {
    return verbs::copy_async(policy, std::vector(source), std::forward<Destination>(destination));
  } else if constexpr (outlives_call<Source>) {
    return future_access::start("copy_async", policy,
                                [&](const auto& queued) { return copy_from(queued, source); });
  } else {
    const auto owned = std::make_shared<std::remove_cv_t<Source>>(std::forward<Source>(source));
    try {
      return future_access::start("copy_async", policy, [&](const auto& queued) {
        queued.order.record->kept.push_back(owned);
        return copy_from(queued, *owned);
      });
    } catch (...) {
      // NOLINTNEXTLINE(bugprone-use-after-move): a refused call gives the source back
      if constexpr (std::is_move_assignable_v<Source>) source = std::move(*owned);
      throw;
    }
  }
}

template <policy Policy, any_view Source, any_view Destination>
future<void> copy_async(const Policy& policy, const Source& source,
                        const Destination& destination) {
  return future_access::start(
      "copy_async", policy, [&](const auto& queued) { verbs::copy(queued, source, destination); });
}

template <policy Policy, class Output, class Value>
future<void> fill_async(const Policy& policy, Output first, Output last, const Value& value) {
  return future_access::start("fill_async", policy,
                              [&](const auto& queued) { verbs::fill(queued, first, last, value); });
}

}  // namespace detail::verbs

/// `copy_async([policy,] first, last, out)` is `copy` in the order of the policy's stream: host
/// memory is touched only once the stream gets there, and later work on it sees the result. It
/// returns a future of the output's end, at once unless it has to run the user's code on the host,
/// the length is unknown, or staging is used up. Bad arguments and work that a graph capture cannot
/// hold throw; any later failure is the future's.
///
/// `copy_async([policy,] source, destination)` takes a range, and an iterator or a range of the
/// same size. The future owns a source that is moved in. It also takes two `mdspan`s, whose
/// memory must outlive the copy, and returns a `future<void>`.
THRUST_LIKE_DEFINE_NODISCARD_VERB(copy_async);

/// `fill_async([policy,] first, last, value)` is `fill` in the same way, with a copy of `value`.
THRUST_LIKE_DEFINE_NODISCARD_VERB(fill_async);

}  // namespace THRUST_LIKE_NAMESPACE
