// `universal_ptr`.
#pragma once

#include <thrust_like/memory/tagged_ptr.h>
