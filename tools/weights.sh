# ./run weights DIR: trains the shipped models again, in DIR/reader and DIR/detector. Repeat it to resume.
if [[ $# -ne 1 ]]; then
  say "error: weights needs one folder, as in ./run weights new-weights."
  exit 2
fi
build_targets clocksmith
# A seed of its own keeps the clocks that users generate from counting as seen.
"$build/bin/clocksmith" train --out "$1/reader" --model oriented --view auto \
  --data render:wilder --weight 19 --data render:synclock --weight 1 --seed 7201 \
  --samples 700k --rate 5e-3 --warmup 0.02 --augment 0.8
"$build/bin/clocksmith" train --out "$1/detector" --model detector --data render:wilder-scenes \
  --samples 500k --rate 6e-3 --warmup 0.02
