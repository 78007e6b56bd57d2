#include "models/vlm/recompute.hpp"

#include <torch/csrc/autograd/autograd.h>
#include <torch/csrc/autograd/custom_function.h>

namespace clocksmith {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

struct Call : torch::CustomClassHolder {
  Call(const Block& run, Scope within) : block(&run), scope(std::move(within)) {}

  const Block* block;
  Scope scope;
  at::Tensor random_state;
};

at::Generator generator_for(const at::Tensor& x) {
  return at::globalContext().defaultGenerator(x.device());
}

struct Recompute : torch::autograd::Function<Recompute> {
  static at::Tensor forward(AutogradContext* node, const at::Tensor& x,
                            const std::optional<at::Tensor>& context, const c10::intrusive_ptr<Call>& call) {
    call->random_state = generator_for(x).get_state();
    at::Tensor y = (*call->block)(x, call->scope);
    call->scope.context.reset();
    node->saved_data["call"] = c10::IValue::make_capsule(call);
    node->save_for_backward({x, context.value_or(at::Tensor())});
    return y;
  }

  static variable_list backward(AutogradContext* node, const variable_list& gradients) {
    const Call& call = dynamic_cast<Call&>(*node->saved_data.at("call").toCapsule());
    const variable_list saved = node->get_saved_variables();
    const at::AutoGradMode with_gradients(true);
    const at::Tensor x = saved[0].detach().requires_grad_();
    Scope scope = call.scope;
    if (saved[1].defined()) scope.context = saved[1].detach().requires_grad_();
    generator_for(x).set_state(call.random_state);
    torch::autograd::backward({(*call.block)(x, scope)}, gradients);
    return {x.grad(), saved[1].defined() ? scope.context.grad() : at::Tensor(), {}};
  }
};

}  // namespace

at::Tensor run_again_later(const Block& block, const at::Tensor& x, const Scope& scope) {
  if (!at::GradMode::is_enabled()) return block(x, scope);
  // The block's own weights are not inputs, so without this nothing would ask for their gradients.
  const at::Tensor input = x.requires_grad() ? x : x.detach().requires_grad_();
  return Recompute::apply(input, scope.context.defined() ? std::optional(scope.context) : std::nullopt,
                          c10::make_intrusive<Call>(block, scope));
}

}  // namespace clocksmith
