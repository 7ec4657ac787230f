// State that the whole process shares.
#pragma once

#include <thrust_like/detail/config.h>

namespace THRUST_LIKE_NAMESPACE::detail {

/// The process's one `T`, made at first use and never destroyed: global vectors and detached
/// workers outlive every static destructor.
template <class T>
T& immortal() {
  static T* const instance = new T;
  return *instance;
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
