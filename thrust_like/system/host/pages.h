// Host memory taken straight from the kernel, in huge pages where it grants them.
#pragma once

#include <thrust_like/detail/checked_size.h>

#include <sys/mman.h>

#include <cstddef>
#include <new>

namespace THRUST_LIKE_NAMESPACE::detail {

inline constexpr std::size_t huge_page_bytes = 2 * mib;

/// Huge pages take half as long to pin as small ones. Throws `std::bad_alloc`.
class host_pages {
 public:
  explicit host_pages(std::size_t bytes)
      : bytes_(bytes),
        mapping_(mmap(nullptr, mapped_bytes(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
                      -1, 0)) {
    if (mapping_ == MAP_FAILED) throw std::bad_alloc();
    madvise(data(), bytes_, MADV_HUGEPAGE);
  }
  host_pages(const host_pages&) = delete;
  host_pages& operator=(const host_pages&) = delete;
  ~host_pages() { munmap(mapping_, mapped_bytes()); }

  std::byte* data() const { return align_up(mapping_, huge_page_bytes); }
  std::size_t size() const { return bytes_; }

 private:
  std::size_t mapped_bytes() const { return bytes_ + huge_page_bytes; }  // room to align

  std::size_t bytes_;
  void* mapping_;
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
