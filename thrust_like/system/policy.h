// Execution policies: which system runs a call, and on which stream.
#pragma once

#include <thrust_like/system/stream_call.h>
#include <thrust_like/traits/system_tags.h>

#include <concepts>
#include <type_traits>

namespace THRUST_LIKE_NAMESPACE {

namespace detail {

struct policy_base {};

template <class Policy>
concept policy = std::derived_from<std::remove_cvref_t<Policy>, policy_base>;

}  // namespace detail

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility): a policy may be an aggregate

/// The base of a host policy of your own. An overload such as `copy(Derived&, first, last, out)`
/// in `Derived`'s namespace takes that verb over.
template <class Derived>
struct host_execution_policy : detail::policy_base {
  using system_tag = host_system_tag;
};

/// As `host_execution_policy`, for the device and its default stream.
template <class Derived>
struct device_execution_policy : detail::policy_base {
  using system_tag = device_system_tag;
};

// NOLINTEND(bugprone-crtp-constructor-accessibility)

namespace detail {

struct host_policy : host_execution_policy<host_policy> {};

class device_policy : public device_execution_policy<device_policy> {
 public:
  constexpr explicit device_policy(bool waits = true) : order_{nullptr, waits, true} {}

  /// This policy on `stream`, which it borrows.
  constexpr device_policy on(stream_handle stream) const {
    device_policy moved = *this;
    moved.order_.stream = stream;
    return moved;
  }

  constexpr stream_order order() const { return order_; }

 private:
  stream_order order_;
};

/// Stands in for the policy of a call that has none: the iterators' tags decide.
struct no_policy : policy_base {
  using system_tag = any_system_tag;
};

template <class Policy>
concept built_in_policy = std::same_as<Policy, no_policy> || std::same_as<Policy, host_policy> ||
                          std::same_as<Policy, device_policy>;

template <policy Policy>
constexpr stream_order order_of(const Policy& policy) {
  if constexpr (std::derived_from<Policy, device_policy>) {
    return policy.order();
  } else {
    return {.orders_host_work = device_tag<typename Policy::system_tag>};
  }
}

}  // namespace detail

inline constexpr detail::host_policy host;

/// The device, on its default stream or, with `.on(stream)`, on another. Calls block.
inline constexpr detail::device_policy device;

#ifndef THRUST_LIKE_CPU_DEVICE
namespace cuda {

inline constexpr detail::device_policy par;

/// As `par`, but a call that involves no pageable memory returns once its work is queued.
inline constexpr detail::device_policy par_nosync{false};

}  // namespace cuda
#endif

}  // namespace THRUST_LIKE_NAMESPACE
