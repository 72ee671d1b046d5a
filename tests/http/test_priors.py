"""`prior`: its confidence, lists of priors, and the poses of other systems."""
import math

import pytest

from answers import accepted, assert_found, assert_refused, localize, simulated
from map_files import room
from ros_messages import make_amcl_pose, make_transform_stamped

SQUARE = room(50, 50)
POSE = {"x": 1.2, "y": 1.9, "theta": 0}
LOOK_ALIKE = {"x": 3.8, "y": 3.1, "theta": math.pi}
MISMATCH = {"x": 2.5, "y": 4, "theta": 0.8}  # the scan does not fit here
AGV_POSITION = POSE | {"mapId": "hall", "mapDescription": "", "positionInitialized": True,
                       "localizationScore": 0.9, "deviationRange": 0.1}


@pytest.fixture
def perception(service):
    """A scan that fits four poses in SQUARE equally."""
    return simulated(service, POSE, SQUARE)


def localize_with_prior(service, perception, prior):
    return localize(service, perception, map=SQUARE, prior=prior) | {"diagnostics": None}


def test_only_a_confident_prior_decides_between_look_alikes(service, perception):
    default = localize_with_prior(service, perception, {"pose": POSE})
    assert default["status"] == "ambiguous"
    assert default["pose"] == pytest.approx(POSE, abs=0.1)
    assert default == localize_with_prior(service, perception, {"pose": POSE, "confidence": 0.9})
    assert_found(localize_with_prior(service, perception, {"pose": POSE, "confidence": 0.999}),
                 POSE, 0.1)


def test_a_list_of_priors(service, perception):
    def localize_near(*poses):
        return localize_with_prior(service, perception,
                                   [{"pose": pose, "confidence": 0.9999} for pose in poses])

    assert_found(localize_near(MISMATCH, POSE), POSE, 0.1)
    hypotheses = localize_near(POSE, LOOK_ALIKE)["hypotheses"]
    assert [item["probability"] for item in hypotheses[:2]] == pytest.approx([0.5] * 2, abs=0.15)
    assert localize_near() == localize_with_prior(service, perception, None)
    assert localize_near(*[POSE] * 256)["pose"] == pytest.approx(POSE, abs=0.1)


@pytest.mark.parametrize("floor", ["prior1", "prior2"])
def test_a_prior_names_its_map(service, perception, floor):
    floors = ["prior1", "prior2"]
    for name in floors:
        accepted(service.put(f"/v1/maps/{name}", SQUARE))
    for prior in ({"pose": POSE, "map": floor}, {"pose": AGV_POSITION | {"mapId": floor}}):
        answer = localize(service, perception, maps=floors, prior=[prior | {"confidence": 0.9999}])
        assert_found(answer, POSE, 0.1)
        assert answer["map"] == floor
    answer = localize(service, perception, maps=floors, prior={"pose": POSE, "confidence": 0.9999})
    assert answer["status"] == "ambiguous"


def test_sample_and_posterior_take_a_list_of_priors(service, perception):
    accepted(service.put("/v1/maps/prior1", SQUARE))
    body = {"map": "prior1", "perception": perception, "seed": 1, "prior": [
        {"pose": pose, "confidence": 0.9999, "map": "prior1"} for pose in (MISMATCH, POSE)]}
    samples = accepted(service.post("/v1/sample", body | {"count": 100}))["samples"]
    assert sum(math.hypot(x - POSE["x"], y - POSE["y"]) < 0.3 for x, y, _ in samples) >= 95
    posterior = accepted(service.post("/v1/posterior", body | {"marginal": "theta"}))
    bins = posterior["theta"]
    assert sum(probability for index, probability in enumerate(posterior["probabilities"])
               if math.cos(bins["low"] + index * bins["step"]) > 0.9) > 0.95


def test_a_prior_takes_the_covariance_of_a_ros_message(service, perception):
    variances = (0.04, 0.09, 0.01)
    message = make_amcl_pose(POSE, variances)
    matrix = [[variances[row] * (row == column) for column in range(3)] for row in range(3)]
    expected = localize_with_prior(service, perception, {"pose": POSE, "covariance": matrix})
    assert expected != localize_with_prior(service, perception, {"pose": POSE})
    for prior in ({"pose": message}, {"pose": {"op": "publish", "msg": message}}, message,
                  message["pose"]):
        assert localize_with_prior(service, perception, prior) == expected


@pytest.mark.parametrize("prior", [
    {"pose": make_amcl_pose(POSE, (0, 0, 0))},
    {"pose": make_amcl_pose(POSE, (0.25, 0.25, 0))},
    {"pose": make_amcl_pose(POSE, (-1e-15, 0.25, 1e-17))},
    {"pose": POSE, "covariance": [[0] * 3] * 3},
    {"pose": POSE | {"z": 0.2}},
    {"pose": AGV_POSITION},
    {"pose": POSE | {"mapId": "hall", "localized": True}},
    {"pose": {"map": "L1", "x": 1.2, "y": 1.9, "yaw": 0}},
    {"pose": {"t": {"sec": 1, "nanosec": 0}, "x": 1.2, "y": 1.9, "yaw": 0, "level_name": "L1",
              "obey_approach_speed_limit": False, "approach_speed_limit": 0, "index": 0}},
    {"pose": make_transform_stamped(POSE)},
])
def test_other_forms_give_the_default_prior(service, perception, prior):
    assert localize_with_prior(service, perception, prior) == localize_with_prior(
        service, perception, {"pose": POSE})


@pytest.mark.parametrize("path", ["localize", "sample", "posterior"])
@pytest.mark.parametrize("prior, status, pointer, words", [
    ({"pose": POSE, "confidence": 0.4}, 422, "/confidence", "0.5 to 0.999999"),
    ([{"pose": POSE}, {"pose": POSE, "confidence": 1}], 422, "/1/confidence", "0.999999"),
    ({"pose": make_amcl_pose(POSE, (1, 1, 1)) | {"confidence": 0.99}}, 422, "/pose/confidence",
     "beside `pose`"),
    ([{"pose": POSE, "map": "warehouse"}], 422, "/0/map", "not among"),
    ({"pose": POSE | {"yaw": 1}}, 422, "/pose/yaw", "keep one"),
    ([1, 2, 3], 422, "/0", "object"),
    ([{"pose": POSE}] * 257, 413, "", "256"),
])
def test_bad_priors_are_rejected(service, path, prior, status, pointer, words):
    body = {"map": "cross", "perception": {"points": [[2, 0]]}, "prior": prior}
    assert_refused(service.post(f"/v1/{path}", body), status, f"/prior{pointer}", words)
