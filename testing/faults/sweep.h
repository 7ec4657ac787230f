// Fails each request that a job makes in turn, and checks what is left.
#pragma once

#include <testing/faults/holdings.h>
#include <testing/support/new_process.h>
#include <thrust_like/copy.h>
#include <thrust_like/future.h>

namespace faults {

inline std::atomic<int> failures_reported = 0;

/// Whether it is `bad_alloc`. Anything else has to be the system's failure, under the call's name.
inline bool is_lack_of_memory(const std::exception_ptr& failure, const std::string& call) {
  try {
    std::rethrow_exception(failure);
  } catch (const std::bad_alloc&) {
    return true;
  } catch (const tl::system_error& error) {
    EXPECT_EQ(error.code(), std::errc::io_error) << error.what();
    EXPECT_TRUE(std::string(error.what()).starts_with("thrust_like::" + call)) << error.what();
    return false;
  }
}

/// Runs a job once, and says whether it succeeded.
inline bool attempt(const job& work, fault kind, long turn, bool lasting) {
  tl::set_failure_handler([](std::exception_ptr) { ++failures_reported; });
  failures_reported = 0;
  runtime::stopped = false;
  work.prepare();
  earn_staging();
  const bytes before = (work.keeps_contents & kind) != 0 ? work.output() : bytes();
  const long events = runtime::events;

  std::exception_ptr thrown;
  {
    const fault_plan plan(kind, turn, lasting);
    try {
      work.run();
    } catch (...) {
      thrown = std::current_exception();
    }
    if (work.outlasts_call) {
      runtime::wait_for_device();
      const bool ended = eventually([&] { return runtime::events <= events && work.has_ended(); });
      const fault_plan::shelter shelter(no_heap);
      EXPECT_TRUE(ended) << "detached work never ended";
    }
  }
  EXPECT_FALSE(runtime::unseen.any()) << "the device may still be at work";

  const int reported = failures_reported;
  const int failures = reported + (thrown ? 1 : 0);
  const bytes output = work.output();
  if (failures == 0) {
    EXPECT_TRUE(same(output, work.expected));
  } else {
    EXPECT_TRUE(fault_plan::reached());
    EXPECT_TRUE(lasting || failures == 1) << "one failure came out " << failures << " times";
    const auto guards = static_cast<std::ptrdiff_t>(work.guards);
    EXPECT_TRUE(std::equal(output.begin(), output.begin() + guards, work.expected.begin()));
    EXPECT_TRUE(std::equal(output.end() - guards, output.end(), work.expected.end() - guards));
    if (thrown && is_lack_of_memory(thrown, work.call) && (work.keeps_contents & kind) != 0) {
      EXPECT_TRUE(same(output, before)) << "bad_alloc changed the contents";
    }
    runtime::wait_for_device();
    EXPECT_TRUE(same(work.output(), output)) << "the output was written after the failure";
  }

  // Destructors need a kernel, so they cannot run if that is what failed.
  const bool destructors_ran = !runtime::stopped && reported == 0 && (!lasting || kind != no_heap);
  work.clear_up();
  const int left = work.live_elements();
  EXPECT_TRUE(left == 0 || (left > 0 && !destructors_ran)) << left << " elements are left";
  return failures == 0;
}

inline void expect_success(const job& work, fault lacking = no_fault) {
  EXPECT_TRUE(attempt(work, lacking, 0, true)) << work.name << " failed";
}

/// The first transfer that finds its stream busy pins a page for the rest of the process.
inline void pin_gate_page() {
  const tl::stream stream;
  const region<> from(pageable, few), to(device, few);
  const stall held(stream, a_while);
  tl::copy_async(tl::device.on(stream), from.begin(), from.end(), to.device_begin()).get();
}

inline void sweep(const job& work) {
  SCOPED_TRACE(work.name);
  const bytes source = work.source();
  expect_success(work);  // which also makes the few things that last as long as the process
  const auto held = holdings();
  EXPECT_EQ(held[4] + held[5], 0) << "trim left staging or cached memory";

  for (const fault kind : {failed_call, no_room, no_heap}) {
    for (const bool lasting : {false, true}) {
      for (long turn = 0; !testing::Test::HasFailure(); ++turn) {
        SCOPED_TRACE(testing::Message()
                     << "fault " << kind << (lasting ? " from" : " at") << " turn " << turn);
        const bool succeeded = attempt(work, kind, turn, lasting);
        if (!fault_plan::reached()) {
          EXPECT_TRUE(kind != failed_call || turn > 0) << "it never called the system";
          break;
        }
        if (!succeeded) expect_success(work);
        EXPECT_TRUE(eventually([&] { return holdings() == held; }))
            << testing::PrintToString(holdings()) << " against " << testing::PrintToString(held);
      }
    }
  }
  EXPECT_TRUE(same(work.source(), source));
}

class Jobs : public testing::TestWithParam<job_group> {
  scoped_limits limits_{small_staging};
};

TEST_P(Jobs, EndWellWhateverFails) {
  pin_gate_page();
  GetParam().each(sweep);
}

// In a new process, since pages that the library has pinned and threads that it has started stay.
TEST_P(Jobs, SucceedWithoutThreadsPinningOrPools) {
  expect_in_new_process(
      [] { GetParam().each([](const job& work) { expect_success(work, no_thread); }); });
  expect_in_new_process([] {
    GetParam().each([](const job& work) { expect_success(work, no_pinning); });
    GetParam().each([](const job& work) { expect_success(work, no_pools); });
  });
}

}  // namespace faults

#define FAULTS_SWEEP(...)                                                                  \
  INSTANTIATE_TEST_SUITE_P(, Jobs, testing::ValuesIn(std::vector<job_group>{__VA_ARGS__}), \
                           [](const auto& group) { return group.param.name; })
