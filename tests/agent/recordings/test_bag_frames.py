import math
from dataclasses import astuple

import numpy as np
import pytest

from agent import Manager, import_recording
from agent.recordings import Pose
from modules.protocols.alignment import Alignment
from modules.services.sight.detections import Vantage
from tests.agent.recordings.bags import OPTICAL, Bag


def pictured(result):
    return [moment.pose for moment in result.moments if moment.image]


@pytest.mark.parametrize("kind", ["ros1", "mcap"])
@pytest.mark.parametrize(
    ("links", "path"),
    [
        ([("odom", "base_link", 1)], "odom to base_link"),
        (
            [("/odom", "/base_footprint", 1), ("base_footprint", "/base_link", None)],
            "odom to base_link",
        ),
        (
            [("map", "odom", 3), ("odom", "base_footprint", 1), ("base_footprint", "base_link", 0)],
            "odom to base_link",
        ),
        ([("map", "odom", 1), ("odom", "base_link", 0)], "map to base_link"),
        ([("map", "odom", 1), ("odom", "base_link", None)], "map to base_link"),
        ([("map", "r1/odom", 2), ("r1/odom", "r1/base_link", 1)], "r1/odom to r1/base_link"),
        ([("body", "odom", -1)], "odom to body"),
        ([("world", "rover", 1), ("rover", "arm", 2), ("world", "dock", 0)], "world to rover"),
    ],
)
def test_the_path_comes_from_tf(tmp_path, load, kind, links, path):
    bag = Bag(tmp_path, kind)
    for parent, child, speed in links:
        for time in [None] if speed is None else range(6):
            bag.link(time, parent, child, x=speed * time if speed else 0)
    result = load(bag.write())
    assert [moment.pose.x for moment in result.moments] == pytest.approx(range(6))
    assert (result.recording.topics, result.problems) == ({"path": f"/tf ({path})"}, [])


def test_odometry_in_tf_is_preferred_to_a_localiser_and_can_be_asked_for(tmp_path, load):
    bag = Bag(tmp_path)
    for time in range(3):
        bag.link(time, "odom", "base_link", x=time)
        pose = bag.add("/amcl_pose", time, "geometry_msgs/msg/PoseStamped").pose
        pose.position.x, pose.orientation.w = 50, 1
    assert load(bag.write()).moments[-1].pose.x == 2
    assert load(bag.path, odometry_topic="/amcl_pose").moments[-1].pose.x == 50


def test_a_real_path_is_the_same_from_tf(shared_data, load):
    path = shared_data / "bags" / "nav2_simulated.mcap"
    odometry, tf = load(path), load(path, odometry_topic="/tf")
    assert tf.recording.topics == {"path": "/tf (odom to base_link)"}
    assert math.dist(*(astuple(r.moments[-1].pose)[:3] for r in (odometry, tf))) < 1e-6


@pytest.mark.parametrize("frame", ["camera_optical_frame", "lens", "camera_link"])
@pytest.mark.parametrize("has_odometry", [True, False])
def test_a_picture_has_the_pose_of_the_camera_on_a_turning_head(
    tmp_path, load, frame, has_odometry
):
    bag = Bag(tmp_path)
    for time in range(4):
        if has_odometry:
            bag.odometry(time, time, yaw=0.5, z=0.8, stamp=time, child_frame_id="base_link")
        else:
            bag.link(time, "odom", "base_link", x=time, z=0.8, yaw=0.5)
        bag.link(time, "base_link", "head", z=0.4, yaw=0.4 * time)
    bag.link(None, "base_link", "base_footprint", z=-0.75)
    bag.link(None, "head", "camera_link", x=0.1, pitch=0.3, roll=0.1)
    for optical in ("camera_optical_frame", "lens"):
        bag.link(None, "camera_link", optical, **OPTICAL)
    bag.raw(1.5, stamp=1.5, frame=f"/{frame}")
    result = load(bag.write())
    expected = Pose(1.5, 0, 1.1, z=1.15, pitch=0.3, roll=0.1, base_yaw=0.5, ahead=0.1, left=0)
    assert astuple(*pictured(result)) == pytest.approx(astuple(expected), abs=1e-5)
    assert result.moments[0].pose.yaw == pytest.approx(0.5)


async def test_what_is_seen_is_placed_from_where_the_camera_is(tmp_path, load, store):
    bag = Bag(tmp_path).drive(2)
    bag.link(None, "base_link", "camera", x=0.5, z=1, yaw=math.pi / 2)
    bag.raw(1, frame="camera")
    async with Manager(store, []) as manager:
        await import_recording(manager, load(bag.write()).recording)
    graph = store.view()
    vantage = Vantage(graph, graph.nodes("image")[0].id, graph.nodes("tour")[0], Alignment())
    assert vantage.sightline((0.4, 0.4, 0.6, 0.6), 2).point == pytest.approx([1, 2, 1], abs=1e-5)


def test_without_tf_a_peppers_joints_tell_where_it_looked(tmp_path, load):
    bag = Bag(tmp_path).drive(8)
    for time in range(3):
        joints = {"name": ["HeadPitch", "HeadYaw"], "position": np.array([0.2, time / 2])}
        bag.add("/joint_states", time, "sensor_msgs/msg/JointState", stamp=time, **joints)
    for time in (1, 7):
        bag.raw(time, frame="CameraTop_optical_frame")
    known, unknown = pictured(load(bag.write()))
    assert (known.yaw, known.pitch, known.z) == pytest.approx((0.5, 0.2, None))
    assert (unknown.x, unknown.yaw) == (3.5, None)


@pytest.mark.parametrize(("resumes", "x"), [(2.1, 0), (2.1, 40), (9, 6)])
def test_a_picture_in_a_jump_or_dropout_has_no_pose(tmp_path, load, resumes, x):
    bag = Bag(tmp_path)
    for n in range(21):
        bag.odometry(n / 10, 1 + n / 10)
        bag.odometry(resumes + n / 10, x + n / 10)
    bag.raw(2.05)
    result = load(bag.write())
    assert pictured(result) == [None]
    assert {3, x} <= {moment.pose.x for moment in result.moments if moment.pose}


def test_invalid_poses_are_passed_over(tmp_path, load):
    odometry, tf = Bag(tmp_path, name="odometry"), Bag(tmp_path, name="tf")
    for time, x in enumerate((1, 9, math.nan, 2)):
        odometry.odometry(time, x).orientation.w = time != 1
        tf.link(time, "odom", "base_link", x=x).rotation.w = time != 1
    for result in (load(odometry.write(), interval=1), load(tf.write(), interval=1)):
        assert [moment.pose.x for moment in result.moments] == [1, 2]
        assert len(result.problems) == 2


def test_a_source_that_never_has_a_heading_keeps_its_positions(tmp_path, load):
    bag = Bag(tmp_path)
    for time in range(2):
        bag.odometry(time, time).orientation.w = 0
    result = load(bag.write())
    assert ([m.pose for m in result.moments], result.problems) == ([Pose(0, 0), Pose(1, 0)], [])
