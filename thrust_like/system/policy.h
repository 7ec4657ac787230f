// Execution policies: which system runs a call, on which stream, and after what.
#pragma once

#include <thrust_like/system/marker.h>
#include <thrust_like/system/stream.h>
#include <thrust_like/system/stream_call.h>
#include <thrust_like/traits/system_tags.h>

#include <concepts>
#include <exception>
#include <functional>
#include <type_traits>
#include <utility>
#include <vector>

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

/// Makes the stream of a call wait for something, and gives its failure if it has already failed.
using dependency = std::function<std::exception_ptr(stream_order)>;
using dependencies = std::vector<dependency>;

// `as_dependency` is also found by argument-dependent lookup, for futures.

inline dependency as_dependency(stream_name earlier) {
  return [stream = earlier.handle](stream_order later) {
    marker(stream).precede(later);
    return std::exception_ptr();
  };
}

template <std::same_as<event_handle> Event>
dependency as_dependency(Event earlier) {
  return [earlier](stream_order later) {
    const stream_call<default_runtime> call({later.stream, later.waits});
    default_runtime::queue_wait(call.stream(), earlier);
    return std::exception_ptr();
  };
}

template <class Earlier>
concept awaitable = requires(Earlier&& earlier) { as_dependency(std::forward<Earlier>(earlier)); };

struct no_dependencies {};

/// A list of dependencies cannot be part of a constant, so the named policies have none.
template <class Dependencies>
class stream_policy : public device_execution_policy<stream_policy<Dependencies>> {
 public:
  constexpr explicit stream_policy(bool waits = true) : waits_(waits) {}

  /// This policy on a `tl::stream`, a `cudaStream_t` or a `cuda::stream_ref`, which it borrows.
  constexpr stream_policy on(stream_name stream) const {
    stream_policy moved = *this;
    moved.stream_ = stream;
    return moved;
  }

  /// This policy, for calls whose work also follows these futures, events and streams. A call does
  /// nothing but pass the failure on if one of the futures has failed.
  template <awaitable... Earlier>
  stream_policy<dependencies> after(Earlier&&... earlier) const {
    auto later = stream_policy<dependencies>(waits_).on(stream_);
    if constexpr (std::same_as<Dependencies, dependencies>) later.earlier_ = earlier_;
    (later.earlier_.push_back(as_dependency(std::forward<Earlier>(earlier))), ...);
    return later;
  }

  constexpr stream_name named_stream() const { return stream_; }
  constexpr stream_order order() const { return {stream_.handle, waits_, true}; }
  constexpr const Dependencies& earlier() const { return earlier_; }

 private:
  template <class>
  friend class stream_policy;

  stream_name stream_;
  bool waits_;
  [[no_unique_address]] Dependencies earlier_;
};

using device_policy = stream_policy<no_dependencies>;

/// What the library passes on in place of the user's policy.
template <class Tag>
struct call_policy : policy_base {
  using system_tag = Tag;

  call_policy() = default;
  explicit call_policy(stream_order when, const dependencies* after = nullptr)
      : order(when), earlier(after) {}

  stream_order order;
  const dependencies* earlier = nullptr;
};

/// Stands in for the policy of a call that has none: the iterators' tags decide.
using no_policy = call_policy<any_system_tag>;

template <class Policy>
concept built_in_policy =
    std::same_as<Policy, no_policy> || std::same_as<Policy, host_policy> ||
    std::same_as<Policy, device_policy> || std::same_as<Policy, stream_policy<dependencies>>;

template <class Policy>
concept names_stream = std::derived_from<Policy, device_policy> ||
                       std::derived_from<Policy, stream_policy<dependencies>>;

template <policy Policy>
using call_policy_t = call_policy<typename Policy::system_tag>;

template <policy Policy>
call_policy_t<Policy> resolve(const Policy& policy) {
  using resolved = call_policy_t<Policy>;
  if constexpr (std::same_as<Policy, resolved>) {
    return policy;
  } else if constexpr (std::derived_from<Policy, device_policy>) {
    return resolved(policy.order());
  } else if constexpr (names_stream<Policy>) {
    return resolved(policy.order(), &policy.earlier());
  } else {
    return resolved({.orders_host_work = device_tag<typename Policy::system_tag>});
  }
}

/// The stream of a policy, to keep beyond the call.
template <policy Policy>
shared_stream share_stream(const Policy& policy) {
  if constexpr (names_stream<Policy>) {
    return policy.named_stream().share();
  } else {
    return {};
  }
}

}  // namespace detail

inline constexpr detail::host_policy host;

/// The device, on its default stream or, with `.on(stream)`, on another. Calls block.
inline constexpr detail::device_policy device;

namespace cuda {

inline constexpr detail::device_policy par;

/// As `par`, but a call that involves no pageable memory returns once its work is queued.
inline constexpr detail::device_policy par_nosync{false};

}  // namespace cuda

}  // namespace THRUST_LIKE_NAMESPACE
