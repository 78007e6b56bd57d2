#include "core/error.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace clocksmith {

std::string Problems::listing() const {
  const std::size_t shown = std::min<std::size_t>(messages_.size(), 200);
  std::string text = join(std::span(messages_).first(shown), "\n");
  if (shown < messages_.size()) text += strf("\n... and {} more.", messages_.size() - shown);
  return text;
}

void Problems::throw_if_any(const std::string& advice) const {
  if (messages_.empty()) return;
  const bool several = messages_.size() > 1;
  std::string text = several ? strf("{} problems:\n{}", messages_.size(), listing()) : listing();
  if (!advice.empty()) text += (several ? "\n" : " ") + advice;
  throw InputError(text);
}

}  // namespace clocksmith
