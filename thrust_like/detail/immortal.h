// State that the whole process shares.
#pragma once

#include <thrust_like/detail/config.h>

#include <dlfcn.h>
#include <unistd.h>

#include <any>
#include <atomic>
#include <cstddef>
#include <cstdint>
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

/// A lock that a forked child finds open, since the thread that held it is not there to open it.
class process_lock {
 public:
  void lock() noexcept { lock_or_give_up(SIZE_MAX); }
  void lock_or_give_up(std::size_t microseconds) noexcept {
    const pid_t self = getpid();
    for (std::size_t waited = 0; holder_.exchange(self) == self && waited < microseconds;
         waited += retry_microseconds) {
      usleep(retry_microseconds);
    }
  }
  void unlock() noexcept { holder_.store(0); }

 private:
  static constexpr useconds_t retry_microseconds = 50;

  std::atomic<pid_t> holder_ = 0;
};

/// A template's statics are hidden with its arguments, so each shared library may have its own.
/// They find the one object through a list of these, which only grows.
struct immortal_slot {
  std::any instance;  // a `T*`, null until it is made. `making` guards its value.
  immortal_slot* older;
  process_lock making = {};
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

template <class T>
[[gnu::cold]] T* find_or_make() {
  immortal_slot& slot = detail::slot_for<T>();
  const std::scoped_lock lock(slot.making);
  T*& shared = *std::any_cast<T*>(&slot.instance);
  if (shared == nullptr) shared = new T;
  return shared;
}

/// The process's one `T`, made at first use and never destroyed: global vectors and detached
/// workers outlive every static destructor. A child that is forked while another thread is making
/// it makes its own, where it would wait for ever for a static with an initialiser.
template <class T>
T& immortal() {
  static std::atomic<T*> known;
  T* instance = known.load(std::memory_order_acquire);
  if (instance == nullptr) known.store(instance = detail::find_or_make<T>());
  return *instance;
}

/// A variable of this type makes the process's `T` as the program or shared library is loaded.
template <class T>
struct made_at_load {
  made_at_load() { detail::immortal<T>(); }
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
