// A vector's home on a stream: its pooled block, its visits, and the list of all such homes.
#pragma once

#include <thrust_like/memory/device_heap.h>
#include <thrust_like/memory/home.h>
#include <thrust_like/system/host/process.h>
#include <thrust_like/system/marker.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

template <device_runtime Runtime>
class stream_home final : public home, public std::enable_shared_from_this<stream_home<Runtime>> {
 public:
  /// Null for the default stream.
  static std::shared_ptr<home> on(const shared_stream& stream) {
    return stream.handle ? std::make_shared<stream_home>(stream) : nullptr;
  }

  explicit stream_home(shared_stream stream) : stream_(std::move(stream)) {}
  stream_home(const stream_home&) = delete;
  stream_home& operator=(const stream_home&) = delete;

  ~stream_home() override {
    if (covered_) uncover();
    if (block_ && !queue_release()) Runtime::pool::free(block_);
  }

  const shared_stream& stream() const override { return stream_; }
  bool pooled() const override { return block_ != nullptr; }

  bool exists() const override {
    return pooled() ? stream_.owner->alive() : Runtime::locate(covered_).context == context_;
  }

  std::shared_ptr<home> neighbour() const override {
    if (stream_.owner && !stream_.owner->alive()) throw_cancelled("a reset of the stream's device");
    return on(stream_);
  }

  void* try_allocate(context_id context, std::size_t bytes) override {
    if (!stream_.owner) return nullptr;
    block_ = device_heaps<Runtime>::of(context).allocate_on(stream_.handle, bytes);
    if (block_) allocated_.emplace(stream_.handle);
    return block_;
  }

  void cover(const void* first, std::size_t bytes) override {
    if (!pooled()) context_ = Runtime::locate(first).context;
    auto& listed = per_process<directory>();
    const std::scoped_lock lock(listed.mutex);
    listed.entries.insert_or_assign(first, entry{bytes, this->weak_from_this()});
    covered_ = first;
    home_finder.store(find);
  }

  void begin_visit(stream_order visitor) const override {
    if (allocated_) allocated_->precede(visitor);
  }

  void end_visit(std::shared_ptr<const marker> end) override {
    const std::scoped_lock lock(mutex_);
    // Two for each one added, the oldest first, keeps the list near the number that is pending.
    for (int checks = 0; checks < 2 && !visits_.empty(); ++checks) {
      visits_.front()->reached() ? visits_.pop_front()
                                 : visits_.splice(visits_.end(), visits_, visits_.begin());
    }
    visits_.push_back(std::move(end));
  }

  void follow_visits() override {
    if (!pooled() || !stream_.owner->alive()) return;
    const std::scoped_lock lock(mutex_);
    for (; !visits_.empty(); visits_.pop_front()) visits_.front()->precede({stream_.handle, false});
  }

 private:
  struct entry {
    std::size_t bytes;
    std::weak_ptr<stream_home> place;
  };

  struct directory {
    std::mutex mutex;
    std::map<const void*, entry, std::greater<>> entries;
  };

  static home_stretch find(const void* address) {
    const auto number = [](const void* at) { return reinterpret_cast<std::uintptr_t>(at); };
    auto& listed = per_process<directory>();
    std::unique_lock lock(listed.mutex);
    const auto below = listed.entries.lower_bound(address);
    const auto end = below == listed.entries.end() ? 0 : number(below->first) + below->second.bytes;
    if (number(address) >= end) {
      return {end, below == listed.entries.begin() ? UINTPTR_MAX : number(std::prev(below)->first)};
    }
    const entry found = below->second;
    lock.unlock();
    const std::shared_ptr<stream_home> place = found.place.lock();
    return {end - found.bytes, end, place && place->exists() ? place : nullptr};
  }

  void uncover() noexcept {
    auto& listed = per_process<directory>();
    const std::scoped_lock lock(listed.mutex);
    const auto found = listed.entries.find(covered_);
    if (found != listed.entries.end() && found->second.place.expired()) listed.entries.erase(found);
    if (listed.entries.empty()) home_finder.store(nullptr);
  }

  /// False if the stream is gone, broken or being captured.
  bool queue_release() noexcept {
    try {
      if (!stream_.owner->alive()) return false;
      const typename Runtime::scope scope(stream_.handle);
      if (Runtime::capturing(stream_.handle)) return false;
      follow_visits();
      Runtime::queue_free(stream_.handle, block_);
      return true;
    } catch (...) {
      return false;
    }
  }

  const shared_stream stream_;
  const void* covered_ = nullptr;
  context_id context_ = no_context;  // of covered memory that is not pooled
  void* block_ = nullptr;
  std::optional<marker> allocated_;
  std::mutex mutex_;
  std::list<std::shared_ptr<const marker>> visits_;
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
