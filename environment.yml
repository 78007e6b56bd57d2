# Everything that builds, tests and lints clocksmith. `./run` creates it in .env/.
name: clocksmith
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain. The old sysroot keeps the program running on glibc 2.28 and later.
  - gxx=16.2
  - sysroot_linux-64=2.28
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - pkg-config=0.29
  - patchelf=0.19
  - xz=5.8
  # CUDA headers, so that the GPU code is compiled and linted without a GPU too.
  - cuda-cudart-dev_linux-64=13.0
  - cuda-crt-dev_linux-64=13.0
  # Libraries. Later LibTorch and Arrow need a Protobuf for which no headless OpenCV is built.
  # Cairo, pixman, FreeType, OpenCV, libjpeg-turbo and the fonts decide the rendered bytes.
  - libtorch=2.10.0=cpu_mkl*
  - cairo=1.18.6
  - pixman=0.46.4
  - freetype=2.14.3
  - libopencv=4.13.0=headless*
  - libjpeg-turbo=3.2.0
  - open-fonts=0.7.0
  - tbb-devel=2023.1
  - libboost-devel=1.91
  - hdf5=2.1=nompi*
  - highfive=3.3
  - tomlplusplus=3.3
  - nlohmann_json=3.12
  - spdlog=1.17
  - inja=3.5
  - indicators=2.3
  - plplot=5.15
  - xxhash=0.8
  - libarrow=24.0=*cpu
  - libparquet=24.0=*cpu
  - libexif=0.6
  - icu=78
  - pcre2
  - libarchive=3.8
  - libtiff=4.7
  - libwebp-base=1.6
  - expat
  - zlib
  - xorg-xorgproto
  # The Hugging Face client, for hf: names.
  - huggingface_hub=1.32
  # Tests, their independent references, and the benchmark's peers.
  - catch2=3.16
  - python=3.12
  - pip
  - pytorch=2.10.0=cpu_mkl*
  - py-opencv=4.13.0=headless*
  - torchvision=0.25=cpu*
  - pytest=9.1
  - curl
  - tidy-html5=5.9
  - h5py=3.16
  - scipy=1.18
  - einops=0.8
  - pillow=12.3
  - safetensors=0.8
  - tensorboard=2.20
  # Linters.
  - clang-tools=22.1
  - clang-22=22.1  # its headers, which clang-tidy needs
  - clang-format=22.1
  - ruff=0.16
  - mypy=1.20
  - shellcheck=0.11
