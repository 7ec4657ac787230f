// Holds any copyable object in a way that can be default-constructed and assigned, as an iterator
// must be and a lambda is not.
#pragma once

#include <thrust_like/detail/config.h>

#include <concepts>
#include <new>
#include <type_traits>

namespace THRUST_LIKE_NAMESPACE::detail {

template <class T>
class boxed {
 public:
  boxed() = default;
  THRUST_LIKE_INLINE explicit boxed(const T& initial) { fill(initial); }
  // Not by assignment, whose comparison of addresses would keep a kernel's copy out of registers.
  THRUST_LIKE_INLINE boxed(const boxed& other) {
    if (other.full_) fill(*reinterpret_cast<const T*>(other.room_));
  }
  THRUST_LIKE_INLINE ~boxed() { clear(); }

  THRUST_LIKE_INLINE boxed& operator=(const boxed& other) {
    if (this != &other) {
      clear();
      if (other.full_) fill(*reinterpret_cast<const T*>(other.room_));
    }
    return *this;
  }

  THRUST_LIKE_INLINE T& get() { return *reinterpret_cast<T*>(room_); }

 private:
  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE void fill(const T& value) {
    ::new (static_cast<void*>(room_)) T(value);
    full_ = true;
  }

  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE void clear() {
    if (full_) get().~T();
    full_ = false;
  }

  alignas(T) unsigned char room_[sizeof(T)] = {};
  bool full_ = false;
};

template <std::semiregular T>
  requires std::is_trivially_copyable_v<T>
class boxed<T> {
 public:
  boxed() = default;
  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE explicit boxed(const T& initial) : value_(initial) {}

  THRUST_LIKE_INLINE T& get() { return value_; }

 private:
  T value_{};
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
