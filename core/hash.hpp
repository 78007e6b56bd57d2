#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

struct XXH3_state_s;

namespace clocksmith {

/// XXH3, 64 bits. It guards against accidents, not against forgery.
std::uint64_t hash64(std::string_view bytes);

std::string hex(std::uint64_t value);

/// The bytes of an array of plain values.
template <class T>
  requires std::is_trivially_copyable_v<T>
std::string_view bytes_of(std::span<T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

/// XXH3, 128 bits, over a sequence of parts.
class Digest {
 public:
  Digest();

  Digest& add(std::string_view bytes);

  template <class T>
    requires std::is_trivially_copyable_v<T>
  Digest& add_value(const T& value) {
    return add(bytes_of(std::span(&value, 1)));
  }

  /// 32 hexadecimal digits.
  std::string text() const;

 private:
  std::unique_ptr<XXH3_state_s, void (*)(XXH3_state_s*)> state_;
};

}  // namespace clocksmith
