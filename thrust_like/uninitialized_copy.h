// `uninitialized_copy` and `uninitialized_copy_n`.
#pragma once

#include <thrust_like/algorithm/uninitialized.h>
