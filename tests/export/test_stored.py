"""Links and experiment files."""

import base64
import copy
import json
import zlib
from dataclasses import fields, replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from boundarylab.core.board.payload import board, to_json
from boundarylab.core.comparison.running import run
from boundarylab.core.data.canvas import Canvas
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.painting import Painting
from boundarylab.core.data.shapes import SHAPES
from boundarylab.core.data.simulated import SIMULATIONS, Simulated
from boundarylab.core.data.sources import EXAMPLES, Builtin, File, Upload
from boundarylab.core.data.splits import Splitting
from boundarylab.core.data.steps import Step
from boundarylab.core.data.table import Reading
from boundarylab.core.errors import InputError
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.evaluation.thresholds import RULES
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.money import Money, Volume
from boundarylab.core.experiment.openings import Opening
from boundarylab.core.experiment.settings import Entry, Experiment, FeatureView, Use, lineup
from boundarylab.core.experiment.write_up import WriteUp
from boundarylab.core.export.qr import qr_code
from boundarylab.core.models.registry import CLASSIFIERS
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.jobs import JobCache
from tests.sweeps import sweep

FIXTURES = Path(__file__).parent / "version_1"
FILES = {file.digest: file for file in (File("<b>ü</b>.csv", b"a,b\n\xff\x00"), File("=1+1", b""))}

text = st.sampled_from(["<=50K", "*a*", "<b>x</b>", "=1+1", '"; import os', "a,b:c+(d)", "1", "null"]) | st.text()
texts = st.lists(text, max_size=3).map(tuple)
pairs = st.lists(st.tuples(text, text), max_size=2).map(tuple)
cost, share = st.floats(1e-9, 1e12), st.floats(0.001, 0.999)
number = st.floats(-1e200, 1e200)


def maybe(values):
    return st.none() | values


def every_field(kind, /, **parts):
    """Fails once the class gains a field that has no strategy here."""
    assert {*parts, "kind"} == {*(field.name for field in fields(kind)), "kind"}
    return st.builds(kind, **parts)


def values_of(parameter):
    stops = st.sampled_from(parameter.stops())
    return stops | st.floats(parameter.low, parameter.high) if type(parameter).__name__ == "Real" else stops


def specs(name):
    values = {parameter.name: values_of(parameter) for parameter in CLASSIFIERS[name].all_parameters}
    return st.fixed_dictionaries(values).map(lambda chosen: ModelSpec(name, tuple(chosen.items())))


# fmt: off
readings = every_field(
    Reading, separator=maybe(st.sampled_from(",;\t ")), header_row=maybe(st.integers(0, 99)), encoding=maybe(text),
    decimal=maybe(st.sampled_from(".,")), sheet=maybe(text), missing=maybe(texts), day_first=maybe(st.booleans()),
    kinds=st.lists(st.tuples(text, st.sampled_from(["number", "id"])), max_size=2).map(tuple),
    names=pairs, as_written=texts, any_case=texts, skip_unreadable=st.booleans(), rules=st.sampled_from([1, 2, 3]),
    year_first=st.booleans(),
)
uploads = every_field(Upload, title=text, digest=st.sampled_from(list(FILES)), reading=readings)
sources = st.one_of(
    uploads,
    every_field(
        Generated, shape=st.sampled_from(list(SHAPES)), rows=st.integers(20, 9999), noise=share, classes=st.just(2),
        balance=maybe(st.floats(0.01, 0.9)), label_noise=st.floats(0, 0.5), stretch=st.floats(1, 99),
        noise_columns=st.integers(0, 9),
    ),
    every_field(Simulated, name=st.sampled_from(list(SIMULATIONS)), rows=st.integers(20, 999), noise=share),
    every_field(Builtin, name=st.sampled_from(list(EXAMPLES))),
    every_field(Canvas, classes=st.integers(2, 6), size=st.floats(1, 99)),
)
none, column = st.none(), text.filter(bool)
splits = st.one_of(
    every_field(
        Splitting, mode=mode, validation=st.floats(0.05, 0.5), test=st.floats(0, 0.4), folds=st.integers(2, 20),
        group=group, date=date, at_random=st.booleans(), repeats=st.integers(1, 20),
        duplicates_together=maybe(st.booleans()), test_file=test_file, checked=st.booleans(),
        seed_seals=st.booleans(), let_cross=st.lists(st.sampled_from(["runs", "near-copies"])).map(tuple),
    )
    for mode, test_file in ((st.sampled_from([None, "holdout", "cv", "train"]), none), (st.just("file"), uploads))
    for group, date in ((maybe(column), none), (none, column), (st.just("id"), st.just("day")))
)
decisions = st.one_of(
    every_field(
        Decision, positive=maybe(text), against_rest=st.booleans(), false_alarm=cost, miss=cost, threshold=threshold,
        confidence=st.just(0.0) | st.floats(0.5, 0.999),
        rule=rule, level=maybe(share), shared=st.booleans(), miss_column=maybe(text), prevalence=maybe(share),
        matrix=maybe(st.tuples(*[st.tuples(cost, cost, cost)] * 3)), gain=cost, gain_column=gain_column,
        contact=contact, top=maybe(st.integers(1, 999)), review_cost=review_cost, review_above=review_above,
        one_threshold=st.booleans(),
    )
    for threshold, rule, review_cost, review_above in (
        (maybe(number), none, maybe(cost), none),
        (maybe(st.floats(0.5, 1)), none, cost, st.floats(0, 0.5)),
        (none, st.sampled_from(list(RULES)), none, none),
    )
    for gain_column, contact in ((none, st.just(False)), (column, st.booleans()))
)
steps = every_field(
    Step, formula=st.sampled_from(["a > 1", "`<b>ü</b>` + 1", "x == '\"; import os'"]), on=st.booleans(),
    name=maybe(st.sampled_from(["a", "=1+1", "*a*"])), kind=maybe(st.sampled_from(["category", "number"])),
)
tasks = every_field(
    TargetSpec, steps=st.lists(steps, max_size=2).map(tuple),
    target=maybe(text), features=maybe(texts), cut=maybe(number), dropped=texts, labels=texts,
    scores=texts, groups=st.lists(texts, max_size=2).map(tuple), class_names=pairs, keep=texts,
    pool_levels=st.booleans(), left_out=texts, challengers=st.booleans(), absent=texts, turned=texts,
    by_rarity=st.booleans(), rare_levels_apart=st.booleans(), rules=st.sampled_from([2, 3]),
)
experiments = every_field(
    Experiment, source=sources, split=splits, decision=decisions, models=st.just(()), best_possible=st.booleans(),
    task=tasks,
    uses=st.lists(every_field(Use, task=tasks, split=splits, seed=st.just(1), reading=readings), max_size=1).map(tuple),
    view=every_field(
        FeatureView, kind=st.sampled_from(["map", "all", "pair", "pca", "lda", "scores"]),
        axes=maybe(st.tuples(text, text)),
        row=maybe(st.integers(0, 10**6)), held=st.lists(st.tuples(text, text | number), max_size=2).map(tuple),
        colour=maybe(text), chart=maybe(st.sampled_from(["cost", "lift"])), bins=st.booleans(),
        resamples=st.booleans(),
    ),
    painting=every_field(
        Painting, points=st.lists(st.tuples(number, number, text, st.integers(0, 999)), max_size=3).map(tuple),
        erased=st.lists(st.integers(0, 10**6), max_size=3).map(tuple),
    ),
    seed=st.integers(0, 2**31 - 1), chosen=maybe(st.integers(0, 11)), pinned=texts,
    write_up=every_field(
        WriteUp, title=text, notes=text, breakdowns=pairs, with_rows=st.booleans(),
        segments=st.lists(st.tuples(st.tuples(text, text, maybe(text | number))), max_size=2).map(tuple),
    ),
    money=every_field(
        Money, currency=st.sampled_from(["", "€", "<b>x</b>"]),
        volume=maybe(every_field(Volume, count=st.integers(1, 10**12), noun=st.text(max_size=9), period=st.just(""))),
    ),
    sizing=st.sampled_from(["auto", "quick", "full", "fixed"]), offered=texts,
    openings=st.lists(st.builds(Opening, table=text, model=text, cut_off=text), max_size=2).map(tuple),
)
# fmt: on


@pytest.mark.slow
@pytest.mark.parametrize("name", CLASSIFIERS)
@settings(max_examples=8, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(experiment=experiments, data=st.data())
def test_any_experiment_comes_back_from_its_link_and_its_file(name, experiment, data):
    entry = Entry(data.draw(st.integers(0, 11)), "m" + data.draw(text)[:39], data.draw(specs(name)))
    experiment = replace(experiment, models=(entry,)).adding(ModelSpec("knn"))
    wordless = replace(experiment, write_up=replace(experiment.write_up, title="", notes=""))
    assert stored.from_link(stored.to_link(experiment)) == wordless
    opened, files = stored.from_file(stored.to_file(experiment, FILES))
    assert opened == experiment
    assert {d: (f.name, f.data) for d, f in files.items()} == {
        upload.digest: (FILES[upload.digest].name, FILES[upload.digest].data) for upload in experiment.uploads
    }


def unpacked(link):
    return zlib.decompress(base64.urlsafe_b64decode(link[2:] + "==")).decode()


def packed(plain, version=1):
    data = plain if isinstance(plain, bytes) else json.dumps(plain).encode()
    return f"{version}." + base64.urlsafe_b64encode(zlib.compress(data)).decode()


def test_a_link_holds_neither_the_title_nor_the_notes_of_the_report():
    text = unpacked(stored.to_link(Experiment(write_up=WriteUp("Layoffs", "Do not tell the Leeds office."))))
    assert "Layoffs" not in text and "Leeds" not in text


def test_the_members_of_a_vote_do_not_lean_on_defaults():
    link = stored.to_link(Experiment(models=lineup([ModelSpec.parse("voting:members=knn+lda")])))
    assert "n_neighbors=15" in unpacked(link)


def test_a_link_holds_no_uploaded_rows(compared, shop):
    shop.to_csv("shop.csv", index=False)
    comparison, _ = compared("shop.csv", "--target", "churn", "--model", "baseline")
    link = stored.to_link(comparison.experiment)
    cells = {str(cell) for name in ("spend", "plan", "note", "joined", "churn") for cell in shop[name].dropna()}
    assert "shop.csv" in unpacked(link)
    assert [cell for cell in cells if cell in unpacked(link)] == []
    with pytest.raises(InputError, match=r"needs the file 'shop\.csv'"):
        run(stored.from_link(link), {}, JobCache())


def test_a_full_board_fits_in_a_qr_code():
    experiment = Experiment(models=lineup([ModelSpec(name) for name in list(CLASSIFIERS)[-12:]]))
    assert qr_code(f"http://classroom:8501/?e={stored.to_link(experiment)}").startswith("data:image/png")
    assert qr_code("x" * 3000) == ""


LINK, SAVED = stored.to_link(Experiment()), stored.to_file(Experiment(Upload("a", next(iter(FILES)))), FILES)


@pytest.mark.parametrize(
    ("link", "message"),
    [
        (f"{stored.VERSION + 1}{LINK[1:]}", "newer Boundary Lab"),
        ("0" + LINK[1:], "damaged"),
        ("hello", "damaged"),
        ("1.é", "damaged"),
        (LINK[:50] + LINK[51:], "damaged"),
        (LINK + "A" * 40_000, "longer than the limit"),
        (packed(b" " * 10**7), "more than the limit"),
        (packed(b"[" * 100_000), "damaged"),
        (packed([]), "damaged"),
        (packed({"seed": -1}), "The seed cannot be -1"),
        (packed({"source": {"kind": "generated", "rows": 10**9}}), "rows cannot be"),
        (packed({"source": {"kind": "upload", "title": "a", "digest": 1}}), "'digest' is not valid"),
        (packed({"source": {"kind": "url"}}), "'source' is not valid"),
        (packed({"split": {"date": ""}}), "column with no name"),
        (packed({"colour": "red"}), "'colour' is not valid"),
        (packed({"models": [{"slot": 0, "title": "a", "spec": "knn:n_neighbors=0"}]}), "n_neighbors cannot be '0'"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_link_says_what_is_wrong(link, message):
    with pytest.raises(InputError, match=message):
        stored.from_link(link)


def test_a_link_or_file_that_is_cut_short_anywhere_is_refused():
    for end in range(len(LINK)):
        with pytest.raises(InputError, match="damaged or incomplete"):
            stored.from_link(LINK[:end])
    for end in range(len(SAVED)):
        with pytest.raises(InputError, match="damaged or incomplete" if end > 40 else None):
            stored.from_file(SAVED[:end])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": stored.VERSION + 1}, "newer Boundary Lab"),
        ({"version": "1"}, "damaged"),
        ({"format": "other"}, "not a Boundary Lab experiment"),
        ({"experiment": None}, "damaged"),
        ({"files": []}, "damaged"),
        ({"files": {next(iter(FILES)): {"name": "a", "zlib_base64": "eJwDAAAAAAE="}}}, "damaged"),
    ],
)
def test_a_bad_file_says_what_is_wrong(change, message):
    with pytest.raises(InputError, match=message):
        stored.from_file(json.dumps(json.loads(SAVED) | change).encode())


def test_a_file_whose_data_is_over_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(stored, "MAX_BYTES", 3)
    with pytest.raises(InputError, match="more than the limit of 3 bytes"):
        stored.from_file(SAVED)


def places(value, path=()):
    """Every place in a JSON value, but only the first of a long list's items."""
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value) if len(value) < 5 else 1):
            yield from places(value[key], (*path, key))


WRONG = [None, True, -1, 0, 10**30, 1e299, float("nan"), "", "x1", "\ud800", "\0", [], [[]], ["x1", "x1"], {}]


@pytest.mark.slow
@pytest.mark.parametrize("start", sweep(["file", "link", "canvas"], 1))
def test_any_wrong_value_is_refused_in_words_or_else_gives_a_board(start):
    experiment, files = stored.from_file((FIXTURES / "experiment.json").read_bytes())
    if start != "file":
        experiment = stored.from_link((FIXTURES / "links.txt").read_text().split()[0])
    if start == "canvas":
        points = tuple((float(n), float(n % 3), "AB"[n % 2], n // 2) for n in range(10))
        experiment = replace(experiment.on(Canvas()), painting=Painting(points))
    plain = json.loads(unpacked(stored.to_link(replace(experiment, models=lineup([ModelSpec("baseline")])))))
    job_cache, seen, crashes = JobCache(), set(), []
    for *path, last in filter(None, places(plain)):
        for wrong in WRONG:
            inner = changed = copy.deepcopy(plain)
            for key in path:
                inner = inner[key]
            inner[last] = wrong
            try:
                comparison = run(stored.from_link(packed(changed, stored.VERSION)), files, job_cache)
                shared = replace(comparison.experiment, write_up=comparison.experiment.write_up.without_words)
                assert stored.from_link(stored.to_link(comparison.experiment)) == shared
                whole = board(comparison)
                to_json(whole.manifest)
                for key in whole.parts.keys() - seen:
                    whole.parts[key].encode(key)
                    seen.add(key)
            except InputError as error:
                assert "\n" not in str(error)
                str(error).encode()
            except Exception as error:
                crashes.append(f"{path} {last} = {wrong!r}: {error!r}")
    assert not crashes, "\n".join(crashes)
    assert len(seen) > 20


@pytest.mark.parametrize(
    "spec", ["voting:members=" + "+".join(["lda"] * 50_000), "x" * 200_000], ids=["members", "name"]
)
def test_a_short_link_to_a_huge_model_is_refused_by_its_length_and_not_echoed(spec):
    text = json.dumps({"models": [{"slot": 0, "title": "a", "spec": spec}]})
    link = f"2.{base64.urlsafe_b64encode(zlib.compress(text.encode(), 9)).decode()}"
    with pytest.raises(InputError, match="characters") as refusal:
        stored.from_link(link)
    assert len(link) < 1000 and len(str(refusal.value)) < 400
