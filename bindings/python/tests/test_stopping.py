import _thread
import os
import signal
import threading

import pytest

import pcg
from pcg import field as f


@pytest.fixture
def endless():
    """Its first node is done at once. The rest would take minutes."""
    graph = pcg.Graph()
    first = graph.add("pointLine", id="first", count=2000)
    graph.add_output("first", first)
    noise = sum(f.fbm("worleyNoise", octaves=8, seed=it) for it in range(200))
    points = graph.add("copyToPoints", first, first)
    graph.add_output("kept", graph.add("filterByExpression", points, predicate=noise < 0))
    return graph


def soon(action):
    """It needs the GIL, so it runs only if the cook has let go of that."""
    threading.Timer(0.1, action).start()


def test_another_thread_runs_meanwhile_and_can_cancel(engine, endless, camp):
    cancel = pcg.Cancel()
    soon(cancel.cancel)
    with pytest.raises(pcg.Cancelled):
        engine.cook(endless, cancel=cancel)
    with pytest.raises(pcg.Cancelled):
        engine.cook(camp, cancel=cancel)
    assert len(engine.cook(camp).instances("tents")[0]) == 2


def test_ctrl_c_stops_a_session_which_keeps_what_it_finished(engine, endless):
    # A shell starts its background jobs with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    session = engine.session(endless)
    with pytest.raises(KeyboardInterrupt):
        session.cook(progress=lambda node: node.id == "first" and soon(_thread.interrupt_main))
    assert session.cook("first").nodes_cached == 1


def test_an_exception_in_a_callback_stops_the_cook_and_comes_out(engine, endless):
    with pytest.raises(ZeroDivisionError):
        engine.cook(endless, progress=lambda _: 1 / 0)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="only Unix forks")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_process_is_told_to_make_its_own_engine(engine, camp):
    expected = engine.cook(camp).digest()
    if (child := os.fork()) == 0:
        try:
            engine.cook(camp)
        except pcg.Error as error:
            is_right = "forked" in str(error) and pcg.Engine().cook(camp).digest() == expected
            os._exit(0 if is_right else 1)
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0
