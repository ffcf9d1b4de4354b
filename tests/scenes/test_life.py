import json

import numpy as np
import pytest

from engine.errors import UserError
from engine.formats.patterns import read_pattern, trimmed
from engine.grid_scene import Stroke
from engine.opening import open_file
from engine.runner import Runner
from scenes.life import Life
from scenes.life.library import LIBRARY
from scenes.life.reference import evolve
from scenes.life.rule import NEIGHBOURS, Rule


def cells_of(runner):
    return runner.scene.state()["cells"]


def soup(shape, states=2, seed=0):
    random = np.random.default_rng(seed)
    cells = random.integers(0, states, shape) * (random.random(shape) < 0.5)
    return np.where(random.random(shape) < 0.25, 1, cells).astype(np.uint8)


def library_pattern(name):
    return read_pattern(LIBRARY[name].encode()).cells


@pytest.mark.parametrize(
    "shape",
    [(1, 1), (2, 3), (5, 31), (3, 32), (33, 33), (64, 64), (7, 95), (1100, 37), (61, 1031)],
)
def test_any_torus_is_exact_at_any_step_count(launch, shape):
    expected = soup(shape)
    runner = launch("life", {"cells": expected})
    for steps in (0, 1, 2, 5, 16, 33, 67):
        runner.step(steps)
        expected = evolve(expected, Rule.parse("B3/S23"), steps)
        np.testing.assert_array_equal(cells_of(runner), expected)
        assert runner.scene.population() == np.count_nonzero(expected)


def random_rules():
    random = np.random.default_rng(1)
    for states, kind in [
        (2, ""),
        (2, ""),
        (2, "H"),
        (2, "V"),
        (3, ""),
        (5, "H"),
        (6, ""),
        (256, ""),
    ]:
        birth, survival = (
            frozenset(np.flatnonzero(random.random(NEIGHBOURS[kind] + 1) < 0.45).tolist())
            for _ in range(2)
        )
        yield str(Rule(birth, survival, states, kind))


@pytest.mark.parametrize("rule", ["B36/S23", "B08/S8", "B1357/S02468", "345/2/4", *random_rules()])
def test_rules_match_numpy(launch, rule):
    parsed = Rule.parse(rule)
    expected = soup((75, 133), parsed.states)
    runner = launch("life", {"cells": expected}, rule=rule)
    for steps in (1, 2, 30):
        runner.step(steps)
        expected = evolve(expected, parsed, steps)
        np.testing.assert_array_equal(cells_of(runner), expected)


def test_r_pentomino_settles_at_116_cells(launch):
    runner = launch("life", pattern="r-pentomino", grid=640)
    runner.run(1103)
    assert runner.scene.population() == 116


def test_public_patterns_give_gollys_populations(device, demos, public_data):
    facts = json.loads((public_data / "facts.json").read_text())["files"]
    paths = sorted((public_data / "life").iterdir())
    assert paths
    for path in paths:
        fact = facts[f"life/{path.name}"]
        demo, start = open_file(path, demos)
        runner = Runner(demo, device, start=start)
        assert Rule.parse(runner.params.rule) == Rule.parse(fact["rule"])
        for generation, population in {"0": fact["live_cells"], **fact["population"]}.items():
            runner.run(int(generation) - runner.scene.steps)
            assert runner.scene.population() == population, (path.name, generation)


@pytest.mark.parametrize(
    ("name", "period"), [("glider", 4), ("spaceships", 4), ("pulsar", 3), ("pentadecathlon", 15)]
)
def test_library_oscillators_and_ships_have_their_periods(name, period):
    cells = np.pad(library_pattern(name), 8)
    shapes = [trimmed(evolve(cells, Rule.parse("life"), n)) for n in range(period + 1)]
    assert [np.array_equal(shape, shapes[0]) for shape in shapes[1:]].index(True) == period - 1


@pytest.mark.parametrize(
    ("name", "generation", "population"),
    [("diehard", 129, 2), ("diehard", 130, 0), ("glider-gun", 120, 56), ("acorn", 1000, 457)],
)
def test_library_patterns_do_what_they_are_known_for(launch, name, generation, population):
    runner = launch("life", pattern=name, grid=640)
    runner.run(generation)
    assert runner.scene.population() == population


def test_the_soup_follows_its_seed_and_density(launch):
    first, again, other = (cells_of(launch("life", seed=seed, grid=500)) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert first.mean() == pytest.approx(0.25, abs=0.004)
    assert (first & other).mean() == pytest.approx(0.25**2, abs=0.003)


def test_the_pen_draws_an_unbroken_line_across_the_seam_and_erases(launch):
    runner = launch("life", pattern="empty", grid=45)
    runner.scene.stroke(Stroke((40.2, 7.9), (50.7, 7.1)))
    assert np.argwhere(cells_of(runner)).tolist() == [[7, x] for x in [*range(6), *range(40, 45)]]
    runner.scene.stroke(Stroke((2.5, 7.5), (2.5, 7.5), shift=True))
    assert runner.scene.population() == 10


def test_changing_the_rule_keeps_the_cells(launch):
    cells = soup((40, 50), states=4)
    runner = launch("life", {"cells": cells}, rule="345/2/4")
    runner.update({"rule": "B36/S23"})
    runner.step(3)
    alive = (cells == 1).astype(np.uint8)
    np.testing.assert_array_equal(cells_of(runner), evolve(alive, Rule.parse("B36/S23"), 3))


def test_a_torus_suffix_sets_the_grid(launch):
    assert cells_of(launch("life", rule="B3/S23:T40,21")).shape == (21, 40)
    assert cells_of(launch("life", rule="B3/S23:T0,21", grid=50)).shape == (21, 50)
    with pytest.raises(UserError, match="36x9 pattern does not fit"):
        launch("life", rule="B3/S23:T30", pattern="glider-gun")


def test_an_exported_soup_keeps_its_torus(launch, device):
    runner = launch("life", {"cells": soup((30, 41), states=4)}, rule="345/2/4")
    reopened = Runner(Life, device, start=Life.parse(runner.scene.export().encode()))
    for each in runner, reopened:
        each.step(9)
    np.testing.assert_array_equal(cells_of(reopened), cells_of(runner))


def test_files_hold_the_negative_of_a_rule_that_fills_empty_space(launch, device):
    antilife = "B0123478/S01234678"
    assert Life.parse(f"x = 3, y = 1, rule = {antilife}\n3o!".encode()).settings["rule"] == "B3/S23"
    runner = launch("life", {"cells": soup((20, 20))}, rule="B0136/S258")
    reopened = Runner(Life, device, start=Life.parse(runner.scene.export().encode()))
    for each in runner, reopened:
        each.step(5)
    np.testing.assert_array_equal(cells_of(reopened), 1 - cells_of(runner))


def test_a_distant_dense_grid_is_an_even_tone_and_a_lone_cell_shows(launch):
    stripes = np.zeros((1000, 1000), np.uint8)
    stripes[:, ::2] = 1
    picture = launch("life", {"cells": stripes}).draw((93, 93)).pixels()[..., 2]
    assert picture.min() > 100
    assert np.ptp(picture) < 10
    lone = np.zeros((1000, 1000), np.uint8)
    lone[503, 505] = 1
    picture = launch("life", {"cells": lone}).draw((100, 100)).pixels()[..., 2].astype(int)
    assert picture[50, 50] > picture[20, 20] + 40


def test_trails_glow_where_cells_died_and_then_fade(launch):
    cells = np.zeros((16, 16), np.uint8)
    cells[8, 8] = 1
    runner = launch("life", {"cells": cells})
    glow = []
    for steps in (1, 10, 40):
        runner.run(steps, (16, 16))
        glow.append(runner.draw((16, 16)).pixels(linear=True)[8, 8].sum())
    assert glow[0] > 2 * glow[1] > 4 * glow[2]


@pytest.mark.parametrize(
    ("canonical", "spellings"),
    [
        (
            "B3/S23",
            ["b3/s23", "B3S23", "23/3", "S23/B3", "s32b3", "B3_S23", "B3/23", "Life", "23/3/2"],
        ),
        ("B2/S", ["/2", "B2", "b2s", "S/B2"]),
        ("/2/3", ["B2/S/3", "B2/S/C3", "g3b2s", "S/B2/G3"]),
        ("345/2/4", ["B2/S345/4", " 345 / 2 / 4 "]),
        ("B245/S3H", ["3/245h"]),
        ("12/1/5V", ["B1/S12/C5v"]),
        ("B3/S23:T30,30", ["B3/S23:t30", "23/3:T30,30"]),
    ],
)
def test_spellings(canonical, spellings):
    assert {str(Rule.parse(text)) for text in [canonical, *spellings]} == {canonical}


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("B2-a/S12", "non-totalistic"),
        ("B3/S2n3", "non-totalistic"),
        ("MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAW", "MAP"),
        ("R5,C0,M1,S34..58,B34..45,NM", "Larger than Life"),
        ("W110", "Wolfram"),
        ("WireWorld", "write a B/S rule"),
        ("B9/S23", "only 8"),
        ("B5/S2V", "only 4"),
        ("23/3/257", "2 to 256"),
        ("B3/S23:P30,30", "bounded planes"),
        ("B3/S23:K30*,20", "Klein"),
        ("B3/S23:T30+5,20", "shifted"),
        ("B3/S23:T2000000000", "32,768"),
    ],
)
def test_other_rules_are_refused_by_name(rule, cause):
    with pytest.raises(UserError, match=cause) as refusal:
        Rule.parse(rule)
    assert rule in str(refusal.value)
