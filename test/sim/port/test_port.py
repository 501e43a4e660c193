import math

import gymnasium
import numpy as np
import pytest
import shapely
from gymnasium.utils.env_checker import check_env

from auv_core.errors import InputError
from auv_core.state import RATE, VELOCITY
from auv_core.surface import observations
from auv_core.surface.scans import rays_of
from auv_core.surface.stop import Stop
from auv_core.vehicle.loading import load_any_vehicle, load_vehicle
from auv_sim import rng
from auv_sim.port.layout import OBSTACLES, QUAYS, SHIPS
from auv_sim.port.protocol import PortProtocol
from auv_sim.port.task import PortTask
from auv_sim.port.world import ROOM, YAW, PortWorld
from auv_sim.tasks.episodes import Ending
from support.files import edited_vehicle

VESSEL = load_any_vehicle("port-vessel")
OPEN = {"side": 2000, "quays": 0, "obstacles": 0, "ships": 0}


def ports(count, **conditions):
    world = PortWorld(VESSEL, PortProtocol(**conditions), count)
    world.reset(world.all_rows, rng.episode_keys(0, np.arange(count)))
    return world


def shapes(boxes):
    def polygon(x, y, cos, sin, length, width):
        return shapely.affinity.affine_transform(
            shapely.box(-length, -width, length, width), [cos, -sin, sin, cos, x, y]
        )

    return [polygon(*box) for box in boxes if box[4]]


@pytest.mark.parametrize(("mass", "turn_rate"), [(175000, 70), (350000, 7)])
def test_the_vessel_moves_by_the_papers_equations(mass, turn_rate):
    world, commands = ports(1, **OPEN, mass=mass, turn_rate=turn_rate), np.random.default_rng(0).uniform(-1, 1, (50, 2))
    world.state[0, :2] = x, y = 0.0, 0.0
    heading, speed, swing = math.pi / 2 - world.voyage[0, YAW], 0.0, 0.0  # theirs is clockwise from north
    for thrust, rudder in commands * [70000, 1]:
        world.step(np.array([[thrust, rudder]]))
        speed, swing = speed + thrust / mass * 0.2, swing - rudder * turn_rate * 1e-3 * 0.2
        x, y, heading = x + math.sin(heading) * speed * 0.2, y + math.cos(heading) * speed * 0.2, heading + swing * 0.2
    assert world.state[0, [0, 1, VELOCITY, RATE + 2]] == pytest.approx([x, y, speed, -swing])


def test_drag_gives_its_terminal_speed():
    world = ports(1, **OPEN, drag=70000 / 4)
    world.state[0, :2] = 0.0
    world.step(np.array([[70000.0, 0.0]]), 300)
    assert world.state[0, VELOCITY] == pytest.approx(2.0, rel=1e-3)


def test_ranges_and_room_agree_with_shapely_as_the_traffic_moves():
    world = ports(12)
    world.step(np.tile([3000.0, 0.02], (12, 1)), 60)
    for boxes, state, voyage, ranges in zip(world.boxes, world.state, world.voyage, world.ranges, strict=True):
        solid, here = shapely.union_all(shapes(boxes)), shapely.Point(state[:2])
        angles = voyage[YAW] + np.arange(45) * 2 * math.pi / 45
        rays = [shapely.LineString([state[:2], state[:2] + 150 * np.array([math.cos(a), math.sin(a)])]) for a in angles]
        assert ranges == pytest.approx(
            np.nan_to_num(shapely.distance(here, shapely.intersection(rays, solid)), nan=150)
        )
        assert voyage[ROOM] == pytest.approx(here.distance(solid) - 5)


def test_every_port_is_furnished_and_has_a_way_to_its_goal_that_is_often_not_straight():
    world, blocked = ports(60), 0
    used = world.boxes[:, :, 4] > 0
    assert used[:, QUAYS:OBSTACLES].sum(1).min() >= 3 and used[:, OBSTACLES:SHIPS].sum(1).mean() > 4
    assert used[:, SHIPS:].sum(1).mean() > 2.5
    for boxes, start, goal in zip(world.boxes, world.state[:, :2], world.goal, strict=True):
        solid = shapely.union_all(shapes(boxes[:SHIPS])).buffer(2 * VESSEL.radius)
        waters = shapely.get_parts(shapely.box(-300, -300, 300, 300) - solid)
        assert shapely.contains(waters, shapely.MultiPoint([start, goal])).any() and math.dist(start, goal) > 150
        blocked += solid.intersects(shapely.LineString([start, goal]))
    assert blocked > 30


def test_ships_move_and_keep_off_what_is_fixed():
    world = ports(8, duration=7200)
    before = world.boxes.copy()
    for _ in range(20):
        world.step(np.zeros((8, 2)), 50, world.all_rows)
        for boxes in world.boxes:
            assert not shapely.intersects_xy(
                shapely.union_all(shapes(boxes[:SHIPS])), boxes[SHIPS:][boxes[SHIPS:, 4] > 0, :2]
            ).any()
    assert (world.boxes[:, :SHIPS] == before[:, :SHIPS]).all() and (world.boxes[:, SHIPS] != before[:, SHIPS]).any()


@pytest.mark.parametrize("mass", [175000, 1])
def test_full_ahead_ends_in_a_collision_however_fast(mass):
    world = ports(50, mass=mass, goal_radius=0.01)
    world.step(np.tile([70000.0, 0.0], (50, 1)), 1000)
    assert (world.ending == Ending.COLLISION).all()


def test_training_never_draws_an_evaluations_port():
    assert not set(PortTask(VESSEL, PortProtocol(), 200, seed=0).world.goal[:, 0]) & set(ports(200).goal[:, 0])


def test_the_response_feature_finds_the_vessel():
    task = PortTask(
        VESSEL, PortProtocol(**OPEN, mass=700000, turn_rate=210), 1, features=[*observations.FEATURES, "response"]
    )
    for action in np.random.default_rng(0).uniform(-1, 1, (5, 1, 2)):
        task.step(action)
    assert np.exp(task.observe()[0, -2:]) == pytest.approx([0.25, 3.0], rel=0.01)


@pytest.mark.parametrize("liveliness", [0.1, 1, 10])
def test_stop_brings_any_such_vessel_to_rest(liveliness):
    world, law = ports(1, **OPEN, mass=175000 / liveliness, turn_rate=70 * liveliness), Stop(VESSEL)
    world.state[0, [0, 1, VELOCITY, RATE + 2]] = 0, 0, 4.0, 0.1
    for _ in range(900):
        world.step(law.act(world.state, None, None, 0.2))
    assert np.abs(world.state[0, [VELOCITY, RATE + 2]]).max() < 0.02


@pytest.mark.filterwarnings("ignore:.*infinity")
def test_it_is_a_gymnasium_environment_single_and_vector():
    check_env(gymnasium.make("auv/Port-v0").unwrapped, skip_render_check=True)
    env = gymnasium.make_vec("auv/Port-v0", 8, protocol="randomised")
    env.reset(seed=1)
    steps = [env.step(np.tile([1.0, 0.0], (8, 1))) for _ in range(60)]
    assert (
        steps[0][0].shape == (8, 51)
        and min(reward[terminated].min(initial=0) for _, reward, terminated, *_ in steps) < -400
    )


def test_a_fine_clockwise_scan_gives_the_nearest_reading_about_each_ray():
    angles = np.linspace(math.pi, -math.pi, 1440, endpoint=False)
    readings = np.where(np.abs(angles - math.radians(80)) < 0.01, 12.0, math.inf)
    readings[::7], readings[3::7] = math.nan, 0.0
    expected = np.where(np.arange(45) == 10, 12.0, 150.0)
    assert rays_of(readings, angles[0], angles[1] - angles[0], (0.5, 200.0), 45, 150.0) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("count", "step", "reach", "cause"),
    [
        (180, 1, 200.0, "readings for 23 of the 45"),
        (360, 1, 30.0, "reaches 30 m"),
        (0, 1, 200.0, "0 of the 45"),
        (360, 0, 200.0, "angles"),
    ],
)
def test_a_scan_that_does_not_see_enough_is_refused(count, step, reach, cause):
    with pytest.raises(InputError, match=cause):
        rays_of([20.0] * count, 0.0, math.radians(step), (0.5, reach), 45, 150.0)


def test_a_vessel_file_is_checked_and_is_not_taken_for_a_vehicle(tmp_path):
    with pytest.raises(InputError, match="turn_rate: missing"):
        load_any_vehicle(edited_vehicle(tmp_path, "port-vessel", turn_rate=None))
    with pytest.raises(InputError, match="port-vessel is a surface vessel"):
        load_vehicle("port-vessel")
