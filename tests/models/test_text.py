"""Text is weighed as scikit-learn weighs it, within limits, and is explained in whole words."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score

from boundarylab.core.analyses.explaining.word_reliance import relied_on, start_removals
from boundarylab.core.analyses.inspection import linear
from boundarylab.core.analyses.inspection.inspected import InspectedModel
from boundarylab.core.data.dataset import Columns
from boundarylab.core.data.simulated import Simulated
from boundarylab.core.data.splits import Splitting
from boundarylab.core.experiment import stored
from boundarylab.core.export.saved_model import to_skops
from boundarylab.core.models.encoding import TextEncoding, encoder
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.models.text import WORD, Tfidf

FILLER = ["the", "plot", "was", "a", "film", "with", "some", "actors", "and", "music", "in", "it"]


def reviews(good="wonderful", bad="terrible", join=" ", filler=FILLER, rows=200):
    rng = np.random.default_rng(0)
    liked = np.arange(rows) % 2 == 0
    texts = [join.join(rng.permutation([*rng.choice(filler, 8), good if each else bad])) for each in liked]
    return pd.DataFrame({"review": texts, "verdict": np.where(liked, "liked", "hated")})


def inspected(comparison, row=0):
    trained = comparison.models[0].fit.result().trained
    return InspectedModel(comparison.problem, None, comparison.scorer, trained, probe=row, step=0)


def test_the_weights_are_those_of_scikit_learn():
    training = ["Not good at all", "good good fun", "at the fun fair", ""] * 5
    new = ["not GOOD, not good", "funny goods", "", "zzz"]
    words = TfidfVectorizer(token_pattern=WORD, ngram_range=(1, 2), sublinear_tf=True).fit(training)
    runs = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True).fit(training)
    plain = [text.replace(",", "") for text in new]
    expected = pd.DataFrame(
        np.hstack([words.transform(plain).toarray(), runs.transform(plain).toarray()]) * 3 / 2**0.5,
        columns=[*words.get_feature_names_out(), *(f"[{run}]" for run in runs.get_feature_names_out())],
    )
    ours = Tfidf(runs=1000, length=3).fit(training)
    found = pd.DataFrame(ours.transform(new).toarray(), columns=ours.get_feature_names_out())
    pd.testing.assert_frame_equal(found, expected, check_like=True, check_dtype=False, atol=1e-6)


def test_the_vocabulary_holds_no_rare_pair_and_no_part_of_a_word_that_it_lacks():
    texts = ["call me back"] * 5 + ["call jane quux"] * 4
    assert {"call me", "jane"} <= (terms := set(Tfidf().fit(texts).get_feature_names_out()))
    assert "jane quux" not in terms
    short = Tfidf(most_terms=6, runs=100).fit(texts)
    assert short.runs_ and all(any(run in f" {word} " for word in short.words_) for run in short.runs_)


def test_text_columns_share_one_limit_on_terms_and_on_runs():
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("abcdefgh"), 7)) for _ in range(1000)]
    frame = pd.DataFrame({f"t{at}": [" ".join(rng.choice(words, 30)) for _ in range(60)] for at in range(10)})
    columns = Columns(numbers=(), categories=(), texts=tuple(frame))
    matrix = encoder(columns, sparse=True, text=TextEncoding("tfidf", classes=100)).fit_transform(frame)
    assert 5_000 < matrix.shape[1] <= 12_000
    assert matrix.nnz / len(frame) <= 10 * 30 + 300
    assert encoder(columns, text=TextEncoding("words")).fit_transform(frame).shape[1] <= 1000


@pytest.mark.parametrize(
    ("model", "knows"),
    [("logistic", True), ("logistic:text=words", False), ("voting:members=logistic+linear_svm,text=counts", False)],
)
def test_only_runs_of_characters_know_a_misspelt_word(study, model, knows):
    trained = study(reviews(), model).models[0].fit.result().trained
    hated, liked = trained.probabilities(pd.DataFrame({"review": ["terribel", "wonderfull"]}))[:, 1]
    assert liked - hated > 0.5 if knows else liked == hated


def test_text_without_spaces_is_learnt_from_the_order_of_its_characters(study):
    frame = reviews("上海", "海上", join="", filler=list("的一是了我不人在他有这个"))
    comparison = study(frame.assign(review=frame["review"] * 3), "logistic")
    assert comparison.problem.dataset.columns.unspaced
    scores, y = comparison.models[0].fit.result().scores, comparison.problem.dataset.y
    assert (scores.argmax(axis=1) == y[comparison.problem.split.scored]).mean() > 0.95


def test_inspect_adds_up_whole_words_to_the_model_s_own_score(study):
    frame = reviews()
    frame = frame.assign(stars=np.arange(len(frame)) % 7)[["review", "stars", "verdict"]]
    model = inspected(study(frame, "logistic"))
    exhibit = linear.weights(model)
    quoted = " ".join(re.findall("“(.*?)”", " ".join(exhibit.table["Column"])))
    assert set(quoted.split()) == set(frame["review"][0].split())
    assert {exhibit.chart.names[0], exhibit.chart.names[-1]} == {"“terrible”", "“wonderful”"}
    total = sum(float(cell.replace("−", "-")) for cell in exhibit.table["Adds"])
    assert abs(total) == pytest.approx(abs(model.pipeline.decision_function(frame[:1])[0]), abs=0.01)
    named = {word for feature in model.features for word in re.findall(r"\w+", feature.name)}
    assert named <= {*FILLER, "wonderful", "terrible", "stars", "part", "of"}


@pytest.mark.parametrize("model", ["logistic", "multinomial_nb"])
def test_the_words_that_decide_the_class_are_those_relied_on(study, model):
    comparison = study(reviews(bad="don't"), model)
    jobs = {0: start_removals(comparison, comparison.models[0], comparison.job_cache)}
    first, second, *rest = relied_on(comparison, jobs)
    assert {(each.word, each.label) for each in (first, second)} == {("wonderful", "liked"), ("don't", "hated")}
    assert first.rows + second.rows == len(comparison.problem.split.scored)
    assert second.adds[0] > 0.2 > max((each.adds[0] for each in rest), default=0)


@pytest.mark.slow
def test_a_saved_model_weighs_text_as_the_board_does(study):
    comparison = study(frame := reviews(), "linear_svm")
    data = to_skops(comparison, model := comparison.models[0])
    loaded = skops.io.loads(data, trusted=skops.io.get_untrusted_types(data=data))
    scored = frame.iloc[comparison.problem.split.scored]
    assert loaded.predict_proba(scored) == pytest.approx(model.fit.result().scores)


@pytest.mark.parametrize("version", [1, 2])
def test_an_earlier_format_keeps_counting_words(version):
    def opened(**more):
        experiment = {"source": {"kind": "simulated", "name": "spam"}} | more
        document = {"format": stored.FORMAT, "version": version, "experiment": experiment}
        return [entry.spec for entry in stored.from_file(json.dumps(document).encode())[0].models]

    vote = opened(models=[{"slot": 0, "title": "Vote", "spec": "voting"}])[0]
    assert [spec["text"] for spec in (*opened(), *vote.members)] == ["counts"] * 7


def test_stored_digests_name_a_model_that_counts_words_as_they_always_did(study, clouds):
    text, numbers = study(Simulated("spam")).problem.dataset, study(clouds({"a": 20, "b": 20})).problem.dataset
    vote = ModelSpec.parse("voting:members=(logistic:C=2,text=counts)+tree")
    assert vote.for_digests(text) == vote.for_digests(numbers) == "voting:members=(logistic:C=2)+tree"
    names = {ModelSpec.parse(f"logistic:text={kind}").for_digests(text) for kind in ("words", "tfidf")}
    assert len(names - {"logistic"}) == 2


def test_a_table_without_text_shows_no_text_setting(study, clouds):
    comparison = study(clouds({"a": 20, "b": 20}), "logistic:text=counts")
    spec = comparison.models[0].spec
    assert str(spec) == "logistic"
    assert "text" not in [parameter.name for parameter in spec.in_force(comparison.problem.dataset)]


def test_a_text_that_says_nothing_does_not_drown_the_other_columns_and_one_that_does_still_counts(study):
    rng = np.random.default_rng(0)
    x = rng.normal(size=900)
    y = x + rng.normal(size=900) > 0
    noise = [" ".join(f"word{n}" for n in rng.integers(0, 900, 10)) for _ in y]
    telling = [f"{text} {'good' if yes else 'poor'}" for text, yes in zip(noise, y, strict=True)]
    for texts, least in ((noise, -0.01), (telling, 0.1)):
        board = study(
            pd.DataFrame({"x": x, "review": texts, "y": y}), "logistic", split=Splitting("holdout", checked=False)
        )
        rows = board.problem.split.scored
        assert roc_auc_score(y[rows], board.chosen.fit.result().scores[:, 1]) > roc_auc_score(y[rows], x[rows]) + least
