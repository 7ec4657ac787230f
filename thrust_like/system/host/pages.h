// Host memory taken straight from the kernel, in huge pages where it grants them.
#pragma once

#include <thrust_like/detail/checked_size.h>

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <new>

namespace THRUST_LIKE_NAMESPACE::detail {

inline constexpr std::size_t huge_page_bytes = 2 * mib;

/// Asks for huge pages wherever they fit in a range, which makes its first touch several times
/// faster.
inline void prefer_huge_pages(void* first, std::size_t bytes) {
  std::byte* start = align_up(first, huge_page_bytes);
  const std::size_t inner = bytes - std::min(bytes, bytes_apart(start, first));
  if (inner >= huge_page_bytes) madvise(start, inner - inner % huge_page_bytes, MADV_HUGEPAGE);
}

/// For threads that write `total` bytes in pieces, in order: the writer of each piece calls this
/// first. Between them they fault each huge page in once, well before it is needed. Threads that
/// met on a missing one would each clear a page of their own, and all but one throw it away.
inline void fault_in_ahead(void* to, std::size_t total, std::size_t first, std::size_t bytes) {
  constexpr int populate_for_writing = 23;  // MADV_POPULATE_WRITE, which older headers lack
  constexpr std::size_t lead = 16 * huge_page_bytes;
  if (total < 2 * huge_page_bytes) return;
  // The first pieces take a page each, until they have gained the lead.
  const auto reach = [&](std::size_t begun) {
    const std::size_t ahead = std::min(begun / bytes * huge_page_bytes, begun + lead);
    return align_up(static_cast<std::byte*>(to) + std::min(ahead, total), huge_page_bytes);
  };
  for (std::byte *page = reach(first), *end = reach(first + bytes); page < end;
       page += huge_page_bytes) {
    madvise(page, 1, populate_for_writing);
  }
}

/// Huge pages take half as long to pin as small ones. Throws `std::bad_alloc`.
class host_pages {
 public:
  explicit host_pages(std::size_t bytes)
      : bytes_(bytes),
        mapping_(mmap(nullptr, mapped_bytes(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
                      -1, 0)) {
    if (mapping_ == MAP_FAILED) throw std::bad_alloc();
    prefer_huge_pages(data(), bytes_);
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
