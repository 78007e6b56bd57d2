clocksmith_library(models TORCH
  SOURCES catalogue.cpp image_processor.cpp options.cpp reader.cpp
          detectors/detr.cpp detectors/dial_detector.cpp
          encoders/resnet.cpp encoders/vit.cpp
          nn/activation_checkpointing.cpp nn/hub_checkpoint.cpp nn/layers.cpp nn/pixels.cpp nn/safetensors.cpp
          nn/transformer.cpp nn/weights.cpp
          readers/built_in.cpp readers/dial_reader.cpp readers/encoder_reader.cpp readers/plain.cpp
          readers/orientation.cpp readers/oriented.cpp readers/polar.cpp readers/polar_trunk.cpp
          readers/rectifier.cpp readers/time_decoder.cpp
          vlm/adapter.cpp vlm/cost.cpp vlm/decoder.cpp vlm/family.cpp vlm/hands_head.cpp vlm/language_reader.cpp
          vlm/text_distribution.cpp vlm/tile_processor.cpp vlm/tokenizer.cpp vlm/trained_parts.cpp
          vlm/vlm.cpp
          vlm/families/gemma.cpp vlm/families/llama.cpp vlm/families/qwen.cpp vlm/families/smolvlm.cpp
  PUBLIC clocksmith::augment clocksmith_libtorch
  PRIVATE Boost::headers PkgConfig::icu PkgConfig::pcre2)
# The resampling loops rely on the vectoriser.
set_source_files_properties(nn/pixels.cpp PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
