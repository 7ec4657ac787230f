// `device_ptr`, `device_pointer_cast` and `raw_pointer_cast`.
#pragma once

#include <thrust_like/memory/tagged_ptr.h>
