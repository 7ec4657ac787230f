// The stream that a vector lives on, and how to find it from the address of an element.
#pragma once

#include <thrust_like/detail/immortal.h>
#include <thrust_like/memory/device_heap.h>
#include <thrust_like/system/marker.h>
#include <thrust_like/system/stream.h>

#include <atomic>
#include <cstddef>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

/// A stream, and at most one block that is allocated and released in its order. The library's calls
/// on other streams are visits: they follow the allocation, and the release follows them.
class home {
  using runtime = default_runtime;

 public:
  explicit home(shared_stream stream) : stream_(std::move(stream)) {}
  home(const home&) = delete;
  home& operator=(const home&) = delete;

  ~home() {
    if (block_ == nullptr) return;
    try {
      if (stream_.owner->alive()) {
        const runtime::scope scope(handle());
        if (!runtime::capturing(handle())) {
          follow_visits();
          runtime::queue_free(handle(), block_);
          return;
        }
      }
    } catch (...) {  // NOLINT(bugprone-empty-catch): the other way needs no stream
    }
    runtime::pool::free(block_);
  }

  const shared_stream& stream() const { return stream_; }
  stream_handle handle() const { return stream_.handle; }
  bool pooled() const { return block_ != nullptr; }

  /// Null if the device has no pools, or if the stream is borrowed, and so may be gone before the
  /// block. Needs a scope on the stream.
  void* try_allocate(context_id context, std::size_t bytes) {
    if (stream_.owner) block_ = device_heaps<runtime>::of(context).allocate_on(handle(), bytes);
    if (block_) allocated_.emplace(handle());
    return block_;
  }

  void begin_visit(stream_order visitor) const {
    if (allocated_) allocated_->precede(visitor);
  }

  /// For a visit that was not waited for.
  void end_visit(stream_handle visitor) {
    if (!pooled()) return;
    std::list<marker> added;
    if (added.emplace_back(visitor).captured()) return;
    const std::scoped_lock lock(mutex_);
    // Two for each one added, the oldest first, keeps the list near the number that is pending.
    for (int checks = 0; checks < 2 && !visits_.empty(); ++checks) {
      visits_.front().reached() ? visits_.pop_front()
                                : visits_.splice(visits_.end(), visits_, visits_.begin());
    }
    visits_.splice(visits_.end(), added);
  }

  /// Makes the stream of a block wait for the visits so far.
  void follow_visits() {
    if (!stream_.owner->alive()) return;
    const std::scoped_lock lock(mutex_);
    for (; !visits_.empty(); visits_.pop_front()) visits_.front().precede({handle(), false});
  }

 private:
  const shared_stream stream_;
  void* block_ = nullptr;
  std::optional<marker> allocated_;
  std::mutex mutex_;
  std::list<marker> visits_;
};

class home_directory {
 public:
  /// Spares a program that has no such vector the lock.
  static bool any() { return count.load(std::memory_order_relaxed) != 0; }

  void add(const void* first, std::size_t bytes, const std::shared_ptr<home>& added) {
    const context_id context = default_runtime::locate(first).context;
    const std::scoped_lock lock(mutex_);
    entries_.insert_or_assign(first, entry{bytes, context, added});
    count.store(entries_.size());
  }

  void remove(const void* first, const std::shared_ptr<home>& removed) noexcept {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(first);
    if (found != entries_.end() && !found->second.place.owner_before(removed) &&
        !removed.owner_before(found->second.place)) {
      entries_.erase(found);
    }
    count.store(entries_.size());
  }

  /// Null for an address in no such vector.
  std::shared_ptr<home> find(const void* address) {
    std::unique_lock lock(mutex_);
    const auto below = entries_.lower_bound(address);
    if (below == entries_.end() || bytes_apart(address, below->first) >= below->second.bytes) {
      return nullptr;
    }
    const entry found = below->second;
    lock.unlock();
    // After a device reset the address may be another vector's.
    return default_runtime::locate(address).context == found.context ? found.place.lock() : nullptr;
  }

 private:
  struct entry {
    std::size_t bytes;
    context_id context;
    std::weak_ptr<home> place;
  };

  static inline std::atomic<std::size_t> count = 0;

  std::mutex mutex_;
  std::map<const void*, entry, std::greater<>> entries_;
};

inline home_directory& homes() { return immortal<home_directory>(); }

/// The order of a blocking call on one vector's element: on its stream, else the default one.
inline stream_order order_at(const void* address) {
  const std::shared_ptr<home> found = home_directory::any() ? homes().find(address) : nullptr;
  return {found ? found->handle() : nullptr};
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
