// The policies `host`, `device`, `cuda::par` and `cuda::par_nosync`, and bases for your own.
#pragma once

#include <thrust_like/algorithm/thrust_policies.h>
#include <thrust_like/system/policy.h>
