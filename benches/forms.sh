#!/usr/bin/env bash
# The size of the example island in each form of bake, and the CPU time of baking it.
# Usage: benches/forms.sh PATH-TO-PCG FOLDER
set -euo pipefail
pcg=$1 folder=$2
world=$(dirname "$0")/../graphs/worlds/landscape.world.json
TIMEFORMAT='%R s on the clock, %U user, %S system'

while read -r name flags; do
  rm -rf "${folder:?}/$name"
  echo "$name: $flags"
  # shellcheck disable=SC2086
  time "$pcg" bake "$world" --region -4096,-4096,4096,4096 --out "$folder/$name" $flags >/dev/null
  du --summarize --bytes "$folder/$name"
done <<'FORMS'
glb --format glb
tiles --format 3dtiles --meshopt
usd --format usda --models shared
godot --format tscn --models shared
tables --format csv --axes unreal --raster ground.height.r16
ranged --format csv --axes unreal --raster ground.height.r16=0,80000
FORMS
