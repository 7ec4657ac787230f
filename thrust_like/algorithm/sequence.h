// The `sequence` verb.
#pragma once

#include <thrust_like/algorithm/copy.h>
#include <thrust_like/iterator/adaptor.h>

#include <cstddef>
#include <iterator>
#include <type_traits>

namespace THRUST_LIKE_NAMESPACE {

namespace detail {

/// A position that keeps its multiple of a step, so that a loop over it adds and never multiplies.
/// `Word` wraps, where a signed type might overflow.
template <class Word>
struct stepped_position {
  std::ptrdiff_t index = 0;
  Word step = 0;
  Word term = 0;

  THRUST_LIKE_INLINE void operator+=(std::ptrdiff_t offset) {
    index += offset;
    term = static_cast<Word>(term + std::size_t{step} * static_cast<std::size_t>(offset));
  }
  THRUST_LIKE_INLINE void operator++() { *this += 1; }
  THRUST_LIKE_INLINE void operator--() { *this += -1; }
  THRUST_LIKE_INLINE std::ptrdiff_t operator-(const stepped_position& other) const {
    return index - other.index;
  }
  THRUST_LIKE_INLINE bool operator==(const stepped_position& other) const {
    return index == other.index;
  }
};

template <class T>
using progression_position_t = std::conditional_t<
    std::is_integral_v<T>,
    stepped_position<std::conditional_t<sizeof(T) <= sizeof(unsigned), unsigned, std::size_t>>,
    std::ptrdiff_t>;

template <class T>
class progression : public adaptor<progression<T>, progression_position_t<T>> {
 public:
  using value_type = T;
  using reference = T;

  static constexpr access_facts access{assigns_in_parallel<T, T>::value};

  progression() = default;
  progression(const T& start, const T& step) : start_(start), step_(step) {
    if constexpr (std::is_integral_v<T>) {
      using word = decltype(this->position_.step);
      this->position_ = {0, static_cast<word>(step), static_cast<word>(start)};
    }
  }

  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE T operator*() const {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(this->position_.term);
    } else if constexpr (std::is_floating_point_v<T>) {
      return start_ + product(step_, static_cast<T>(this->position_));
    } else {
      return start_ + step_ * static_cast<T>(this->position_);
    }
  }

  THRUST_LIKE_DEVICE static void prove_runs_on_device([[maybe_unused]] const T* term = nullptr) {
    if constexpr (std::is_class_v<T>)
      static_cast<void>(T(*term + *term * static_cast<T>(std::ptrdiff_t{})));
  }

 private:
  /// Rounded by itself, as on the host: the device would fuse it with the addition.
  THRUST_LIKE_INLINE static T product(T left, T right) {
#ifdef __CUDA_ARCH__
    return static_cast<T>(sizeof(T) == sizeof(float) ? __fmul_rn(left, right)
                                                     : __dmul_rn(left, right));
#else
    return left * right;
#endif
  }

  T start_{};  // for integers, these are in the position
  T step_{};
};

}  // namespace detail

namespace detail::verbs {

template <policy Policy, class Output, class T = std::iter_value_t<Output>>
void sequence(const Policy& policy, Output first, Output last, const T& start = T(0),
              const T& step = T(1)) {
  verbs::copy_n(policy, progression<T>(start, step), detail::length_of("sequence", first, last),
                first);
}

}  // namespace detail::verbs

/// `sequence([policy,] first, last, [start, [step]])` assigns `start + step * i` to element `i`;
/// the defaults are 0 and 1. It waits and throws as `copy` does.
THRUST_LIKE_DEFINE_VERB(sequence);

}  // namespace THRUST_LIKE_NAMESPACE
