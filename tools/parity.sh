# ./run parity: compares the readers and the trainer with the same things written in PyTorch.
build_targets trace
reference_python -m bench.parity --bin "$build/bin" "$@"
