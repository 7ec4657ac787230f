// The CPU system's record of which memory and which streams are its own.
#pragma once

#include <thrust_like/detail/immortal.h>
#include <thrust_like/system/cpu/stream.h>
#include <thrust_like/system/runtime.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace THRUST_LIKE_NAMESPACE::detail {

class cpu_device {
 public:
  static constexpr context_id context = 1;

  struct region {
    std::byte* base = nullptr;
    std::size_t bytes = 0;
    memory_kind kind = memory_kind::pageable;
  };

  static cpu_device& get() { return immortal<cpu_device>(); }

  // Host copies look their pointers up here, and must still work in a forked child.
  cpu_device() {
    const auto unlock = [] { get().mutex_.unlock(); };
    pthread_atfork([] { get().mutex_.lock(); }, unlock, unlock);
  }

  void add_region(region added) {
    const std::scoped_lock lock(mutex_);
    regions_.emplace(added.base, added);
  }

  void remove_region(void* base) {
    const std::scoped_lock lock(mutex_);
    regions_.erase(static_cast<std::byte*>(base));
  }

  /// The region around `address`, or an empty pageable one.
  region region_of(const void* address) {
    const auto* byte = static_cast<const std::byte*>(address);
    const std::scoped_lock lock(mutex_);
    const auto below = regions_.lower_bound(byte);
    if (below == regions_.end()) return {};
    const region& found = below->second;
    return std::less<>()(byte, found.base + found.bytes) ? found : region{};
  }

  cpu_stream* default_stream() const { return default_stream_.get(); }

  /// It is known to the device for as long as its owner or its thread keeps it.
  std::shared_ptr<cpu_stream> add_stream() {
    auto added = std::make_shared<cpu_stream>();
    const std::scoped_lock lock(mutex_);
    std::erase_if(streams_, [](const auto& known) { return known.expired(); });
    streams_.push_back(added);
    return added;
  }

  /// Waits for the work that is on any stream now.
  void synchronize() {
    std::unique_lock lock(mutex_);
    const std::vector<std::weak_ptr<cpu_stream>> streams = streams_;
    lock.unlock();
    for (const auto& known : streams) {
      if (const auto stream = known.lock()) stream->wait_for(stream->end());
    }
  }

 private:
  std::mutex mutex_;
  std::map<const std::byte*, region, std::greater<>> regions_;
  std::shared_ptr<cpu_stream> default_stream_ = std::make_shared<cpu_stream>();
  std::vector<std::weak_ptr<cpu_stream>> streams_{default_stream_};
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
