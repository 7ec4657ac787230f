// State that the whole process shares.
#pragma once

#include <thrust_like/detail/config.h>

#include <dlfcn.h>

#include <any>
#include <atomic>
#include <mutex>

namespace THRUST_LIKE_NAMESPACE::detail {

// That state, and the library's threads, point into the code of any shared library that used them,
// so `dlclose` has to leave it in place. These are hidden so that each library runs its own.
[[gnu::visibility("hidden")]] inline bool keep_module_loaded() noexcept {
  Dl_info module{};
  return dladdr("", &module) != 0 &&
         dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) != nullptr;
}
[[gnu::visibility("hidden")]] inline const bool module_is_kept = keep_module_loaded();

/// A template's statics are hidden with its arguments, so each shared library may have its own.
/// They find the one object through a list of these, which only grows.
struct immortal_slot {
  std::any instance;  // a `T*`, null until it is made. `making` guards its value.
  immortal_slot* older;
  std::mutex making = {};
};

THRUST_LIKE_PROCESS_WIDE inline std::atomic<immortal_slot*> newest_immortal = nullptr;

template <class T>
immortal_slot& slot_for() {
  auto* added = new immortal_slot{static_cast<T*>(nullptr), newest_immortal.load()};
  do {
    for (immortal_slot* at = added->older; at; at = at->older) {
      if (std::any_cast<T*>(&at->instance) == nullptr) continue;
      delete added;
      return *at;
    }
  } while (!newest_immortal.compare_exchange_strong(added->older, added));
  return *added;
}

/// The process's one `T`, made at first use and never destroyed: global vectors and detached
/// workers outlive every static destructor.
template <class T>
T& immortal() {
  static T* const instance = [] {
    immortal_slot& slot = detail::slot_for<T>();
    const std::scoped_lock lock(slot.making);
    T*& shared = *std::any_cast<T*>(&slot.instance);
    if (shared == nullptr) shared = new T;
    return shared;
  }();
  return *instance;
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
