from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr

from cuelab.binding import CausalInference
from cuelab.binding.causal.inference import STRATEGIES
from cuelab.binding.causal.likelihood import quadrature, tables
from tests.binding import lattice

NOISE = lattice.fibonacci_noise(24)
BUTTONS = np.array([-10.0, -5, 0, 5, 10])


@pytest.fixture(params=STRATEGIES)
def observer(request):
    return CausalInference((9.2, 2.14), 12.3, 0.6, strategy=request.param)


@pytest.mark.parametrize("draw", [lattice.random_case, lattice.edge_case])
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_random_observers_are_within_a_thousandth_of_the_lattice(strategy, draw):
    rng = np.random.default_rng(0)
    for _ in range(60):
        case = draw(strategy, rng)
        assert max(lattice.errors(*case, NOISE)) < 1e-3, case


@pytest.mark.parametrize(
    "changes",
    [
        {"p_common": 0},
        {"p_common": 1},
        {"p_common": 1e-300},
        {"p_common": 1 - 1e-15},
        {"noise": (np.inf, 2)},
        {"noise": (3, np.inf)},
        {"noise": (np.inf, np.inf)},
        {"noise": (1e-9, 5)},
        {"noise": (1e9, 5)},
        {"prior_sd": 1e12, "p_common": 1e-11},
        {"prior_sd": 1e-6},
        {"prior_mean": 1000},
    ],
    ids=str,
)
def test_so_are_the_limits(observer, changes):
    errors = lattice.errors(replace(observer, **changes), np.array([-6.0, 3]), BUTTONS, NOISE)
    assert max(errors) < 1e-3


@pytest.mark.parametrize(
    ("parameters", "stimulus", "buttons"),
    [
        (((12.4, 10.96), 0.9622, 0.003485, 0, "selection"), (-307, -375), (-4.4, -4.2)),
        (((0.1155, 0.768), 0.4564, 0.003236, 0, "matching"), (-4.693, -32.61), (-8.7, -8.6, -8.5)),
        (((9.2, 2.14), 1e-8, 0.5, 0, "selection"), (-10, 5), (-1, 1)),
        (((1e20, 2.14), 12.3, 0.5), (-10, 5), (-1, 1)),
        (((0.4035, 1.478), 1, 4.777e-289), (40.86, 101.54), (28.85, 48.08)),
        (
            ((5.945493899688668, 0.07004630975322716), 1, 0.003430934698955779),
            (240076.8220555949, 479158.0068805873),
            (357589.3982152184, 595982.3303586973),
        ),
        (
            ((0.3542269974, 28.587022), 0.2422756463, 0.9305103874),
            (25.47351274, 709212.1949),
            (41.84811142, 43.84811142),
        ),
    ],
    ids=[
        "a hard gate opens faster than its asymptotes",
        "a drawn one does",
        "a narrow prior leaves even odds",
        "a useless cue does",
        "the log odds race along the lines",
        "single precision is too coarse",
        "two steps lie close together",
    ],
)
def test_so_are_the_hard_cases(parameters, stimulus, buttons):
    case = CausalInference(*parameters), np.array(stimulus), np.array(buttons)
    assert max(lattice.errors(*case, NOISE)) < 5e-4


def test_the_integrals_agree_with_simulated_trials(observer):
    rng = np.random.default_rng(1)
    x = observer.measure(np.tile([-10, 5], (50_000, 1)), rng)
    pressed = abs(observer.estimate(x, rng)[..., None] - BUTTONS).argmin(axis=-1)
    counted = (pressed[..., None] == np.arange(5)).mean(axis=0)
    assert np.allclose(observer.choice_probabilities([-10, 5], BUTTONS), counted, atol=0.008)
    assert observer.same_probability([-10, 5]) == pytest.approx(observer.same(x, rng).mean(), 0.03)


def test_a_large_design_gives_each_condition_its_own_answer(observer):
    rng = np.random.default_rng(2)
    conditions, buttons = rng.uniform(-40, 40, (70, 2)), rng.permutation(np.arange(-30.0, 31, 3))
    together = observer.choice_probabilities(conditions, buttons)
    assert (together >= 0).all()
    assert np.allclose(together.sum(axis=-1), 1)
    for index in (0, 33, 69):
        alone, _ = lattice.answers(observer, conditions[index], np.sort(buttons), NOISE)
        assert np.allclose(together[index][:, buttons.argsort()], alone, atol=1e-3)


def test_a_lone_button_is_certain(observer):
    assert observer.choice_probabilities([3, 4], [7]).tolist() == [[1], [1]]


def test_an_estimate_stuck_between_two_buttons_goes_to_either(observer):
    senseless = replace(observer, noise=(np.inf, np.inf))
    assert np.allclose(senseless.choice_probabilities([3, 4], [-1, 1]), 0.5)


def test_repeated_and_mirrored_conditions_are_integrated_once(monkeypatch):
    sizes, usual = [], tables._chances

    def counted(model, settings, edges):
        sizes.append(len(edges))
        return usual(model, settings, edges)

    monkeypatch.setattr(tables, "_chances", counted)
    observer, buttons = CausalInference((8, 3), 14, 0.4, prior_mean=2), [-6, -2, 6, 10]
    alone = observer.choice_probabilities([2, 7], buttons)
    many = observer.choice_probabilities([[2, 7], [2, -3], [2, 7]], buttons)
    np.testing.assert_allclose(many, [alone, alone[:, ::-1], alone], atol=1e-3)
    # Only the edge on the prior's mean has no side.
    assert sizes == [6, 6 + 2]


@pytest.mark.parametrize("edge", [-2.0, 0.0, 0.003, 0.77, 1.999])
def test_the_quadrature_finds_a_step_wherever_it_is(edge):
    def step(trial, t):
        return (np.where(t < edge, -t * t / 2, quadrature.IMPOSSIBLE),) * 2

    edges, rule = np.array([[-5.0], [0], [2], [5]]), quadrature.ABSOLUTE
    area = np.exp(quadrature.refine(step, edges, rule)[1]).sum()
    assert area / np.sqrt(2 * np.pi) == pytest.approx(ndtr(edge), abs=5e-4)
