// The pinned memory that transfers pass through: slabs, pooled per device and lent as rings.
#pragma once

#include <thrust_like/system/host/pages.h>
#include <thrust_like/system/per_context.h>
#include <thrust_like/transfer/limits.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <new>

namespace THRUST_LIKE_NAMESPACE::detail {

// No device copy spans two slabs, and each one costs the link about 2.5 us, or 3% of a slab's
// time. Larger slabs would make the first use dearer: pinning takes 0.2 ms per MiB.
inline constexpr std::size_t max_slab_bytes = 4 * mib;
inline constexpr std::size_t min_slab_bytes = 4 * kib;

/// Zero when the limit is too small to stage anything.
inline std::size_t slab_bytes_under(std::size_t limit) {
  const std::size_t bytes = std::min(std::bit_floor(limit / 4), max_slab_bytes);
  return bytes < min_slab_bytes ? 0 : bytes;
}

/// Pinned host memory. Needs a scope, and throws `std::bad_alloc` if it cannot be had.
template <device_runtime Runtime>
class pinned_slab : public host_pages {
 public:
  explicit pinned_slab(std::size_t bytes) : host_pages(bytes) {
    if (!Runtime::try_pin(data(), size())) throw std::bad_alloc();
  }
  ~pinned_slab() {
    if (pinned()) Runtime::unpin(data());
  }

  /// False once its device has been reset.
  bool pinned() const { return Runtime::locate(data()).kind == memory_kind::pinned; }
};

/// Slabs move between lists by splicing, which cannot fail. Nothing calls the system under the
/// lock: such a call may wait for a stream, which waits for a thread that needs the lock.
template <device_runtime Runtime>
class staging_pool {
 public:
  using slabs = std::list<pinned_slab<Runtime>>;

  explicit staging_pool(context_id /*context*/) {}

  /// Up to `most` equal slabs for a blocking transfer of `bytes`: as many as are idle or worth
  /// pinning now, which may be none. Never waits for another transfer.
  slabs borrow(std::size_t bytes, std::size_t most) {
    const std::size_t limit = transfer_limits::staging_bytes();
    const std::size_t slab_bytes = slab_bytes_under(limit);
    if (slab_bytes == 0) return {};
    // Half the limit at most, so that a second transfer finds some.
    const std::size_t wanted = std::min(most, divide_up(std::min(bytes, limit / 2), slab_bytes));
    return take(wanted, bytes, limit, false);
  }

  /// The device must be done with the slabs.
  // NOLINTNEXTLINE(bugprone-exception-escape): `borrow` has read the limit
  void give_back(slabs& ring) noexcept {
    {
      const std::scoped_lock lock(mutex_);
      idle_.splice(idle_.begin(), ring);
    }
    fit_limit();
  }

  /// Adds to the slabs that one stream's queued transfers hold, for another of `bytes`. Such
  /// streams may stall for any time, so they leave a quarter of the limit to blocking transfers,
  /// and each leaves two thirds of the rest to the next.
  void reserve(slabs& held, std::size_t bytes, std::size_t most) {
    fit_limit();
    const std::size_t limit = transfer_limits::staging_bytes();
    const std::size_t slab_bytes = slab_bytes_under(limit);
    if (slab_bytes == 0 || (!held.empty() && held.front().size() != slab_bytes)) return;

    std::unique_lock lock(mutex_);
    const std::size_t budget = limit - limit / 4;
    const std::size_t within = held.size() + (budget - std::min(budget, reserved_)) / slab_bytes;
    const std::size_t share = std::min(within, std::max<std::size_t>(within / 3, 1));
    const std::size_t wanted = std::min({most, share, divide_up(bytes, slab_bytes)});
    const std::size_t more = wanted - std::min(wanted, held.size());
    reserved_ += more * slab_bytes;
    lock.unlock();

    slabs added = take(more, bytes, limit, held.empty());
    lock.lock();
    reserved_ -= (more - added.size()) * slab_bytes;
    held.splice(held.end(), added);
  }

  /// As `give_back` for what `reserve` gave. It makes no call into the system.
  void end_reservation(slabs& held) noexcept {
    const std::scoped_lock lock(mutex_);
    for (const auto& slab : held) reserved_ -= slab.size();
    idle_.splice(idle_.begin(), held);
  }

  /// Releases the idle slabs that the limit, which may have changed, has no place for.
  void fit_limit() {
    const std::size_t limit = transfer_limits::staging_bytes();
    release_if([&](const auto& slab) {
      return pinned_ > limit || slab.size() != slab_bytes_under(limit);
    });
  }

  /// Releases every idle slab. The next has to be earned anew.
  void clear() {
    {
      const std::scoped_lock lock(mutex_);
      copied_ = 0;
    }
    release_if([](const auto& /*slab*/) { return true; });
  }

  std::size_t pinned_bytes() {
    const std::scoped_lock lock(mutex_);
    return pinned_;
  }

 private:
  /// With `needs_one`, a first slab is pinned whether or not it has been earned.
  slabs take(std::size_t wanted, std::size_t bytes, std::size_t limit, bool needs_one) {
    const std::size_t slab_bytes = slab_bytes_under(limit);
    slabs ring;
    std::unique_lock lock(mutex_);
    while (ring.size() < wanted && !idle_.empty() && idle_.front().size() == slab_bytes) {
      ring.splice(ring.end(), idle_, idle_.begin());
    }
    // Pinning a byte costs as much as two to four plain copies of it. So the pool grows with what
    // has been copied: a first copy is never slowed much, and a run of copies soon has its ring.
    const std::size_t needed = needs_one && ring.empty() ? pinned_ + slab_bytes : 0;
    const std::size_t earned = std::min(limit, std::max(copied_ / 2 + bytes / 8, needed));
    copied_ += bytes;
    const std::size_t fresh =
        std::min(wanted - ring.size(), (earned - std::min(earned, pinned_)) / slab_bytes);
    pinned_ += fresh * slab_bytes;
    lock.unlock();

    if (fresh > 0) grow(ring, fresh, slab_bytes);
    return ring;
  }

  void grow(slabs& ring, std::size_t fresh, std::size_t slab_bytes) {
    per_context<staging_pool>::for_each([&](staging_pool& pool) {
      if (&pool != this) pool.release_unpinned();
    });
    try {
      for (; fresh > 0; --fresh) ring.emplace_back(slab_bytes);
    } catch (...) {
      // The transfer makes do, and the next attempt has to be earned again.
      const std::scoped_lock lock(mutex_);
      pinned_ -= fresh * slab_bytes;
      copied_ = 0;
    }
  }

  /// Gives back the pages of a device that was reset.
  void release_unpinned() {
    slabs checked;
    std::unique_lock lock(mutex_);
    checked.swap(idle_);
    lock.unlock();
    std::size_t released = 0;
    checked.remove_if([&](const auto& slab) {
      const bool stale = !slab.pinned();
      if (stale) released += slab.size();
      return stale;
    });
    lock.lock();
    pinned_ -= released;
    idle_.splice(idle_.end(), checked);
  }

  template <class Predicate>
  void release_if(Predicate unwanted) {
    slabs released;  // outlives the lock
    const std::scoped_lock lock(mutex_);
    for (auto next = idle_.begin(); next != idle_.end();) {
      const auto slab = next++;
      if (!unwanted(*slab)) continue;
      pinned_ -= slab->size();
      released.splice(released.end(), idle_, slab);
    }
  }

  std::mutex mutex_;
  slabs idle_;
  std::size_t pinned_ = 0;  // idle or lent
  std::size_t reserved_ = 0;
  std::size_t copied_ = 0;
};

template <device_runtime Runtime>
using staging_pools = per_context<staging_pool<Runtime>>;

/// Where the slabs of one transfer are. It goes round and round them.
class ring_view {
 public:
  static constexpr std::size_t max_slabs = 16;

  ring_view() = default;
  ring_view(std::byte* start, std::size_t bytes)
      : starts_{start}, slab_count_(1), slab_bytes_(bytes) {}

  template <class Slab>
  ring_view(const std::list<Slab>& slabs, std::size_t most) {
    for (const Slab& slab : slabs) {
      if (slab_count_ == std::min(most, max_slabs)) break;
      starts_[slab_count_++] = slab.data();
      slab_bytes_ = slab.size();
    }
  }

  bool empty() const { return slab_count_ == 0; }
  std::size_t slab_count() const { return slab_count_; }
  std::size_t slab_bytes() const { return slab_bytes_; }
  std::size_t bytes() const { return slab_count_ * slab_bytes_; }
  std::byte* slab(std::size_t turn) const { return starts_[turn % slab_count_]; }

 private:
  std::byte* starts_[max_slabs] = {};
  std::size_t slab_count_ = 0;
  std::size_t slab_bytes_ = 0;
};

/// The slabs that one blocking transfer of `bytes` has borrowed.
template <device_runtime Runtime>
class staging_ring {
 public:
  staging_ring(context_id context, std::size_t bytes, std::size_t wanted_slabs)
      : pool_(staging_pools<Runtime>::of(context)),
        borrowed_(pool_.borrow(bytes, wanted_slabs)),
        view_(borrowed_, wanted_slabs) {}
  staging_ring(const staging_ring&) = delete;
  staging_ring& operator=(const staging_ring&) = delete;
  ~staging_ring() { pool_.give_back(borrowed_); }

  const ring_view& view() const { return view_; }

  /// For a transfer with no other way: if no slab holds an element of `bytes`, makes do with one of
  /// pageable memory, which the driver stages again.
  void insist_on_room_for(std::size_t bytes) {
    constexpr std::size_t makeshift_bytes = 96 * kib;  // below the size that malloc maps anew
    if (view_.slab_bytes() >= bytes) return;
    const std::size_t alignment = std::size_t{1} << std::countr_zero(bytes);  // or a divisor of it
    const std::size_t room = std::max(makeshift_bytes, bytes);
    makeshift_ = std::make_unique_for_overwrite<std::byte[]>(room + alignment);
    view_ = ring_view(align_up(makeshift_.get(), alignment), room);
  }

 private:
  staging_pool<Runtime>& pool_;
  typename staging_pool<Runtime>::slabs borrowed_;
  std::unique_ptr<std::byte[]> makeshift_;
  ring_view view_;
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
