"""Prints the digest of each case that tests/digests.py, at the root, gives it."""

import sys

import pcg

engine = pcg.Engine()
for line in sys.stdin:
    path, *cell = line.rstrip("\n").split("\t")
    if cell:
        world = engine.world(pcg.Blueprint.load(path))
        world.update(pcg.Viewer(arc=0))
        print(world.cell(cell[0], [int(it) for it in cell[1].split(",")]).digest())
    else:
        print(engine.cook(pcg.Graph.load(path)).digest())
