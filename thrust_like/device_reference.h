// `device_reference` and `raw_reference_cast`.
#pragma once

#include <thrust_like/memory/tagged_ptr.h>
