// Copies between views in a stream's order, and in graphs.
#include <testing/support/views.h>
#include <thrust_like/device_vector.h>

#include <thread>

namespace views {

using namespace support;

const four extents = {400, 360, 1, 1};
const placement rows{extents, {1, 404}, 4};
const placement columns{extents, {361, 1}, 1};
const placement short_rows{{4, 36'000, 1, 1}, {1, 8}};

/// The source gets its values only once the stream has been released.
template <class From, class To>
void check_stream_order(const placement& read, const placement& written) {
  const tl::stream stream;
  earn_staging();
  for_all_kinds([&](memory_kind from, memory_kind to) {
    const view_case<From, To> test(from, read, to, written);
    const buffer<From> late(memory_kind::device, test.input);
    const auto on_stream = tl::device.on(stream);
    tl::copy_async(on_stream, test.source_view(), test.target_view()).get();  // loads the kernels
    test.source.assign(std::vector<From>(test.input.size()));
    test.target.assign(test.guards);

    stall held(stream);
    const auto arrival =
        tl::copy_async(on_stream, late.data(), late.data() + test.input.size(), test.source.data());
    const auto copy = tl::copy_async(on_stream, test.source_view(), test.target_view());
    std::this_thread::sleep_for(a_while / 6);
    EXPECT_FALSE(held.over());
    EXPECT_FALSE(copy.ready());
    held.release();
    stream.synchronize();
    EXPECT_TRUE(test.copied());
    copy.get();
  });
}

TEST(MdspanAsync, FollowsAndHoldsItsStream) {
  check_stream_order<int, int>(rows, rows);
  check_stream_order<int, int>(short_rows, short_rows);
  check_stream_order<int, int>(rows, columns);
  check_stream_order<int, double>(columns, rows);
}

TEST(MdspanAsync, TransposesInPlace) {
  const placement from{{300, 300, 1, 1}, {1, 300}}, to{from.extents, {300, 1}};
  const std::vector<int> before = random_elements<int>(from.room(), 1);
  const tl::stream stream;
  for (const memory_kind kind : all_kinds) {
    const buffer<int> both(kind, before);
    const stall held(stream, a_while);
    tl::copy_async(tl::device.on(stream), view_of(both.data(), from), view_of(both.data(), to))
        .get();
    EXPECT_TRUE(both.values() == after_copy(before, from, before, to));
  }
}

TEST(MdspanAsync, NoSyncWaitsOnlyForPageableMemory) {
  const tl::stream stream;
  for_all_kinds([&](memory_kind from, memory_kind to) {
    const view_case<int, int> test(from, short_rows, to, short_rows);
    const auto no_sync = tl::cuda::par_nosync.on(stream);
    tl::copy(no_sync, test.source_view(), test.target_view());  // loads the kernels
    stream.synchronize();
    test.target.assign(test.guards);

    const bool waits = from == memory_kind::pageable || to == memory_kind::pageable;
    stall held(stream, waits ? a_while : a_while * 500);
    tl::copy(no_sync, test.source_view(), test.target_view());
    EXPECT_EQ(held.over(), waits);
    held.release();
    if (!waits) stream.synchronize();
    EXPECT_TRUE(test.copied());
  });
}

TEST(MdspanAsync, AViewOfAVectorWorksInThatVectorsOrder) {
  const tl::stream stream;
  const std::vector<int> input = random_elements<int>(rows.room(), 2);
  const std::vector<int> guards(columns.room());
  tl::device_vector<int> device(tl::device.on(stream), input.size(), tl::no_init);
  const stall held(stream, a_while);
  const auto arrival = tl::copy_async(tl::device.on(stream), input, device);
  std::vector<int> output = guards;
  tl::copy(view_of(device.data().get(), rows), view_of(output.data(), columns));
  EXPECT_TRUE(output == after_copy(input, rows, guards, columns));
}

#ifndef THRUST_LIKE_CPU_DEVICE
/// Captures `queue()`, calls `change()`, and replays. Returns the number of the graph's nodes.
template <class Queue, class Change>
std::size_t replay(const tl::stream& stream, Queue queue, Change change) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  std::size_t nodes = 0;
  EXPECT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  queue();
  EXPECT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  EXPECT_EQ(cudaGraphGetNodes(graph, nullptr, &nodes), cudaSuccess);
  EXPECT_EQ(cudaGraphInstantiate(&runnable, graph), cudaSuccess);
  change();
  EXPECT_EQ(cudaGraphLaunch(runnable, stream), cudaSuccess);
  stream.synchronize();
  EXPECT_EQ(cudaGraphExecDestroy(runnable), cudaSuccess);
  EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
  return nodes;
}

template <class From, class To>
void check_capture(const placement& read, const placement& written) {
  const tl::stream stream;
  for_all_kinds([&](memory_kind from, memory_kind to) {
    const view_case<From, To> test(from, read, to, written);
    test.source.assign(std::vector<From>(test.input.size()));
    bool refused = false;
    const auto queue = [&] {
      try {
        tl::copy_async(tl::device.on(stream), test.source_view(), test.target_view()).get();
      } catch (const tl::system_error&) {
        refused = true;
      }
    };
    const std::size_t nodes = replay(stream, queue, [&] { test.source.assign(test.input); });
    EXPECT_EQ(refused, from == memory_kind::pageable || to == memory_kind::pageable);
    EXPECT_EQ(refused, nodes == 0);
    EXPECT_TRUE(refused ? test.target.values() == test.guards : static_cast<bool>(test.copied()));
  });
}

TEST(MdspanAsync, AGraphReplaysAllButPageableViews) {
  check_capture<int, int>(rows, rows);
  check_capture<int, int>(short_rows, short_rows);
  check_capture<int, double>(rows, columns);
}

TEST(MdspanAsync, AGraphReplaysATranspositionInPlace) {
  const placement from{{300, 300, 1, 1}, {1, 300}}, to{from.extents, {300, 1}};
  const std::vector<int> before = random_elements<int>(from.room(), 1);
  const tl::stream stream;
  for (const memory_kind kind : {memory_kind::pinned, memory_kind::device}) {
    const buffer<int> both(kind, std::vector<int>(before.size()));
    const auto queue = [&] {
      tl::copy(tl::cuda::par_nosync.on(stream), view_of(both.data(), from),
               view_of(both.data(), to));
    };
    replay(stream, queue, [&] { both.assign(before); });
    EXPECT_TRUE(both.values() == after_copy(before, from, before, to));
  }
}
#endif

}  // namespace views
