// `copy`, `copy_n` and `route_v`.
#pragma once

#include <thrust_like/algorithm/copy.h>
