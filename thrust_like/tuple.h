// `tuple`, `make_tuple`, `tie` and `get`.
#pragma once

#include <thrust_like/traits/tuple.h>
