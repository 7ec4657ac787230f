// The kernel that copies a batch, and the survey that comes before it.
//
// A small buffer's cost is bounded, so each block takes an equal number of buffers and copies the
// small ones among them. The large ones are thought of as laid end to end, and each block takes an
// equal share of those bytes. To let it find its share, the survey adds them up for each section of
// the batch. It checks every buffer too, so a faulty batch is known before anything is written.
#pragma once

#include <thrust_like/block/collective.h>
#include <thrust_like/block/wide_copy.h>
#include <thrust_like/system/stream_call.h>
#include <thrust_like/transfer/batch_buffer.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace THRUST_LIKE_NAMESPACE::detail {

// Beyond this a warp takes too long over a buffer, and below it a block has too little in flight.
inline constexpr std::size_t max_small_buffer_bytes = 8 * kib;
// More sections shorten a block's search for its share, but every block adds all of them up.
inline constexpr std::size_t max_batch_sections = 1024;
// More blocks even out the end of a long batch, and add to the time of a short one. The host may
// not know how long a batch is, so their number goes by the buffers.
inline constexpr std::size_t min_batch_blocks = 1024;
inline constexpr std::size_t max_batch_blocks = 2048;
inline constexpr std::size_t buffers_per_added_block = 32;
// The least that is worth a block: a buffer for each warp, or one round of loads.
inline constexpr std::size_t min_block_buffers = 8;
inline constexpr std::size_t min_block_share_bytes = 16 * kib;
// The kernel has too many registers to fill a multiprocessor, so each thread keeps more in flight.
inline constexpr unsigned batch_shifted_in_flight = 4;

/// A block reads as many buffers at a time as it has threads.
inline constexpr std::size_t batch_window = threads_per_block;

/// Small buffers are sorted into classes, so that the teams in a warp all run the same code. The
/// first three have the fewest threads that make a copy short, and the others move vectors.
struct size_class {
  static constexpr unsigned count = 5;
  static constexpr unsigned tally_bits = 12;  // one scan counts all classes, in fields this wide

  THRUST_LIKE_INLINE static unsigned of(std::size_t bytes) {
    return bytes <= 8 ? 0 : bytes <= 32 ? 1 : bytes <= 128 ? 2 : bytes <= 512 ? 3 : 4;
  }

  /// Of the threads that share a buffer.
  THRUST_LIKE_INLINE static unsigned log2_team(unsigned index) {
    return index == 0 ? 0 : index == 1 ? 2 : index == 2 ? 4 : index == 3 ? 3 : 5;
  }

  THRUST_LIKE_INLINE static unsigned tally(std::uint64_t tallies, unsigned index) {
    return static_cast<unsigned>(tallies >> index * tally_bits) % (1U << tally_bits);
  }
};

/// The first fault in a batch, where the host can read it.
struct batch_verdict {
  batch_fault fault = batch_fault::none;
  std::size_t index = 0;
};

/// `buffers.read(index)` gives a `checked_buffer`.
template <class Buffers>
struct surveyed_batch {
  Buffers buffers;
  std::size_t count;
  std::size_t section_buffers;  // a multiple of the window
  unsigned sections;       // none if the batch is known to be sound and to have no large buffer
  std::uint64_t* weights;  // of the sections

  /// What a buffer adds to the bytes that the blocks share out. A faulty one overflows them.
  THRUST_LIKE_INLINE static std::uint64_t weight_of(const checked_buffer& buffer) {
    if (buffer.fault != batch_fault::none) return sum_cap;
    return buffer.whole.bytes > max_small_buffer_bytes ? buffer.whole.bytes : 0;
  }
};

template <class Buffers>
struct survey_kernel : surveyed_batch<Buffers> {
  template <class Group>
  THRUST_LIKE_DEVICE void operator()(Group group, std::size_t section) const {
    const std::size_t first = section * this->section_buffers;
    const std::size_t next = first + this->section_buffers;
    const std::size_t last = next < this->count ? next : this->count;
    std::uint64_t weight = 0;
    for (std::size_t at = first + group.thread_index(); at < last; at += group.block_dimension()) {
      weight = capped_sum(weight, this->weight_of(this->buffers.read(at)));
    }
    weight = detail::scan_block(group, weight).total;
    if (group.thread_index() == 0) this->weights[section] = weight;
  }
};

/// A block's shared objects are written only after a scan, whose barrier ends their last use.
template <class Buffers>
struct batch_kernel {
  surveyed_batch<Buffers> batch;
  std::size_t blocks;
  std::size_t block_buffers;
  batch_verdict* verdict;  // null if nobody would read it

  template <class Group>
  THRUST_LIKE_DEVICE void operator()(Group group, std::size_t block) const {
    if (batch.sections > 0) {
      const scanned weights = scan_sections(group);
      if (weights.total == sum_cap) {
        if (block == 0 && group.thread_index() == 0 && verdict != nullptr) find_fault();
        return;
      }
      if (weights.total > 0) copy_share(group, block, weights);
    }
    const std::size_t next = (block + 1) * block_buffers;
    const std::size_t last = next < batch.count ? next : batch.count;
    for (std::size_t at = block * block_buffers; at < last; at += group.block_dimension()) {
      copy_small(group, buffer_before(at + group.thread_index(), last));
    }
  }

 private:
  using part_list = batch_part[batch_window];

  struct section_place {
    std::size_t section;
    std::uint64_t start;  // among the large buffers' bytes
  };

  THRUST_LIKE_DEVICE batch_part buffer_before(std::size_t index, std::size_t last) const {
    return index < last ? batch.buffers.read(index).whole : batch_part{};
  }

  THRUST_LIKE_DEVICE static void copy_part(unsigned rank, unsigned team, const batch_part& part) {
    detail::wide_copy<1, 1, batch_shifted_in_flight>(thread_place<unsigned>{rank, team},
                                                     detail::assume_global(part.to),
                                                     detail::assume_global(part.from), part.bytes);
  }

  /// Each thread adds up a run of this many sections.
  template <class Group>
  THRUST_LIKE_DEVICE static unsigned run_length(Group group) {
    return static_cast<unsigned>(divide_up(max_batch_sections, group.block_dimension()));
  }

  template <class Group>
  THRUST_LIKE_DEVICE scanned scan_sections(Group group) const {
    std::uint64_t weight = 0;
    THRUST_LIKE_UNROLLED
    for (unsigned step = 0; step < run_length(group); ++step) {
      const unsigned section = group.thread_index() * run_length(group) + step;
      weight = capped_sum(weight, section < batch.sections ? batch.weights[section] : 0);
    }
    return detail::scan_block(group, weight);
  }

  /// The section that holds byte `at` of the large buffers.
  template <class Group>
  THRUST_LIKE_DEVICE section_place find_section(Group group, std::uint64_t start,
                                                std::uint64_t at) const {
    auto& found = block_shared<section_place>();
    const unsigned first = group.thread_index() * run_length(group);
    const unsigned last = smaller_of(first + run_length(group), batch.sections);
    THRUST_LIKE_ROLLED
    for (unsigned section = first; section < last && start <= at; ++section) {
      const std::uint64_t weight = batch.weights[section];
      if (at - start < weight) found = {section, start};
      start += weight;
    }
    group.barrier();
    return found;
  }

  template <class Group>
  THRUST_LIKE_DEVICE void copy_share(Group group, std::size_t block, scanned weights) const {
    const std::uint64_t share = round_up(divide_up(weights.total, blocks), min_block_share_bytes);
    std::uint64_t at = block * share;
    const std::uint64_t end = at + share < weights.total ? at + share : weights.total;
    while (at < end) {
      auto [section, start] = find_section(group, weights.before, at);
      const std::uint64_t section_end = start + batch.weights[section];
      const std::uint64_t stop = section_end < end ? section_end : end;
      for (std::size_t first = section * batch.section_buffers; start < stop && first < batch.count;
           first += group.block_dimension()) {
        batch_part own = buffer_before(first + group.thread_index(), batch.count);
        if (own.bytes <= max_small_buffer_bytes) own.bytes = 0;
        const scanned bytes = detail::scan_block(group, own.bytes);
        if (bytes.total > 0 && start + bytes.total > at) {
          copy_large(group, own.clipped(start + bytes.before, at, stop));
        }
        start += bytes.total;
      }
      at = stop;
    }
  }

  /// The whole block copies each thread's part.
  template <class Group>
  THRUST_LIKE_DEVICE static void copy_large(Group group, const batch_part& own) {
    auto& parts = block_shared<part_list>();
    const scanned listed = detail::scan_block(group, own.bytes > 0 ? 1 : 0);
    if (own.bytes > 0) parts[listed.before] = own;
    group.barrier();
    const unsigned threads = group.block_dimension();
    THRUST_LIKE_ROLLED
    for (auto left = static_cast<unsigned>(listed.total), at = 0U; at < left; ++at) {
      // The lowest ranks have the edges to copy as well, so the warps take turns at that.
      copy_part((group.thread_index() + 32 * at) % threads, threads, parts[at]);
    }
  }

  /// A team copies each thread's buffer, if it is small.
  template <class Group>
  THRUST_LIKE_DEVICE static void copy_small(Group group, const batch_part& own) {
    auto& parts = block_shared<part_list>();
    const bool is_small = own.bytes > 0 && own.bytes <= max_small_buffer_bytes;
    const unsigned own_class = size_class::of(own.bytes);
    const scanned tallies = detail::scan_block(
        group, is_small ? std::uint64_t{1} << own_class * size_class::tally_bits : 0);
    if (is_small) {
      unsigned place = size_class::tally(tallies.before, own_class);
      for (unsigned lower = 0; lower < own_class; ++lower) {
        place += size_class::tally(tallies.total, lower);
      }
      parts[place] = own;
    }
    group.barrier();

    const unsigned threads = group.block_dimension();
    THRUST_LIKE_ROLLED
    for (unsigned index = 0, first = 0; index < size_class::count; ++index) {
      const unsigned last = first + size_class::tally(tallies.total, index);
      const unsigned log2_team = threads == 1 ? 0 : size_class::log2_team(index);
      const unsigned team = 1U << log2_team;
      // Each class starts in another warp, so that a few buffers of each are copied side by side.
      const unsigned rank = (group.thread_index() + 32 * index) % threads;
      THRUST_LIKE_ROLLED
      for (unsigned at = first + (rank >> log2_team); at < last; at += threads >> log2_team) {
        copy_part(rank & (team - 1), team, parts[at]);
      }
      first = last;
    }
  }

  /// By one thread, since only a call that fails needs it.
  THRUST_LIKE_DEVICE void find_fault() const {
    std::uint64_t weight = 0;
    std::size_t section = 0;
    THRUST_LIKE_ROLLED
    while (capped_sum(weight, batch.weights[section]) < sum_cap) weight += batch.weights[section++];
    THRUST_LIKE_ROLLED
    for (std::size_t at = section * batch.section_buffers; at < batch.count; ++at) {
      const checked_buffer buffer = batch.buffers.read(at);
      weight = capped_sum(weight, batch.weight_of(buffer));
      if (weight < sum_cap) continue;
      *verdict = {buffer.fault == batch_fault::none ? batch_fault::too_long : buffer.fault, at};
      return;
    }
  }
};

/// Queues the copy of `count` buffers, which hold `most_bytes` at most. `weights` has room for
/// `max_batch_sections`, or is null if every buffer is known to be sound and small.
template <device_runtime Runtime, class Buffers>
void launch_batch(const stream_call<Runtime>& call, const Buffers& buffers, std::size_t count,
                  std::size_t most_bytes, std::uint64_t* weights, batch_verdict* verdict) {
  const std::size_t section_buffers = round_up(divide_up(count, max_batch_sections), batch_window);
  const auto sections = static_cast<unsigned>(weights ? divide_up(count, section_buffers) : 0);
  const surveyed_batch<Buffers> batch{buffers, count, section_buffers, sections, weights};
  if (sections > 0) call.launch(sections, survey_kernel<Buffers>{batch});

  const std::size_t useful =
      std::max(divide_up(count, min_block_buffers), most_bytes / min_block_share_bytes);
  const std::size_t blocks = std::min(
      useful, std::clamp(count / buffers_per_added_block, min_batch_blocks, max_batch_blocks));
  const std::size_t block_buffers = std::max(divide_up(count, blocks), min_block_buffers);
  call.launch(blocks, batch_kernel<Buffers>{batch, blocks, block_buffers, verdict});
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
