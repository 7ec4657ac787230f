// Settings that come from environment variables.
#pragma once

#include <thrust_like/detail/formatted.h>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <string_view>

namespace THRUST_LIKE_NAMESPACE::detail {

/// The whole number in an environment variable, or nothing if it is unset or blank.
[[gnu::cold]] inline std::optional<std::size_t> number_from_environment(const char* name,
                                                                        std::size_t most) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): there is no other way
  std::string_view text = value ? value : "";
  const char* blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  if (text.empty()) return std::nullopt;
  text = text.substr(0, text.find_last_not_of(blanks) + 1);

  std::size_t number = 0;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(&text.front(), end, number);
  if (parsed.ec == std::errc() && parsed.ptr == end && number <= most) return number;
  throw std::invalid_argument(formatted(
      "thrust_like: %s must be a whole number from 0 to %zu, not \"%s\"", name, most, value));
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
