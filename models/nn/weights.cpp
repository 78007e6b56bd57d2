#include "models/nn/weights.hpp"

#include "core/error.hpp"
#include "core/text.hpp"

namespace clocksmith {

void WeightStore::ignore(std::string_view part) {
  std::erase_if(untaken_, [&](const auto& entry) { return entry.first.contains(part); });
}

void WeightStore::finish() const {
  Problems problems;
  for (const auto& entry : untaken_)
    problems.add(strf("{}: the tensor {} is left over.", model_, quote(entry.first)));
  problems.throw_if_any("Use the weights that belong to this config.json.");
}

Weights Weights::operator/(std::string_view name) const {
  return Weights(*store_, strf("{}{}{}", path_, path_.empty() ? "" : ".", name));
}

bool Weights::exists() const {
  const auto below = store_->untaken_.lower_bound(path_ + ".");
  return store_->untaken_.contains(path_) ||
         (below != store_->untaken_.end() && below->first.starts_with(path_ + "."));
}

at::Tensor Weights::take(bool statistic) const {
  const auto entry = store_->untaken_.extract(path_);
  if (!entry)
    throw InputError(strf("{}: the tensor {} is missing. Use the weights that belong to this config.json.",
                          store_->model_, path_));
  at::Tensor tensor = entry.mapped();
  if (store_->copy_) {
    tensor = tensor.to(at::kFloat, false, true,
                       tensor.dim() == 4 ? at::MemoryFormat::ChannelsLast : at::MemoryFormat::Contiguous);
  }
  // A module's own names may hold no dots.
  std::string name = path_;
  std::ranges::replace(name, '.', '/');
  return statistic ? store_->register_buffer(name, tensor)
                   : store_->register_parameter(name, tensor, store_->copy_);
}

std::shared_ptr<Lora> Weights::lora_slot(const at::Tensor& weight) const {
  return store_->linears[path_] = std::make_shared<Lora>(weight);
}

NamedTensors tensors_of(const torch::nn::Module& module) {
  NamedTensors all;
  for (const auto& tensors : {module.named_parameters(), module.named_buffers()}) {
    for (const auto& item : tensors) {
      std::string name = item.key();
      std::ranges::replace(name, '/', '.');
      all[name] = item.value();
    }
  }
  return all;
}

}  // namespace clocksmith
