// `future`, `when_all` and `set_failure_handler`.
#pragma once

#include <thrust_like/transfer/future.h>
