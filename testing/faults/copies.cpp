// Copies, fills and futures, while the system and the host fail under them.
#include <testing/faults/sweep.h>
#include <thrust_like/copy.h>
#include <thrust_like/equal.h>
#include <thrust_like/fill.h>
#include <thrust_like/iterator/reverse_iterator.h>
#include <thrust_like/prefetch.h>
#include <thrust_like/sequence.h>

#include <sys/wait.h>

#include <forward_list>
#include <list>
#include <numeric>

namespace faults {

/// Checks a copy in its blocking and its asynchronous form.
template <class From, class To, class Input, class Output>
void copy_both_ways(checker check, const std::string& name, const region<From>& from,
                    const region<To>& to, const std::vector<To>& expected, Input first, Input last,
                    Output out) {
  const tl::stream stream;
  check(writes(name, "copy: ", from, to, expected, [&] { tl::copy(first, last, out); }));
  check(writes(name + ", async", "copy_async: ", from, to, expected,
               [&] { tl::copy_async(tl::device.on(stream), first, last, out).get(); }));
}

void byte_copies(checker check) {
  const struct {
    tl::memory_kind from, to;
    std::size_t count;
  } routes[] = {{pageable, device, few},
                {device, pageable, few},
                {pageable, device, several_chunks},
                {device, pageable, several_chunks},
                {pinned, device, few},
                {device, pinned, few},
                {managed, device, few},
                {device, managed, several_steps},
                {managed, pageable, few},
                {device, device, few}};
  for (const auto& route : routes) {
    const numbers input = random_numbers<int>(route.count, 1);
    const region from(route.from, input);
    const region<> to(route.to, route.count);
    copy_both_ways(check, name_of(route.from) + " to " + name_of(route.to), from, to, input,
                   from.begin(), from.end(), to.begin());
  }

  const numbers input = random_numbers<int>(few, 2);
  const region host(pageable, input), both(device, input);
  for (const int shift : {1, 170}) {
    numbers expected = input;
    std::copy_backward(input.begin(), input.end() - shift, expected.end());
    copy_both_ways(check, "overlapping", host, both, expected, both.begin(), both.end() - shift,
                   both.begin() + shift);
  }
}

/// Blocking copies through one slab, and through the pipeline.
void pipelined_copies(checker check) {
  const scoped_limits limits(more_staging);
  for (const std::size_t count : {std::size_t{10'000}, worth_workers}) {
    const numbers input = random_numbers<int>(count, 8);
    for (const bool up : {true, false}) {
      const region from(up ? pageable : device, input);
      const region<> to(up ? device : pageable, input.size());
      check(writes(up ? "up" : "down", "copy: ", from, to, input, [&] { tl::copy(from, to); }));
    }
  }
}

void element_copies(checker check) {
  const numbers input = random_numbers<int>(several_chunks, 3);
  const numbers reversed(input.rbegin(), input.rend());
  const std::vector<double> wide(input.begin(), input.end());
  const region host(pageable, input), there(device, input);
  const region<> to_host(pageable, input.size()), to_device(device, input.size());
  const region<double> wide_host(pageable, input.size()), wide_device(device, input.size());

  copy_both_ways(check, "converting up", host, wide_device, wide, host.host_begin(),
                 host.host_end(), wide_device.device_begin());
  copy_both_ways(check, "converting down", there, wide_host, wide, there.device_begin(),
                 there.device_end(), wide_host.host_begin());
  copy_both_ways(check, "reversed up", host, to_device, reversed, host.host_begin(),
                 host.host_end(), tl::make_reverse_iterator(to_device.device_end()));
  const auto backward = tl::make_reverse_iterator(there.device_end());
  copy_both_ways(check, "reversed down", there, to_host, reversed, backward,
                 backward + several_chunks, to_host.host_begin());
  copy_both_ways(check, "reversed in place", host, there, reversed, backward,
                 backward + several_chunks, there.device_begin());
}

void walked_copies(checker check) {
  const numbers input = random_numbers<int>(several_chunks, 4);
  const region from(device, input);
  const region<> to(device, input.size());
  const std::forward_list<int> unmeasured(input.begin(), input.end());
  copy_both_ways(check, "unknown length", from, to, input, unmeasured.begin(), unmeasured.end(),
                 to.device_begin());

  std::list<int> list(input.size());
  check(writes("through a list", "copy_n: ", from, to, input, [&] {
    tl::copy_n(from.device_begin(), list.size(), list.begin());
    tl::copy_n(list.begin(), list.size(), to.device_begin());
  }));
}

struct large {
  int values[1200];
};

void fills(checker check) {
  const tl::stream stream;
  const auto fill_both_ways = [&]<class T>(tl::memory_kind kind, std::size_t count, T value) {
    const std::string name = "fill of " + std::to_string(sizeof(T)) + " in " + name_of(kind);
    const region<> unused(pageable, 1), to(kind, count * sizeof(T) / sizeof(int));
    numbers expected(count * sizeof(T) / sizeof(int));
    std::memcpy(expected.data(), std::vector(count, value).data(), count * sizeof(T));
    T* first = reinterpret_cast<T*>(to.begin());
    const auto policy = tl::device.on(stream);
    check(writes(name, "fill: ", unused, to, expected,
                 [&] { tl::fill(policy, first, first + count, value); }));
    check(writes(name + ", async", "fill_async: ", unused, to, expected,
                 [&] { tl::fill_async(policy, first, first + count, value).get(); }));
  };
  for (const tl::memory_kind kind : {pageable, pinned, managed, device}) {
    fill_both_ways(kind, kind == managed ? several_steps : few, 5);
  }
  fill_both_ways(device, few, 0.1);
  fill_both_ways(device, 3, large{{9, 1, 2}});
}

void small_verbs(checker check) {
  const scoped_limits limits(more_staging);
  numbers rising(several_steps);
  std::iota(rising.begin(), rising.end(), 0);
  const region host(pageable, rising), there(device, rising), shared(managed, rising);
  const region<> to(device, rising.size()), answer(pageable, 1);
  check(writes("sequence", "sequence: ", host, to, rising,
               [&] { tl::sequence(to.device_begin(), to.device_end()); }));
  check(writes("equal on the device", "equal: ", there, answer, {1}, [&] {
    *answer.begin() = tl::equal(host.begin(), host.end(), there.device_begin());
  }));
  check(writes("equal on the host", "equal: ", there, answer, {1}, [&] {
    *answer.begin() = tl::equal(there.device_begin(), there.device_end(), host.begin());
  }));
  check(writes("prefetch", "prefetch: ", host, shared, rising, [&] {
    tl::prefetch(tl::device, shared.begin(), shared.end());
    tl::prefetch(tl::host, shared.begin(), shared.end());
  }));
}

void futures(checker check) {
  const numbers input = random_numbers<int>(few, 5);
  const region from(pageable, input);
  const region<> middle(device, few), to(pageable, few);
  const tl::stream one, other;
  const auto up = [&] { return tl::copy_async(tl::device.on(one), from, middle); };
  const auto down = [&](const auto& policy) { return tl::copy_async(policy, middle, to); };
  const auto through_middle = [&](const char* name, const char* call, std::function<void()> run) {
    job work = writes(name, call, from, to, input, std::move(run));
    work.prepare = [&] { middle.reset(), to.reset(); };
    return work;
  };

  check(through_middle("after a future that it takes over", "copy_async: ", [&] {
          down(tl::device.on(other).after(up())).get();
        }).outlasting());
  check(through_middle("after a future, a stream and order_before", "", [&] {
    const auto first = up();
    first.order_before(other);
    tl::copy(tl::device.on(other).after(first, one), middle, to);
    first.get();
  }));
  check(through_middle("when_all", "copy_async: ", [&] {
    auto first = up();
    tl::when_all(std::move(first), down(tl::device.on(one))).get();
  }));
  check(
      writes("detached", "copy_async: ", from, middle, input, [&] { up().detach(); }).outlasting());

  struct source : numbers {
    std::shared_ptr<int> life;
  } moved;
  const auto life = std::make_shared<int>();
  job owning = writes("moved-in source", "copy_async: ", from, middle, input, [&] {
                 tl::copy_async(tl::device.on(one), std::move(moved), middle).detach();
               }).outlasting();
  owning.prepare = [&] { middle.reset(), moved = {input, life}; };
  owning.has_ended = [&] { return life.use_count() == (moved.life ? 2 : 1); };
  check(owning);
}

FAULTS_SWEEP({"bytes", byte_copies}, {"pipelined", pipelined_copies}, {"elements", element_copies},
             {"walked", walked_copies}, {"fills", fills}, {"small_verbs", small_verbs},
             {"futures", futures});

TEST(Faults, WithoutPinningALargeCopyIsOnePlainCopy) {
  const scoped_limits limits(small_staging);
  const region<> from(pageable, worth_workers), to(device, worth_workers);
  tl::trim();
  earn_staging();
  const fault_plan plan(no_pinning, 0, true);
  runtime::copies_queued = 0;
  tl::copy(from, to);
  EXPECT_TRUE(fault_plan::reached());
  EXPECT_EQ(runtime::copies_queued, 1);
  EXPECT_EQ(staging_bytes(), 0U);
}

TEST(Faults, WhenAllNeedsNoMemory) {
  const region<> from(pinned, few), to(device, few);
  auto first = tl::copy_async(from, to), second = tl::copy_async(from, to);
  const fault_plan plan(no_heap, 0, true);
  tl::when_all(std::move(first), std::move(second)).get();
  EXPECT_FALSE(fault_plan::reached());
}

TEST(Faults, ATransferThatIsCutShortDoesNotSpoilTheNextOnItsStream) {
  const scoped_limits limits({2, 256 * kib});
  const numbers input = random_numbers<int>(worth_workers, 6);
  const region there(device, input);
  const region<> host(pageable, input.size()), unused(device, input.size());
  const tl::stream stream;
  const auto policy = tl::device.on(stream);
  for (long turn = 0; turn < 12; ++turn) {
    numbers output(input.size());
    earn_staging();
    const stall held(stream, a_while);
    const fault_plan plan(failed_call, turn, false);
    runtime::wakes_late = true;
    const std::jthread next([&] {
      const fault_plan::shelter shelter(failed_call);
      EXPECT_TRUE(eventually(fault_plan::reached));
      tl::copy_async(policy, there, output).get();
      EXPECT_TRUE(output == input) << "turn " << turn;
    });
    EXPECT_THROW(tl::copy_async(policy, host, unused).get(), tl::system_error);
    runtime::wakes_late = false;
  }
}

/// What lasts as long as the process is made only once, so each turn has a process of its own.
void sweep_first_use(fault kind, std::size_t count) {
  constexpr int out_of_turns = 2;
  const auto first_use = [&](long turn) {
    tl::set_limits(more_staging);
    const numbers input = random_numbers<int>(count, 7);
    const region from(pageable, input);
    const region<> to(device, input.size());
    const job work = writes("first use", "copy_async: ", from, to, input, [&] {
                       const stall held = [] {
                         const fault_plan::shelter shelter(no_heap | no_thread);
                         return stall(nullptr, std::chrono::milliseconds(5));
                       }();
                       tl::copy_async(tl::device, from, to).detach();
                     }).outlasting();
    EXPECT_TRUE(attempt(work, kind, turn, false) || kind == no_heap);
    const bool reached = fault_plan::reached();
    expect_success(work);
    return testing::Test::HasFailure() ? EXIT_FAILURE : reached ? EXIT_SUCCESS : out_of_turns;
  };
  const auto each_turn = [&] {
    for (long turn = 0;; ++turn) {
      const pid_t child = fork();
      if (child == 0) _exit(first_use(turn));
      int status = -1;
      waitpid(child, &status, 0);
      if (status == 0) continue;
      std::cerr << "turn " << turn << " ended with status " << status;
      _exit(turn > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE);
    }
  };
  EXPECT_EXIT(each_turn(), testing::ExitedWithCode(out_of_turns), "");
}

TEST(FirstUse, AnyOneThreadMayFailToStart) { sweep_first_use(no_thread, worth_workers); }

#ifdef THRUST_LIKE_CPU_DEVICE  // starting CUDA for each of these turns would take a minute
TEST(FirstUse, AnyOneAllocationMayFail) { sweep_first_use(no_heap, few); }
#endif

}  // namespace faults
