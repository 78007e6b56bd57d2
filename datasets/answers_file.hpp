#pragma once

#include <unordered_map>

#include "core/records.hpp"
#include "datasets/dataset.hpp"
#include "datasets/real/table.hpp"

namespace clocksmith {

/// An outside model's answers, matched to the images of a data set.
class AnswersFile {
 public:
  /// Reads CSV, TSV, JSON or JSON Lines. `manifest` is an export's, or empty. Without one, a manifest.jsonl
  /// beside the file is used if there is one. `columns` is as in DataRequest.
  AnswersFile(const fs::path& path, const fs::path& manifest, std::span<const std::string> columns);

  std::size_t size() const { return entries_.size(); }

  /// One answer for each image of `wanted`, or nothing where it has none. `whole` is the data that `wanted`
  /// is part of: answers to its other images are passed over. Unknown or repeated names are InputErrors.
  std::vector<std::optional<Answer>> match(const Dataset& wanted, const Dataset& whole) const;

 private:
  struct Entry {
    std::string name, place;
    Answer answer;
  };

  void name_by_position(const Table& table, const Table& manifest);

  std::vector<Entry> entries_;
  std::unordered_map<std::string, std::string> ids_by_exported_name_;
};

/// Writes `file,prediction,confidence` as CSV, which AnswersFile reads.
void write_answers(const fs::path& path, const Dataset& data, std::span<const Prediction> predictions);

}  // namespace clocksmith
