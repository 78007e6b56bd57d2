#pragma once

#include "models/readers/dial_reader.hpp"

namespace clocksmith {

/// The type of the readers that are trained from scratch, in one of a few named shapes.
class BuiltInReaders final : public ReaderType {
 public:
  using Make = std::shared_ptr<Reader> (*)(const Json& config, at::Generator generator);

  /// Only these readers' configs have `key`. Their names do not tell, since stored models of two kinds are
  /// called tiny.
  BuiltInReaders(std::vector<Json> configs, std::string key, Make make, ReaderTraits traits)
      : configs_(std::move(configs)), key_(std::move(key)), make_(make), traits_(traits) {}

  bool makes(const std::string& model) const override { return config_named(model) != nullptr; }
  bool owns(const Json& config) const override { return config.contains(key_); }
  ReaderTraits traits(const Json& /*config*/) const override { return traits_; }
  Json describe(const std::string& model, const ReaderOptions& options) const override;
  std::shared_ptr<Reader> create(const std::string& model, const ReaderOptions& options,
                                 std::int64_t seed) const override;
  std::shared_ptr<Reader> load(const Json& config, const NamedTensors& weights,
                               const fs::path& file) const override;

 private:
  const Json* config_named(const std::string& model) const;

  std::vector<Json> configs_;
  std::string key_;
  Make make_;
  ReaderTraits traits_;
};

/// The usual training defaults of such readers.
ReaderTraits built_in_traits(double dpo_rate);

template <class Kind>
std::shared_ptr<Reader> make_built_in(const Json& config, at::Generator generator) {
  return std::make_shared<Kind>(config, std::move(generator));
}

}  // namespace clocksmith
