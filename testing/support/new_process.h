// Runs part of a test in a process of its own.
#pragma once

#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>

namespace support {

/// Ends the process, with the number of failures in `body` as its status.
template <class Body>
[[noreturn]] void run_and_exit(Body body) {
  testing::TestPartResultArray failures;
  {
    using reporter = testing::ScopedFakeTestPartResultReporter;
    const reporter collector(reporter::INTERCEPT_ALL_THREADS, &failures);
    body();
  }
  for (int at = 0; at < failures.size(); ++at) std::cerr << failures.GetTestPartResult(at);
  std::exit(failures.size());  // NOLINT(concurrency-mt-unsafe): exit is part of what is tested
}

/// `body` runs in a freshly started process, which must find no failure and then exit cleanly.
template <class Body>
void expect_in_new_process(Body body) {
  EXPECT_EXIT(run_and_exit(body), testing::ExitedWithCode(0), "");
}

inline bool in_forked_child = false;

/// `body` runs in a forked child, which then exits as a program does. A hang ends it by a signal.
template <class Body>
void expect_in_forked_child(Body body) {
  const pid_t child = fork();
  if (child == 0) {
    in_forked_child = true;
    alarm(30);
    run_and_exit(body);
  }
  int status = -1;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

}  // namespace support
