import numpy as np
import pytest
from conftest import FIXTURES, GRAPHS

import pcg

PLAYERS = [(0, 0, 0), np.array([1000, 0, 0])]


def settle(world):
    events = world.poll(*PLAYERS)
    while not world.settled:
        events += world.poll(*PLAYERS)
    return events


def only_tent(events):
    [batch] = [it for event in events for it in event.cooked.instances("tents")]
    return batch


def test_a_world_follows_two_viewers_and_recooks_only_what_an_edit_reaches(engine):
    world = engine.world(pcg.Blueprint.load(FIXTURES / "camp.world.json").with_value("$size", 2))
    world.set_input("camps", "fires", pcg.Geometry([]))
    cells = {event.cell for event in settle(world)}
    assert cells == set(world.cells_to_draw()) >= {("camps", (0, 0)), ("camps", (15, 0))}

    world.set_input("camps", "fires", pcg.Geometry([[1000, 0, 20]]))
    [event] = settle(world)
    assert list(only_tent([event]).transforms[0, 1]) == [0, 2, 0, 64]
    world.patch_image("ground.r8", np.uint8([[10]]), column=1, row=1)
    [event] = settle(world)
    assert only_tent([event]).transforms[0, 1, 3] == 10
    world.set_param("size", 3)
    tent = only_tent(settle(world))
    assert tent.transforms[0, 0, 0] == 3 and world.remove_instances(tent.channels.ids)
    [event] = settle(world)
    assert not sum(map(len, event.cooked.instances("tents")))

    world.set("camps", "grow.value", "@missing")
    events = world.update(PLAYERS[0])
    assert {type(it) for it in events} == {pcg.Failed, pcg.Evicted}
    assert events[0].error.node == "grow"


def test_a_bake_shows_progress_reuses_cells_and_removes_none_unasked(engine, tmp_path, capsys):
    island = pcg.Blueprint.load(GRAPHS / "worlds/island.world.json")
    first = engine.bake(island, (0, 0, 256, 128), tmp_path, format="pcg")
    assert first.cooked == 10 and first.manifest.exists() and "10/10" in capsys.readouterr().err
    with pytest.raises(pcg.Error, match="remove 5 of the 10 cells.*remove_others"):
        engine.bake(island, (0, 0, 128, 128), tmp_path, format="pcg", progress=False)
    steps = []
    again = engine.bake(
        island, (0, 0, 256, 128), tmp_path, format="pcg", progress=lambda *it: steps.append(it)
    )
    assert (again.reused, steps[-1], capsys.readouterr().err) == (10, (10, 10), "")
