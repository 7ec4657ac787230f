// `copy_batch` and `copy_batch_async`.
#pragma once

#include <thrust_like/algorithm/copy_batch.h>
