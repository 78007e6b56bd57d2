# Builds with the environment in $prefix into $build. Sourced by ./run.

# Makes the environment's tools the only ones in play, whatever the caller has activated.
use_environment() {
  export PATH=$prefix/bin:$PATH PYTHONNOUSERSITE=1
  export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1 CCACHE_COMPILERCHECK=content
  export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
  unset CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH LIBRARY_PATH LD_LIBRARY_PATH
  unset CMAKE_PREFIX_PATH PKG_CONFIG_PATH PYTHONPATH PYTHONHOME
}

# Configures the folder $1, with further CMake arguments.
configure() {
  cmake -S "$root" -B "$1" -G Ninja -DCMAKE_PREFIX_PATH="$prefix" \
    -DCMAKE_C_COMPILER="$prefix/bin/gcc" -DCMAKE_CXX_COMPILER="$prefix/bin/g++" \
    -DCMAKE_CXX_COMPILER_LAUNCHER=ccache --log-level=WARNING "${@:2}"
}

# Builds the named targets. It is silent when there is nothing to do.
build_targets() (
  hold_lock "$build.lock"
  if [[ ! -f $build/build.ninja ]]; then
    configure "$build" "${cmake_arguments[@]}" >&2
  else
    # The search for new objectives always looks like work to a dry run. So it comes first, and the dry run
    # names the build file by its whole path, under which Ninja does not try to remake it.
    ninja -C "$build" --quiet build.ninja >&2 || fail "the build failed. See the messages above."
    [[ $(ninja -C "$build" -f "$build/build.ninja" -n "$@") != *"no work to do"* ]] || return 0
  fi
  # A compiler that holds LibTorch's headers needs about 1.5 GB.
  jobs=$(awk -v cores="$(nproc)" '/MemAvailable/ { n = int($2 / 1500000); print n < 1 ? 1 : n < cores ? n : cores }' /proc/meminfo)
  ninja -C "$build" -j "$jobs" "$@" >&2 || fail "the build failed. See the messages above."
) </dev/null

cmake_arguments=(-DCLOCKSMITH_VENDOR_FROM="$prefix")
