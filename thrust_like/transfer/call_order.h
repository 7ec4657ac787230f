// Settles a call's stream, and what that stream has to follow, from its policy and its ranges.
#pragma once

#include <thrust_like/memory/home.h>
#include <thrust_like/system/policy.h>
#include <thrust_like/traits/access.h>

#include <algorithm>
#include <cstddef>
#include <exception>
#include <memory>
#include <utility>
#include <vector>

namespace THRUST_LIKE_NAMESPACE::detail {

/// Lasts as long as the call queues work. A call whose policy names no stream takes that of the
/// first vector that has one, and follows the streams of the rest.
class call_order {
 public:
  /// For `count` elements of each range, the output first. Throws the failure of a future that the
  /// policy is after.
  template <policy Policy, class... Iterators>
  call_order(const Policy& policy, std::size_t count, const Iterators&... ranges) {
    const auto resolved = detail::resolve(policy);
    order_ = resolved.order;
    if (count > 0 && (order_.record || home_directory::any())) {
      (detail::for_each_footprint(ranges, count, [&](const footprint& part) { note(part); }), ...);
    }
    if (!visited_.empty() || resolved.earlier) begin(resolved.earlier);
    order_.orders_host_work = order_.orders_host_work || (universal<Iterators> || ...);
  }

  call_order(const call_order&) = delete;
  call_order& operator=(const call_order&) = delete;

  ~call_order() {
    if (order_.waits) return;
    try {
      for (const auto& place : visited_) place->end_visit(order_.stream);
    } catch (...) {
      finish_visits();
    }
  }

  operator stream_order() const { return order_; }
  stream_order blocking() const { return order_.blocking(); }

  /// In place of `Policy`, for a verb that is part of this call.
  template <policy Policy>
  call_policy_t<Policy> passed_on() const {
    return call_policy_t<Policy>(order_);
  }

 private:
  using runtime = default_runtime;

  void note(const footprint& part) {
    if (part.address == nullptr) return;
    if (order_.record) order_.record->touched.push_back(part.address);
    if (!home_directory::any()) return;
    if (std::shared_ptr<home> found = homes().find(part.address)) {
      visited_.push_back(std::move(found));
    } else if (order_.stream == nullptr && !has_plain_memory_) {
      has_plain_memory_ = runtime::locate(part.address).kind != memory_kind::pageable;
    }
  }

  void begin(const dependencies* earlier) {
    const bool adopts = order_.stream == nullptr && !visited_.empty();
    if (adopts) {
      order_.stream = visited_.front()->handle();
      if (has_plain_memory_ || order_.orders_host_work) marker(nullptr).precede(order_);
      order_.orders_host_work = true;
    }
    std::erase_if(visited_, [&](const auto& place) { return place->handle() == order_.stream; });
    for (const auto& place : visited_) {
      adopts ? marker(place->handle()).precede(order_) : place->begin_visit(order_);
    }
    if (earlier == nullptr) return;

    // So that a future follows these even if its own range is empty.
    if (order_.record) order_.record->queued_on = runtime::scope(order_.stream).stream();
    for (const dependency& follow : *earlier) {
      if (const std::exception_ptr failure = follow(order_)) {
        if (order_.record) order_.record->begun = true;
        std::rethrow_exception(failure);
      }
    }
  }

  /// For visits that a release would not know to follow.
  void finish_visits() const noexcept {
    try {
      stream_call<runtime>({order_.stream}).wait();
    } catch (...) {  // NOLINT(bugprone-empty-catch): a broken device runs nothing any more
    }
  }

  stream_order order_;
  std::vector<std::shared_ptr<home>> visited_;  // of the vectors that are on other streams
  bool has_plain_memory_ = false;               // which the default stream may be working on
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
