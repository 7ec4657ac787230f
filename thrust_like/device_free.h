// `device_free`.
#pragma once

#include <thrust_like/memory/allocators.h>
