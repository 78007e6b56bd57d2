#include "models/reader.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "models/tiny.hpp"

namespace clocksmith {

NamedTensors Reader::weights() const {
  NamedTensors all;
  for (const auto& item : named_parameters()) all[item.key()] = item.value();
  for (const auto& item : named_buffers()) all[item.key()] = item.value();
  return all;
}

std::shared_ptr<Reader> make_reader(const Json& config, std::int64_t seed) {
  const std::string name = config.value("name", "");
  if (name == "tiny") return make_tiny_reader(config, seed);
  throw InputError(
      strf("the model is {}, but must be {}. Check the name.", quote(name), alternatives(reader_names)));
}

}  // namespace clocksmith
