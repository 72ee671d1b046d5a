"""Fits the scan model to recorded sites, and cross-validates it. See docs/recordings.md.

Each iteration localizes every query, and measures by finite differences how the log-likelihood of
each hypothesis changes with each parameter. It then minimizes the log loss of that linear model.
"""
import argparse
import json
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meter import Meter
from recordings import find_sites, map_upload, perception, read_lines
from report import distance, print_heading, print_row

Array = NDArray[np.float64]
Json = dict[str, Any]
Model = dict[str, float]

HYPOTHESIS_COUNT = 12
OFF_MAP_STRIDE = 8  # every nth query is also run on the map of another site
DIFFERENCE_STEP = 0.1  # in the logarithm of a parameter
MAX_STEP = 0.4  # likewise, per iteration
RIDGE_WEIGHT = 0.01  # keeps a parameter that the data does not constrain at its value
LABEL_ERROR_RATE = 0.01  # limits the loss of one query, as a true pose may be wrong
MIN_PROBABILITY = 1e-9
# Wide, as the true poses on a map from another day are approximate.
TOLERANCE_METRES, TOLERANCE_RADIANS = 1.0, math.radians(20)


@dataclass
class Recording:
    """Queries on one map. A true pose of None means that the robot is not on that map."""
    name: str
    directory: Path
    sites: set[str]  # that the map and the queries are from
    requests: list[Json]
    truths: list[Json | None]


@dataclass
class LinearModel:
    """Arrays by query and outcome. The last outcome is being off the map."""
    log_probabilities: Array
    is_correct: NDArray[np.bool_]
    jacobian: Array  # also by parameter


def is_correct(pose: Json | None, truth: Json | None) -> bool:
    return (pose is not None and truth is not None and distance(pose, truth) <= TOLERANCE_METRES
            and abs(math.remainder(pose["theta"] - truth["theta"], math.tau)) <= TOLERANCE_RADIANS)


def read_recordings(root: Path) -> list[Recording]:
    recordings = []
    for directory in find_sites(root):
        if (directory / "map.yaml").is_file() and (directory / "queries.jsonl").is_file():
            records = read_lines(directory / "queries.jsonl").values()
            name = directory.resolve().name
            recordings.append(Recording(name, directory, {name.split(".")[0]},
                                        [{"perception": perception(each)} for each in records],
                                        [each["truth"] for each in records]))
    return recordings or sys.exit(f"{root}: no directory has both map.yaml and queries.jsonl")


def make_off_map_recordings(recordings: list[Recording]) -> list[Recording]:
    """Pairs the queries of each site with the map of the next."""
    firsts = list({min(each.sites): each for each in reversed(recordings)}.values())
    pairs = zip(firsts, firsts[1:] + firsts[:1], strict=True) if len(firsts) > 1 else ()
    return [Recording(f"{source.name} on {target.name}", target.directory,
                      source.sites | target.sites, source.requests[::OFF_MAP_STRIDE],
                      [None] * len(source.requests[::OFF_MAP_STRIDE]))
            for source, target in pairs]


def format_model(model: Model) -> str:
    return ",".join(f"{name}={value:.3g}" for name, value in model.items())


def read_default_model() -> Model:
    with Meter() as service:
        text = next(line["scan_model"] for line in service.log() if line["event"] == "listening")
    return parse_model(text)


def parse_model(text: str) -> Model:
    return {name: float(value) for name, value in (item.split("=") for item in text.split(","))}


def scale_model(model: Model, log_factors: Array) -> Model:
    return {name: float(f"{value * np.exp(step):.3g}")
            for (name, value), step in zip(model.items(), log_factors, strict=True)}


@contextmanager
def start_service(model: Model) -> Iterator[Meter]:
    with Meter("--scan-model", format_model(model)) as service:
        yield service


def post_all(service: Meter, route: str, recording: Recording, extras: list[Json]) -> list[Json]:
    service.put("/v1/maps/site", *map_upload(recording.directory))
    return [service.post(route, json.dumps(request | extra | {"map": "site"}).encode()).json
            for request, extra in zip(recording.requests, extras, strict=True)]


def localize_all(model: Model, recordings: list[Recording]) -> list[list[Json]]:
    options = {"max_hypotheses": HYPOTHESIS_COUNT, "count": 0, "seed": 1}
    with start_service(model) as service:
        return [post_all(service, "/v1/localize", each, [options] * len(each.requests))
                for each in recordings]


def score_all(model: Model, recordings: list[Recording], poses: list[list[Json]]) -> list[Array]:
    """Returns the log-likelihoods of each recording, by query and outcome."""
    with start_service(model) as service:
        return [np.array([[*reply["log_likelihoods"], reply["off_map_log_likelihood"]]
                          for reply in post_all(service, "/v1/score", recording, extras)])
                for recording, extras in zip(recordings, poses, strict=True)]


def list_outcomes(answer: Json, truth: Json | None) -> tuple[list[Json], list[float], list[bool]]:
    """Returns the poses, probabilities and correctness of the hypotheses, padded with the truth."""
    hypotheses = answer["hypotheses"]
    padding_count = HYPOTHESIS_COUNT + 1 - len(hypotheses)
    padding = truth or {"x": 0, "y": 0, "theta": 0}
    poses = [each["pose"] for each in hypotheses] + [padding] * padding_count
    probabilities = [each["probability"] for each in hypotheses] + [0] * padding_count
    return (poses, [*probabilities, answer["off_map_probability"]],
            [is_correct(pose, truth) for pose in poses] + [truth is None])


def linearize(model: Model, recordings: list[Recording],
              answers: list[list[Json]]) -> list[LinearModel]:
    outcomes = [list(map(list_outcomes, replies, each.truths))
                for each, replies in zip(recordings, answers, strict=True)]
    poses = [[{"poses": query[0]} for query in queries] for queries in outcomes]
    models = [scale_model(model, step) for step in DIFFERENCE_STEP * np.eye(len(model))]
    base = score_all(model, recordings, poses)
    shifted = [score_all(each, recordings, poses) for each in models]
    results = []
    for index, queries in enumerate(outcomes):
        log_probabilities = np.log(np.maximum([query[1] for query in queries], MIN_PROBABILITY))
        differences = np.stack([each[index] - base[index] for each in shifted], axis=-1)
        results.append(LinearModel(log_probabilities, np.array([query[2] for query in queries]),
                                   differences / DIFFERENCE_STEP))
    return results


def compute_loss_gradient(linear: LinearModel, step: Array) -> Array:
    """The loss of a query is -log p of the correct outcomes, and -log (1 - p) of each other."""
    logits = linear.log_probabilities + linear.jacobian @ step
    probabilities = np.exp(logits - logits.max(axis=1, keepdims=True))
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    correct = (probabilities * linear.is_correct).sum(axis=1, keepdims=True) + LABEL_ERROR_RATE
    rejected = np.where(linear.is_correct, 1, 1 - probabilities + LABEL_ERROR_RATE)
    slopes = np.where(linear.is_correct, -1 / correct, 1 / rejected)
    by_logit = probabilities * (slopes - (probabilities * slopes).sum(axis=1, keepdims=True))
    return np.asarray(np.einsum("qo,qop->p", by_logit, linear.jacobian) / len(logits))


def minimize_loss(linears: list[LinearModel]) -> Array:
    """Projected gradient descent, with each parameter's step scaled as in AdaGrad."""
    merged = LinearModel(np.concatenate([each.log_probabilities for each in linears]),
                         np.concatenate([each.is_correct for each in linears]),
                         np.concatenate([each.jacobian for each in linears]))
    step = np.zeros(merged.jacobian.shape[-1])
    squared_sum = np.full_like(step, 1e-12)
    for _ in range(150):
        gradient = compute_loss_gradient(merged, step)
        gradient += 2 * RIDGE_WEIGHT * step
        squared_sum += gradient ** 2
        step = np.clip(step - 0.1 * gradient / np.sqrt(squared_sum), -MAX_STEP, MAX_STEP)
    return step


def print_accuracy(title: str, recordings: list[Recording], answers: list[list[Json]]) -> None:
    print_heading(title, "Recording", "Queries", "Found", "Localized and right",
                  "Localized and wrong", "Lost", "Mean probability")
    for recording, replies in zip(recordings, answers, strict=True):
        correct = np.array([is_correct(reply["pose"], truth)
                            for reply, truth in zip(replies, recording.truths, strict=True)])
        statuses = np.array([reply["status"] for reply in replies])
        localized = statuses == "localized"
        print_row(recording.name, len(replies), f"{correct.mean():.1%}",
                  f"{(localized & correct).mean():.1%}", (localized & ~correct).sum(),
                  f"{(statuses == 'lost').mean():.1%}",
                  f"{np.mean([reply['probability'] for reply in replies]):.1%}")


def cross_validate(model: Model, recordings: list[Recording], linears: list[LinearModel]) -> None:
    """Localizes the queries of each site with parameters whose last iteration did not use it."""
    tested: list[Recording] = []
    answers = []
    for site in sorted({site for each in recordings for site in each.sites}):
        training = [linear for each, linear in zip(recordings, linears, strict=True)
                    if site not in each.sites]
        if training:
            held_out = [each for each in recordings if each.sites == {site}]
            tested += held_out
            answers += localize_all(scale_model(model, minimize_loss(training)), held_out)
    if tested:
        print_accuracy("Leave-one-site-out cross-validation", tested, answers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path, help="a site's directory, or a directory of them")
    parser.add_argument("--iterations", type=int, default=2, choices=range(1, 21), metavar="COUNT")
    parser.add_argument("--start", type=parse_model, default={}, metavar="NAME=VALUE,...",
                        help="initial values in place of the defaults")
    arguments = parser.parse_args()
    recordings = read_recordings(arguments.recordings)
    recordings += make_off_map_recordings(recordings)
    model = read_default_model() | arguments.start
    for iteration in range(1, arguments.iterations + 1):
        answers = localize_all(model, recordings)
        print_accuracy(format_model(model), recordings, answers)
        linears = linearize(model, recordings, answers)
        if iteration == arguments.iterations:
            cross_validate(model, recordings, linears)
        model = scale_model(model, minimize_loss(linears))
    print(f"\nRELOCD_SCAN_MODEL={format_model(model)}")


if __name__ == "__main__":
    main()
