// The stream that a vector lives on, and how to find it from the address of an element.
// stream_home.h has the workings, which a file that makes no such vector never instantiates.
#pragma once

#include <thrust_like/system/marker.h>
#include <thrust_like/system/stream.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace THRUST_LIKE_NAMESPACE::detail {

/// A stream, and one block of memory that is used in its order. If the block is pooled, it is also
/// allocated and released in that order. The library's calls on other streams are then visits: they
/// follow the allocation, and the release follows them.
class home {
 public:
  virtual ~home() = default;

  virtual const shared_stream& stream() const = 0;
  virtual bool pooled() const = 0;

  /// For a home that covers memory: false after a device reset, when the address may be another's.
  virtual bool exists() const = 0;

  /// A home for another block on the same stream.
  virtual std::shared_ptr<home> neighbour() const = 0;

  /// A pooled block. Null if the device has no pools, or if the stream is borrowed, and so may be
  /// gone before the block. Needs a scope on the stream.
  virtual void* try_allocate(context_id context, std::size_t bytes) = 0;

  /// Has `find_home` give this home for these bytes, as long as it lasts.
  virtual void cover(const void* first, std::size_t bytes) = 0;

  virtual void begin_visit(stream_order visitor) const = 0;
  /// For a visit to a pooled block that was not waited for.
  virtual void end_visit(std::shared_ptr<const marker> end) = 0;
  /// Makes the stream wait for the visits so far.
  virtual void follow_visits() = 0;
};

/// The addresses of one home's memory, or of the gap between two.
struct home_stretch {
  std::uintptr_t first = 0;
  std::uintptr_t last = UINTPTR_MAX;
  std::shared_ptr<home> place = nullptr;
};

/// Set while any home covers memory, so that other programs take no lock.
THRUST_LIKE_PROCESS_WIDE inline std::atomic<home_stretch (*)(const void*)> home_finder = nullptr;

inline bool any_home() { return home_finder.load() != nullptr; }

inline home_stretch stretch_around(const void* address) {
  const auto find = home_finder.load();
  return find ? find(address) : home_stretch();
}

/// Null for an address in no such vector.
inline std::shared_ptr<home> find_home(const void* address) {
  return stretch_around(address).place;
}

/// The order of a blocking call on one vector's element: on its stream, else on its device's
/// default one, once the current device's has been waited for.
inline stream_order order_at(const void* address) {
  const std::shared_ptr<home> found = find_home(address);
  if (found) return {found->stream().handle};
  if (!default_runtime::has_several_devices()) return {};
  return detail::order_beside<default_runtime>({}, default_runtime::locate(address));
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
