clocksmith_library(render
  SOURCES canvas.cpp font.cpp
          synclock/clock.cpp synclock/draw.cpp synclock/sample.cpp synclock/style.cpp
          wild/brush.cpp wild/case.cpp wild/colours.cpp wild/dial.cpp wild/dial_details.cpp wild/draw.cpp
          wild/foreground.cpp wild/grain.cpp wild/hands.cpp wild/housing.cpp wild/jumble.cpp wild/sample_clock.cpp
          wild/sample_scene.cpp wild/scene.cpp wild/style.cpp wild/surroundings.cpp
  PUBLIC clocksmith::core
  PRIVATE PkgConfig::cairo PkgConfig::freetype)
