// `equal`.
#pragma once

#include <thrust_like/algorithm/equal.h>
