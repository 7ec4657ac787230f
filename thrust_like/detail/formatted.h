// Builds the text of an error or a path.
#pragma once

#include <thrust_like/detail/config.h>

#include <cstdarg>
#include <cstdio>
#include <string>

namespace THRUST_LIKE_NAMESPACE::detail {

/// `printf` to a string. Adding strings up in each caller makes much more code to compile.
// NOLINTNEXTLINE(modernize-avoid-variadic-functions): the compiler checks the format
[[gnu::cold, gnu::format(printf, 1, 2)]] inline std::string formatted(const char* format, ...) {
  char text[4096];
  std::va_list values;
  va_start(values, format);
  std::vsnprintf(text, sizeof text, format, values);
  va_end(values);
  return text;
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
