// `copy` and `copy_n`.
#pragma once

#include <thrust_like/algorithm/copy.h>
