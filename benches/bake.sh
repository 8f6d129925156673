#!/usr/bin/env bash
# Times a bake of SIDE × SIDE cells to GLB against cooking them alone, and gives its peak memory.
# Usage: benches/bake.sh PATH-TO-PCG WORLD CELL-SIZE SIDE [FLAGS]. It needs GNU time, and room in /dev/shm.
set -euo pipefail
pcg=$1 world=$2 edge=$(($3 * $4))
shift 4
out=$(mktemp -d -p /dev/shm)
trap 'rm -r "$out"' EXIT

measure() {
  env time -f "$1: %e s, %U s user, %S s system, %M KiB" \
    "$pcg" bake "$world" --region "0,0,$edge,$edge" "${@:2}" >/dev/null
}

for _ in 1 2 3; do
  rm -rf "$out/cells"
  measure "cook " --cook-only "$@"
  measure "bake " --out "$out/cells" "$@"
  measure "rerun" --out "$out/cells" "$@"
done
du -sh "$out/cells" | cut -f1
