#include <dlfcn.h>

#include "cli/commands.hpp"
#include "core/folder.hpp"
#include "core/text.hpp"

namespace clocksmith {

void* torch_function(const std::string& name) {
  const fs::path library = resource("../../lib/libclocksmith_torch_commands.so").lexically_normal();
  void* handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_GLOBAL);
  void* function = handle == nullptr ? nullptr : dlsym(handle, name.c_str());
  if (function == nullptr)
    throw std::runtime_error(strf("this needs LibTorch, which cannot be loaded: {}", dlerror()));
  return function;
}

}  // namespace clocksmith
