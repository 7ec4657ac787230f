// Keeps small device blocks for reuse, and never hands out one that queued work may still touch.
#pragma once

#include <thrust_like/detail/checked_size.h>
#include <thrust_like/system/runtime.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

namespace THRUST_LIKE_NAMESPACE::detail {

/// A released block may be in use on any stream. Synchronising the device would spoil other
/// threads' graph captures, but a real free waits for the device without doing so. So releases
/// are numbered, and a block is reused only after a real free that began later has returned.
template <device_runtime Runtime>
class block_cache {
 public:
  static constexpr std::size_t max_bytes = 128 * mib;
  static constexpr std::size_t max_block_bytes = 16 * mib;

  explicit block_cache(context_id context) : context_(context) { blocks_.reserve(max_blocks); }

  /// The size of the block that serves a request: at most a quarter more, or what the driver
  /// would round it to anyway.
  static std::size_t block_bytes(std::size_t bytes) {
    if (bytes > max_block_bytes) return bytes;
    if (bytes > mib) return round_up(bytes, 2 * mib);
    return round_up(bytes, std::max<std::size_t>(std::bit_floor(bytes) / 4, 512));
  }

  /// A block of exactly `bytes` that nothing uses any more, or null.
  void* take(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::find_if(blocks_.begin(), blocks_.end(), [&](const block& cached) {
      return cached.bytes == bytes && cached.release <= idle_through_;
    });
    return found == blocks_.end() ? nullptr : remove(found);
  }

  /// `idle` says that no queued work uses the block.
  void give(void* base, std::size_t bytes, bool idle = false) noexcept {
    std::unique_lock lock(mutex_);
    if (bytes > max_block_bytes) return free(lock, base);
    while (!blocks_.empty() && (bytes_ + bytes > max_bytes || blocks_.size() == max_blocks ||
                                (!idle && releases_ - idle_through_ >= releases_per_free))) {
      free(lock, remove(blocks_.begin()));
    }
    blocks_.push_back({base, bytes, idle ? 0 : ++releases_});
    bytes_ += bytes;
  }

  void clear() noexcept {
    std::unique_lock lock(mutex_);
    for (std::size_t left = blocks_.size(); left > 0 && !blocks_.empty(); --left) {
      free(lock, remove(blocks_.begin()));
    }
  }

  std::size_t cached_bytes() {
    const std::scoped_lock lock(mutex_);
    return bytes_;
  }

 private:
  // More makes a real allocation and free rarer, and the cache fuller.
  static constexpr std::uint64_t releases_per_free = 64;
  // Bounds the search in `take`.
  static constexpr std::size_t max_blocks = 256;

  struct block {
    void* base;
    std::size_t bytes;
    std::uint64_t release;
  };

  void* remove(typename std::vector<block>::iterator position) {
    void* base = position->base;
    bytes_ -= position->bytes;
    blocks_.erase(position);
    return base;
  }

  void free(std::unique_lock<std::mutex>& lock, void* base) noexcept {
    const std::uint64_t earlier_releases = releases_;
    lock.unlock();
    // After a device reset the address may belong to someone else.
    const bool waited = Runtime::locate(base).context == context_ && Runtime::free(base);
    lock.lock();
    if (waited) idle_through_ = std::max(idle_through_, earlier_releases);
  }

  const context_id context_;
  std::mutex mutex_;
  std::vector<block> blocks_;  // oldest release first
  std::size_t bytes_ = 0;
  std::uint64_t releases_ = 0;
  std::uint64_t idle_through_ = 0;  // the last release that the device is known to be past
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
