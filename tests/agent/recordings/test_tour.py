import json
import shutil
from datetime import UTC, datetime

import pytest
from PIL import Image

from agent.recordings import Camera, Pose, RecordingError

CAMERA = {"width": 32, "height": 16, "fx": 20.5, "fy": 21, "cx": 16, "cy": 8}


def test_every_column_is_read(tmp_path, tour, picture):
    image = picture(tmp_path / "rgb/1.jpg")
    Image.new("I;16", (8, 4), 1500).save(tmp_path / "1.png")
    (tmp_path / "camera.json").write_text(json.dumps(CAMERA))
    result = tour(
        "time,x,y,yaw,z,pitch,roll,place,image,depth,seen\n"
        "2024-05-14T08:38:00+02:00,1,2,0.5,1.2,0.1,-0.1,hall,rgb/1.jpg,1.png,chair 0.9|tv 2 0.3\n"
    )
    (moment,) = result.moments
    assert moment.time == datetime(2024, 5, 14, 6, 38, tzinfo=UTC).timestamp()
    assert moment.pose == Pose(1, 2, 0.5, 1.2, 0.1, -0.1)
    assert moment.place == "hall"
    assert moment.image == image.read_bytes()
    assert moment.depth == (tmp_path / "1.png").read_bytes()
    assert moment.seen == (("chair", 0.9), ("tv 2", 0.3))
    assert result.recording.utc_offset == 7200
    assert result.recording.camera == Camera(**CAMERA)
    assert not result.problems


def test_seconds_alone_are_a_tour_without_a_clock(tour):
    result = tour("time\n0\n1.5\n")
    assert result.elapsed == [0, 1.5]
    assert result.recording.utc_offset is None


def test_a_name_repeated_on_every_row_is_one_visit(tour):
    result = tour("time,place\n0,hall\n1,Hall\n2,lab\n3,hall\n")
    assert result.places == ["hall", None, "lab", "hall"]


@pytest.mark.parametrize("header", ["time,x (cm),y [mm],yaw_deg", "time,x,y,yaw\ns,cm,mm,°"])
def test_units_in_or_under_the_header_are_converted(tour, header):
    pose = tour(f"{header}\n0,150,500,180\n").moments[0].pose
    assert (pose.x, pose.y, pose.yaw) == pytest.approx((1.5, 0.5, 3.14159), abs=1e-5)


@pytest.mark.parametrize("bad", ["NaN", "inf", "#DIV/0!", ""])
def test_a_bad_pose_is_named_and_its_row_kept(tour, bad):
    result = tour(f"time,x,y,place\n0,0,0,\n1,{bad},0,lab\n2,2,0,\n")
    assert [m.pose for m in result.moments] == [Pose(0, 0), None, Pose(2, 0)]
    assert result.places[1] == "lab"
    (problem,) = result.problems
    assert problem.startswith("tour.csv line 3: x ")


def test_a_bad_yaw_leaves_the_position(tour):
    result = tour("time,x,y,yaw\n0,1,2,nan\n")
    assert result.moments[0].pose == Pose(1, 2)
    assert "yaw" in result.problems[0]


def test_bad_pictures_are_named_and_the_rest_kept(tmp_path, tour, picture):
    good = picture(tmp_path / "good.jpg")
    (tmp_path / "cut.jpg").write_bytes(good.read_bytes()[:-20])
    (tmp_path / "text.jpg").write_text("not a picture")
    result = tour("time,image,depth\n0,cut.jpg,\n1,text.jpg,\n\n2,gone.jpg,\n3,good.jpg,good.jpg\n")
    assert [bool(m.image) for m in result.moments] == [False, False, False, True]
    assert [problem.split()[2:5] for problem in result.problems] == [
        ["2:", "image", "cut.jpg"],
        ["3:", "image", "text.jpg"],
        ["5:", "image", "gone.jpg"],
        ["6:", "depth", "good.jpg"],
    ]


def test_a_path_may_not_climb_out_of_the_folder(tmp_path, load, picture):
    outside = picture(tmp_path / "outside.jpg")
    (tmp_path / "walk").mkdir()
    (tmp_path / "walk/tour.csv").write_text(f"time,image\n0,../outside.jpg\n1,{outside}\n")
    result = load(tmp_path / "walk")
    assert not result.pictures
    assert len(result.problems) == 2


def test_pictures_may_be_linked_into_the_folder(tmp_path, load, picture):
    picture(tmp_path / "disk/1.jpg")
    (tmp_path / "walk").mkdir()
    (tmp_path / "walk/rgb").symlink_to(tmp_path / "disk")
    (tmp_path / "walk/tour.csv").write_text("time,image\n0,rgb/1.jpg\n")
    assert load(tmp_path / "walk").colours == "r"


def test_a_bad_sighting_leaves_the_others(tour):
    result = tour("time,seen\n0,chair 90|plant 30%|cup|desk 0.5\n")
    assert result.moments[0].seen == (("plant", 0.3), ("desk", 0.5))
    assert len(result.problems) == 2


def test_a_stray_quote_does_not_swallow_the_rest(tour):
    assert tour('time,place\n0,"hall\n1,lab\n2,den\n').places == ["hall", "lab", "den"]


def test_a_row_of_totals_is_no_pose(tour):
    result = tour("time,x,y\n0,1,1\n1,2,2\nTotal,3,3\n")
    assert len(result.moments) == 2
    assert result.problems[0].startswith("tour.csv line 4")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not valid JSON"),
        ("[]", "not an object"),
        ('{"width": 3}', "height is missing"),
        (json.dumps(CAMERA | {"fx": 0}), "sizes and focal lengths"),
        (json.dumps(CAMERA | {"cx": None}), "cx null is not a number"),
    ],
)
def test_a_bad_camera_is_named_and_left_out(tmp_path, tour, text, cause):
    (tmp_path / "camera.json").write_text(text)
    result = tour("time\n0\n")
    assert result.recording.camera is None
    assert result.problems[0].startswith(f"camera.json: {cause}")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("time,x,y\n", "no rows"),
        ("x,y\n1,2\n", "'time' column"),
        ("time,x,x\n0,1,2\n", "two 'x' columns"),
        ("time,x (furlongs),y\n0,1,2\n", "unit"),
        ("time\nsoon\nlater\n", "line 2: 'soon'"),
        ("time,x,y\n0,1,5,2,5\n", "more cells"),
        (bytes(range(256)), "as text"),
    ],
)
def test_a_hopeless_table_is_refused_with_the_cause(tour, content, cause):
    with pytest.raises(RecordingError, match=cause):
        tour(content)


def test_the_fingerprint_ignores_names_location_and_zone(tmp_path, load, set_zone):
    text = "time,x,y,place\n2024-05-14T08:38:00,0,0,hall\n2024-05-14T08:38:01,1,0,\n"
    (tmp_path / "tour.csv").write_text(text)
    (tmp_path / "copy").mkdir()
    (tmp_path / "copy/walk.csv").write_text(text.replace("hall", "lobby"))
    here = load(tmp_path)
    set_zone("JST-9")
    there = load(tmp_path / "copy")
    assert there.recording.fingerprint == here.recording.fingerprint
    assert there.moments[0].time + there.recording.utc_offset == here.moments[0].time


@pytest.mark.parametrize("change", [("05-14", "05-15"), (",7,", ",8,"), ("cup", "mug")])
def test_another_tour_has_another_fingerprint(tour, change):
    text = "time,x,y,seen\n2024-05-14T08:38:00,7,0,cup 0.9\n"
    assert tour(text).recording.fingerprint != tour(text.replace(*change)).recording.fingerprint


def test_tours_without_clock_or_poses_are_told_apart_by_their_pictures(tmp_path, load, picture):
    for name in ("red", "blue"):
        picture(tmp_path / name / "1.jpg", name)
        (tmp_path / name / "tour.csv").write_text("time,image\n0,1.jpg\n1,gone.jpg\n")
    shutil.copytree(tmp_path / "red", tmp_path / "copy")
    red, blue, copy = (load(tmp_path / n).recording.fingerprint for n in ("red", "blue", "copy"))
    assert copy == red != blue
