clocksmith_library(render
  SOURCES canvas.cpp clock.cpp draw.cpp font.cpp sample.cpp style.cpp
  PUBLIC clocksmith::core
  PRIVATE PkgConfig::cairo PkgConfig::freetype)
