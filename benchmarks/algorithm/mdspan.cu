// Copies between views. Rates count the viewed bytes once.
#include <benchmarks/support/compare.h>
#include <benchmarks/support/host_memory.h>
#include <thrust_like/copy.h>

#include <cuda/std/mdspan>

#include <cstdint>
#include <cstring>
#include <functional>
#include <string>

namespace bench {
namespace {

enum class place { pageable, pinned, device };

/// Each run takes the next slice of a large buffer, so that nothing is in a cache.
std::byte* next(place where, std::size_t bytes) {
  if (where == place::pageable) return pageable_memory().next(bytes);
  if (where == place::pinned) return pinned_memory().next(bytes);
  static std::byte* const first = [] {
    void* block = nullptr;
    check(cudaMalloc(&block, 2 * gib));
    check(cudaMemset(block, 1, 2 * gib));
    return static_cast<std::byte*>(block);
  }();
  static std::size_t used = 0;
  bytes = (bytes + 255) / 256 * 256;
  if (used + bytes > 2 * gib) used = 0;
  used += bytes;
  return first + used - bytes;
}

using three = cuda::std::array<std::size_t, 3>;

/// One view's memory and strides, in elements.
struct view_end {
  place where;
  three strides;

  std::size_t span(const three& extents) const {
    std::size_t last = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) last += (extents[axis] - 1) * strides[axis];
    return last + 1;
  }
};

template <class T>
auto view_of(std::byte* first, const three& extents, const three& strides) {
  using shape = cuda::std::dextents<std::size_t, 3>;
  return cuda::std::mdspan(reinterpret_cast<T*>(first),
                           cuda::std::layout_stride::mapping<shape>(shape(extents), strides));
}

void finish(cudaError_t queued) {
  check(queued);
  check(cudaStreamSynchronize(nullptr));
}

template <class From, class To = From>
void add_case(const std::string& name, three extents, view_end from, view_end to) {
  const std::size_t bytes = extents[0] * extents[1] * extents[2] * sizeof(To);
  const auto add_one = [&](const std::string& contender, place source, place target, auto work) {
    const auto run = [=] {
      std::byte* read = next(source, from.span(extents) * sizeof(From));
      std::byte* written = next(target, to.span(extents) * sizeof(To));
      return seconds_for([&] { work(written, read); });
    };
    // The warm-up also lets staging grow.
    const sampling how{.runs = bytes < 8 * mib ? 20 : 2,
                       .warm_up_runs = contender == ours ? 2 : 1,
                       .repetitions = contender == ours ? 5 : 3};
    add("mdspan/" + name, contender, bytes, [=] { return timed_run(run); }, how);
  };

  add_one(ours, from.where, to.where, [=](std::byte* written, std::byte* read) {
    thrust_like::copy(view_of<const From>(read, extents, from.strides),
                      view_of<To>(written, extents, to.strides));
  });
  if (std::is_same_v<From, To> && extents[0] == 1 && from.strides[2] == 1 && to.strides[2] == 1) {
    add_one("cudaMemcpy2D", from.where, to.where, [=](std::byte* written, std::byte* read) {
      finish(cudaMemcpy2DAsync(written, to.strides[1] * sizeof(To), read,
                               from.strides[1] * sizeof(To), extents[2] * sizeof(To), extents[1],
                               cudaMemcpyDefault));
    });
  }
  if (from.where != place::device && to.where != place::device) {
    add_one("memcpy", from.where, to.where,
            [=](std::byte* written, std::byte* read) { std::memcpy(written, read, bytes); });
    return;
  }
  const auto fastest = [](place where) { return where == place::device ? where : place::pinned; };
  add_one(limit_prefix + "memcpy", fastest(from.where), fastest(to.where),
          [=](std::byte* written, std::byte* read) {
            finish(cudaMemcpyAsync(written, read, bytes, cudaMemcpyDefault));
          });
}

template <class T>
void add_both_ways(const std::string& name, three extents, view_end host, three device) {
  const std::string kind = host.where == place::pinned ? "pinned" : "pageable";
  add_case<T>(kind + "_up/" + name, extents, host, {place::device, device});
  add_case<T>(kind + "_down/" + name, extents, {place::device, device}, host);
}

three by_rows(const three& extents, std::size_t pitch) { return {extents[1] * pitch, pitch, 1}; }
three by_columns(const three& extents) { return {extents[1] * extents[2], 1, extents[1]}; }

/// On the host, each row is followed by a gap as long as itself.
void add_rows(place host, std::size_t row_bytes, std::size_t total = 32 * mib) {
  const std::size_t width = row_bytes / sizeof(float);
  const three extents = {1, total / row_bytes, width};
  add_both_ways<float>(size_name(total) + "_in_rows_of_" + size_name(row_bytes), extents,
                       {host, by_rows(extents, 2 * width)}, by_rows(extents, width));
}

template <class T>
void add_transpose(std::size_t rows, std::size_t columns, place where = place::device) {
  const three extents = {1, rows, columns};
  add_case<T>((where == place::device ? "device/transpose_" : "host/transpose_") +
                  std::to_string(rows) + "x" + std::to_string(columns) + "_of_" +
                  size_name(sizeof(T)),
              extents, {where, by_rows(extents, columns)}, {where, by_columns(extents)});
}

template <class T>
void add_rows_within(place where, std::size_t width, std::size_t pitch, std::size_t total) {
  const three extents = {1, total / (width * sizeof(T)), width};
  add_case<T>(
      (where == place::device ? "device/rows_of_" : "host/rows_of_") + size_name(width * sizeof(T)),
      extents, {where, by_rows(extents, pitch)}, {where, by_rows(extents, width)});
}

struct alignas(16) four_floats {
  float values[4];
};

void add_across_the_link() {
  const three square = {1, 2048, 4096}, narrow = {1, 128 * kib, 64};
  for (const place host : {place::pageable, place::pinned}) {
    for (const std::size_t row_bytes : {16, 48, 64, 256, 4096, 65536}) add_rows(host, row_bytes);
    add_rows(host, 256, 64 * kib);
    add_rows(host, 256, mib);
    add_both_ways<float>("transpose", square, {host, by_rows(square, 4096)}, by_columns(square));
  }
  add_rows(place::pageable, 12, 24 * mib);
  add_both_ways<float>("pitched_on_device", narrow, {place::pageable, by_rows(narrow, 64)},
                       by_rows(narrow, 128));
}

void add_within_a_system() {
  add_transpose<float>(8192, 8192);
  add_transpose<float>(8191, 8193);
  add_transpose<float>(1024, 1024);
  add_transpose<float>(16 * mib, 3);
  add_transpose<float>(3, 16 * mib);
  add_transpose<std::uint8_t>(16384, 16384);
  add_transpose<std::uint16_t>(8192, 16384);
  add_transpose<double>(8192, 4096);
  add_transpose<four_floats>(4096, 4096);
  const three cube = {400, 400, 400};
  add_case<float>("device/reverse_axes_400x400x400", cube, {place::device, {160'000, 400, 1}},
                  {place::device, {1, 400, 160'000}});
  const three square = {1, 8192, 8192};
  add_case<int, float>("device/transpose_int_to_float", square,
                       {place::device, by_rows(square, 8192)}, {place::device, by_columns(square)});
  add_rows_within<float>(place::device, 4, 8, 64 * mib);
  add_rows_within<float>(place::device, 1024, 2048, 256 * mib);
  add_rows_within<float>(place::device, 1025, 2048, 256 * mib);
  add_rows_within<std::uint8_t>(place::device, 1921, 2048, 256 * mib);
  add_transpose<float>(2048, 4096, place::pageable);
  add_rows_within<float>(place::pageable, 4, 8, 32 * mib);
}

[[maybe_unused]] const bool registered = [] {
  add_across_the_link();
  add_within_a_system();
  return true;
}();

}  // namespace
}  // namespace bench
