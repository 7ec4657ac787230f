// Runs part of a test in a process of its own.
#pragma once

#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>

namespace support {

/// `body` runs in a freshly started process, which must find no failure and then exit cleanly.
template <class Body>
void expect_in_new_process(Body body) {
  const auto run = [&] {
    testing::TestPartResultArray failures;
    {
      const testing::ScopedFakeTestPartResultReporter collector(&failures);
      body();
    }
    for (int at = 0; at < failures.size(); ++at) std::cerr << failures.GetTestPartResult(at);
    std::exit(failures.size());  // NOLINT(concurrency-mt-unsafe): exit is part of what is tested
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

}  // namespace support
