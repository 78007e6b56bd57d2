#include "models/catalogue.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "models/detectors/dial_detector.hpp"
#include "models/readers/encoder_reader.hpp"
#include "models/readers/oriented.hpp"
#include "models/readers/plain.hpp"
#include "models/readers/polar.hpp"
#include "models/vlm/language_reader.hpp"

namespace clocksmith {
namespace {

// The first that fits counts.
constexpr std::array reader_types{polar_readers, oriented_readers, dial_detectors,
                                  plain_readers, encoder_readers,  language_readers};

const ReaderType& type_making(const std::string& model) {
  for (const auto type : reader_types) {
    if (type().makes(model)) return type();
  }
  if (is_shipped(model))
    throw InputError(
        strf("the model {} is trained already. To train it further, give it as --init.", quote(model)));
  throw InputError(
      strf("the model is {}, but must be tiny, small, oriented, plain, detector, hf:OWNER/NAME or a folder "
           "that exists. Check the name.",
           quote(model)));
}

const ReaderType& type_owning(const Json& config) {
  for (const auto type : reader_types) {
    if (type().owns(config)) return type();
  }
  throw InputError(strf("the reader {} is of no kind that this clocksmith knows. Upgrade clocksmith.",
                        json_text(config.at("name"))));
}

}  // namespace

std::shared_ptr<Reader> new_reader(const std::string& model, const ReaderOptions& options,
                                   std::int64_t seed) {
  std::shared_ptr<Reader> reader;
  with_config_of(model, [&] { reader = type_making(model).create(model, options, seed); });
  return reader;
}

Json describe_reader(const std::string& model, const ReaderOptions& options) {
  Json config;
  with_config_of(model, [&] { config = type_making(model).describe(model, options); });
  return config;
}

std::shared_ptr<Reader> saved_reader(const Json& config, const NamedTensors& weights, const fs::path& file) {
  return type_owning(config).load(config, weights, file);
}

ReaderTraits traits_of(const Json& config) {
  return type_owning(config).traits(config);
}

bool is_made_from(const Reader& reader, const std::string& model) {
  const Json config = reader.config();
  const std::string published = config.value("checksum", config.value("pretrained", ""));
  if (published.empty()) return config.at("name") == model;
  return (HubCheckpoint::is_hub_name(model) || fs::exists(fs::path(model) / "config.json")) &&
         HubCheckpoint(model).checksum() == published;
}

}  // namespace clocksmith
