#include "models/vlm/family.hpp"

#include "core/error.hpp"
#include "core/text.hpp"

namespace clocksmith {

std::string Family::current_name(const std::string& name) const {
  for (const auto& [before, after] : older_names) {
    if (name.starts_with(before)) return after + name.substr(before.size());
  }
  return name;
}

Family family_of(const Json& config) {
  std::string type = config.value("model_type", "");
  if (type == "smolvlm") type = "idefics3";
  for (const auto make : {smolvlm_family, qwen_family, gemma_family, llama_family}) {
    if (make().model_type == type) return make();
  }
  throw InputError(
      strf("the model's type is {}, but must be a SmolVLM, Qwen2.5-VL, Gemma 3 or Llama 3.2 Vision, a ViT, a "
           "DINOv2 or one of timm's ResNets. Choose another model.",
           quote(type)));
}

at::Tensor cut_tiles(const at::Tensor& picture, std::int64_t side) {
  return picture.unflatten(1, {-1, side}).unflatten(0, {-1, side}).transpose(1, 2).flatten(0, 1);
}

std::string repeated(std::string_view text, std::int64_t count) {
  std::string all;
  for (; count > 0; --count) all += text;
  return all;
}

}  // namespace clocksmith
