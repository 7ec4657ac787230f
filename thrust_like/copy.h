// `copy`, `copy_n`, `copy_if`, `copy_async` and `route_v`.
#pragma once

#include <thrust_like/algorithm/async.h>
#include <thrust_like/algorithm/copy.h>
#include <thrust_like/algorithm/copy_if.h>
