// When a batch runs: its place among streams, vectors' releases and graphs.
#include <testing/support/batches.h>
#include <thrust_like/copy.h>
#include <thrust_like/copy_batch.h>
#include <thrust_like/device_vector.h>
#include <thrust_like/host_vector.h>
#include <thrust_like/iterator/constant_iterator.h>

#include <thread>

namespace {

using namespace support;
using kind = tl::memory_kind;
using enum tl::memory_kind;

TEST(BatchAsync, FollowsItsStreamAndNeedsItsDescriptorsNoLonger) {
  earn_staging();
  const tl::stream stream;
  for (const kind from : {pageable, pinned, device}) {
    for (const kind to : {pageable, device}) {
      batch work(from, to, mixed_sizes(60, 19));
      const buffer later(pinned, work.input), seen(pinned, work.before);
      work.run(tl::copy_batch_async, tl::device.on(stream)).get();  // loads the kernels
      work.target.assign(work.before);
      work.source.assign(work.before);

      stall held(stream);
      const auto copy = [&](const buffer<byte>& in, const buffer<byte>& out) {
        return tl::copy_async(tl::device.on(stream), in.data(), in.data() + work.room(),
                              out.data());
      };
      const auto filled = copy(later, work.source);
      const auto done = work.run(tl::copy_batch_async, tl::device.on(stream));
      const auto observed = copy(work.target, seen);
      std::fill(work.sources.begin(), work.sources.end(), nullptr);
      std::fill(work.destinations.begin(), work.destinations.end(), nullptr);
      EXPECT_FALSE(held.over());
      EXPECT_FALSE(done.ready());
      held.release();
      done.get();
      observed.wait();
      EXPECT_TRUE(same(seen.values(), work.expected));
    }
  }
}

TEST(BatchAsync, ReadsDescriptorsOnTheDeviceInStreamOrder) {
  const tl::stream stream;
  const batch work(device, device, mixed_sizes(60, 16));
  device_descriptors described(work);
  const tl::device_vector<long> counts = work.counts;
  described.counts = sizes(60, 0);
  described.run(tl::copy_batch_async, tl::device.on(stream)).get();  // loads the kernels

  const stall held(stream, a_while);
  tl::copy(tl::cuda::par_nosync.on(stream), counts, described.counts);
  described.run(tl::copy_batch_async, tl::device.on(stream)).get();
  EXPECT_TRUE(work.copied());
}

TEST(BatchAsync, ReleasingAVectorWaitsOnlyIfItHasABuffer) {
  earn_staging();
  const tl::stream stream;
  std::vector<tl::host_vector<byte>> vectors(9, tl::host_vector<byte>(1000, 7));
  tl::device_vector<byte> joined(8000);
  std::vector<byte*> sources, destinations;
  for (std::size_t at = 0; at < 8; ++at) {
    sources.push_back(vectors[at < 4 ? at : at + 1].data());
    destinations.push_back(joined.data().get() + 1000 * at);
  }
  const auto start = [&] {
    return tl::copy_batch_async(tl::device.on(stream), sources.data(), destinations.data(),
                                tl::make_constant_iterator(1000), 8);
  };
  start().get();

  stall held(stream);
  start().detach();
  vectors[4] = tl::host_vector<byte>();
  EXPECT_FALSE(held.over());
  const std::jthread releaser([&] {
    std::this_thread::sleep_for(a_while);
    held.release();
  });
  vectors[6] = tl::host_vector<byte>();
  EXPECT_TRUE(held.over());
  EXPECT_TRUE(same(contents(joined), bytes(8000, 7)));
}

TEST(Batch, WithinTheDeviceNosyncOnlyQueues) {
  constexpr int count = 200;
  const std::vector<int> input = random_numbers<int>(count, 1);
  const tl::device_vector<int> source = input;
  tl::device_vector<int> target(count);
  std::vector<tl::device_ptr<const int>> sources;
  std::vector<tl::device_ptr<int>> destinations;
  for (int at = 0; at < count; ++at) {
    sources.push_back(source.data() + at);
    destinations.push_back(target.data() + (count - 1 - at));
  }
  const tl::stream stream;
  const auto queue = [&] {
    tl::copy_batch(tl::cuda::par_nosync.on(stream), sources.begin(), destinations.begin(),
                   tl::make_constant_iterator(1), count);
  };
  queue();  // a first launch waits
  stream.synchronize();
  target.assign(count, 0);
  stall held(stream, std::chrono::seconds(5));
  queue();
  EXPECT_FALSE(held.over());
  held.release();
  stream.synchronize();
  EXPECT_EQ(contents(target), std::vector<int>(input.rbegin(), input.rend()));
}

TEST(Batch, FollowsTheStreamOfEachVectorThatHasOne) {
  const tl::stream one, other;
  tl::device_vector<int> left(tl::device.on(one), 4, 0), right(tl::device.on(other), 4, 0);
  const tl::device_vector<int> ones(4, 1);
  one.synchronize();
  other.synchronize();
  const stall held(other, a_while);
  tl::copy(tl::cuda::par_nosync.on(other), ones, right);

  int seen[3] = {9, 9, 9};
  const tl::device_ptr<int> sources[] = {left.data(), right.data() + 2, left.data() + 1};
  int* destinations[] = {seen, seen + 1, seen + 2};
  tl::copy_batch(sources, destinations, tl::make_constant_iterator(1), 3);
  EXPECT_EQ(std::vector(seen, seen + 3), (std::vector{0, 1, 0}));
}

#ifndef THRUST_LIKE_CPU_DEVICE
TEST(Batch, AGraphReplaysItOrHoldsNothingOfIt) {
  using tl::detail::compiles_kernels;
  const tl::stream stream;
  const auto queued = tl::cuda::par_nosync.on(stream);
  const sizes lengths = mixed_sizes(30, 16);
  const batch up(pinned, device, lengths), within(device, device, lengths);
  const batch by_device(device, device, lengths), staged(pageable, device, lengths);
  const device_descriptors described(by_device);
  cudaGraph_t graph = nullptr;

  ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  EXPECT_THROW(staged.run(tl::copy_batch, queued), tl::system_error);
  EXPECT_THROW(staged.run(tl::copy_batch_async, queued).detach(), tl::system_error);
  EXPECT_THROW(within.run(tl::copy_batch, tl::device.on(stream)), tl::system_error);
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  std::size_t nodes = 1;
  EXPECT_EQ(cudaGraphGetNodes(graph, nullptr, &nodes), cudaSuccess);
  EXPECT_EQ(nodes, 0U);
  EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);

  ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  up.run(tl::copy_batch, queued);
  within.run(tl::copy_batch_async, queued).get();
  if (compiles_kernels) described.run(tl::copy_batch_async, queued).get();
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  cudaGraphExec_t runnable = nullptr;
  ASSERT_EQ(cudaGraphInstantiate(&runnable, graph, 0), cudaSuccess);
  for (int replay = 0; replay < 2; ++replay) {
    for (const batch* work : {&up, &within, &by_device}) work->target.assign(work->before);
    ASSERT_EQ(cudaGraphLaunch(runnable, stream), cudaSuccess);
    stream.synchronize();
    EXPECT_TRUE(up.copied());
    EXPECT_TRUE(within.copied());
    EXPECT_TRUE(compiles_kernels ? by_device.copied() : by_device.untouched());
  }
  EXPECT_EQ(cudaGraphExecDestroy(runnable), cudaSuccess);
  EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
}
#endif

}  // namespace
