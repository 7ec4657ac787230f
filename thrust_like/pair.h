// `pair` and `make_pair`.
#pragma once

#include <thrust_like/traits/tuple.h>
