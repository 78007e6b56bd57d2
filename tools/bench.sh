# ./run bench [OPTIONS]: times clocksmith beside its peers.
build_targets clocksmith read_speed
reference_python -m bench.speed --bin "$build/bin" "$@"
