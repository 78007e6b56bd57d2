#pragma once

#include <functional>

#include "core/answer.hpp"
#include "core/files.hpp"

namespace clocksmith {

/// Reads a time from an image's path within its data set. Throws BadRow where there is none, or doubt.
using NameReader = std::function<Answer(const fs::path& relative)>;

/// `pattern` is the name without its extension, made of text, `*`, {hour}, {minute} and {ampm}. With a `/`
/// it covers folders too. An empty one accepts the usual forms.
NameReader name_reader(const std::string& pattern);

/// A file name without the differences that people and systems disregard: case, and how accents and spaces
/// are encoded.
std::string fold_name(const std::string& name);

/// The split that a path names, in a folder or at the start or end of a label file's name.
std::string split_in_path(const fs::path& relative);

}  // namespace clocksmith
