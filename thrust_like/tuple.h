// `tuple`, and the functions and traits that go with it.
#pragma once

#include <thrust_like/traits/tuple.h>
