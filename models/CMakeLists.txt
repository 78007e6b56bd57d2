clocksmith_library(models TORCH
  SOURCES catalogue.cpp dial_reader.cpp encoder_reader.cpp layers.cpp options.cpp plain.cpp polar.cpp
          reader.cpp rectifier.cpp safetensors.cpp time_decoder.cpp
          pretrained/detr.cpp pretrained/pixels.cpp pretrained/published.cpp pretrained/resnet.cpp
          pretrained/transformer.cpp pretrained/vit.cpp pretrained/weights.cpp
          vlm/adapter.cpp vlm/decoder.cpp vlm/family.cpp vlm/gemma.cpp vlm/language_reader.cpp vlm/llama.cpp
          vlm/qwen.cpp vlm/recompute.cpp vlm/smolvlm.cpp vlm/tokenizer.cpp vlm/vlm.cpp
  PUBLIC clocksmith::datasets clocksmith_libtorch
  PRIVATE Boost::headers PkgConfig::icu PkgConfig::pcre2)
# The resampling loops rely on the vectoriser.
set_source_files_properties(pretrained/pixels.cpp PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
