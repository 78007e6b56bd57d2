# Gathers what the program reads at run time into share/clocksmith.
set(share ${PROJECT_BINARY_DIR}/share/clocksmith)
file(MAKE_DIRECTORY ${share}/fonts ${share}/plplot)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/presets ${share}/presets SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/weights ${share}/weights SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/experiments/studies ${share}/studies SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/analysis/report/templates ${share}/templates SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/datasets/exchange/export/llamafactory ${share}/llamafactory SYMBOLIC)

find_path(CLOCKSMITH_FONT_DIR Vollkorn-Regular.ttf PATH_SUFFIXES fonts/open-fonts REQUIRED
          DOC "The folder of conda-forge's open-fonts package")
set(fonts LICENSE Lato-Bold.ttf Lato-Light.ttf Lato-Regular.ttf IBMPlexMono-Medium.ttf
          SourceSansPro-Semibold.ttf SourceSerifPro-Bold.ttf SourceSerifPro-It.ttf SourceSerifPro-Regular.ttf
          Catamaran-Black.ttf Catamaran-Medium.ttf DavidLibre-Bold.ttf InconsolataSugar-Bold.ttf Roboto-Medium.ttf
          XITS-Bold.otf XITS-BoldItalic.otf XITS-Italic.otf)
list(TRANSFORM fonts PREPEND ${CLOCKSMITH_FONT_DIR}/)
file(COPY ${fonts} DESTINATION ${share}/fonts)

find_path(PLPLOT_DATA_DIR plxtnd5.fnt PATH_SUFFIXES share/plplot${plplot_VERSION} REQUIRED)
file(GLOB plplot_data ${PLPLOT_DATA_DIR}/*.fnt ${PLPLOT_DATA_DIR}/cmap?_default.pal)
file(COPY ${plplot_data} DESTINATION ${share}/plplot)
