#include "models/readers/built_in.hpp"

#include <ATen/CPUGeneratorImpl.h>

namespace clocksmith {

const Json* BuiltInReaders::config_named(const std::string& model) const {
  const auto found =
      std::ranges::find_if(configs_, [&](const Json& config) { return config.at("name") == model; });
  return found == configs_.end() ? nullptr : &*found;
}

ReaderTraits built_in_traits(double dpo_rate) {
  return {{150'000, 3e-3, 3e-3, 3e-3}, {20'000, 3e-4, 3e-4, 3e-4}, {12'800, dpo_rate, dpo_rate, dpo_rate}};
}

Json BuiltInReaders::describe(const std::string& model, const ReaderOptions& options) const {
  return DialReader::configured(*config_named(model), options, true);
}

std::shared_ptr<Reader> BuiltInReaders::create(const std::string& model, const ReaderOptions& /*options*/,
                                               std::int64_t seed) const {
  return make_(*config_named(model), at::detail::createCPUGenerator(static_cast<std::uint64_t>(seed)));
}

std::shared_ptr<Reader> BuiltInReaders::load(const Json& config, const NamedTensors& weights,
                                             const fs::path& file) const {
  auto reader = make_(config, at::detail::createCPUGenerator(0));
  copy_tensors(weights, reader->weights(), file);
  return reader;
}

}  // namespace clocksmith
