// The clock by which the library times its waits.
#pragma once

#include <thrust_like/detail/config.h>

// Its timed waits bring the steady clock and the durations. <chrono> would add calendars and their
// formatting to every file's compile time.
#include <condition_variable>

namespace THRUST_LIKE_NAMESPACE::detail {

using host_clock = std::chrono::steady_clock;

}  // namespace THRUST_LIKE_NAMESPACE::detail
