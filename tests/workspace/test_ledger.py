"""The record of the seal belongs to the table and the browser, and counts only what was shown."""

from concurrent.futures import Future
from dataclasses import replace

import pytest

from boundarylab.core.analyses.deciding import sealed
from boundarylab.core.comparison.running import run
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.sources import File, Upload
from boundarylab.core.data.splits import Splitting
from boundarylab.core.experiment.openings import Opening
from boundarylab.core.experiment.renaming import with_column_renamed
from boundarylab.core.experiment.settings import Experiment, Use, lineup
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.jobs import Job
from boundarylab.core.workspace import datasets
from boundarylab.core.workspace.ledger import LONGEST_COPY, MOST_TABLES, Ledger
from boundarylab.core.workspace.workspace import Workspace

START = Experiment(Generated(rows=60), models=lineup([ModelSpec("lda")]))


@pytest.fixture
def tab(shared_cache, table):
    """A new tab of the browser that has this ledger, which has uploaded the table."""

    def opened(ledger, name="customers.csv", results=True, runner=run):
        work = Workspace(START, {}, shared_cache, runner)
        work.record.join(ledger)
        work.attend(results)
        datasets.choose(work, work.keep_file(File(name, table.data)))
        return work

    return opened


def seal(work):
    return sealed.seal_of(work.comparison, work.files, work.job_cache)


def open_test(work, miss=1.0):
    work.apply(lambda e: e.deciding(miss=miss))
    work.apply(lambda _: sealed.opened(work.comparison))


def split(work, **how):
    assert work.apply(lambda e: replace(e, split=Splitting(**how)))


def test_openings_follow_the_table_across_tabs_names_and_addresses_but_not_browsers(tab):
    first = tab(ledger := Ledger())
    earlier = first.link
    open_test(first, miss=20.0)
    open_test(first, miss=0.05)
    second = tab(ledger, "copy.csv")
    datasets.open_link(second, earlier)
    open_test(second)
    first.attend(results=True)
    assert [(seal(work).openings, seal(work).clean) for work in (first, second)] == [(3, False)] * 2
    assert (seal(tab(Ledger())).openings, seal(tab(Ledger())).clean) == (0, True)


def test_rows_that_one_tab_shows_results_for_are_used_in_the_others(tab):
    split(tab(ledger := Ledger()), mode="train")
    assert seal(tab(ledger)).used == 48


def test_a_split_that_showed_no_result_is_no_use_and_no_run(tab):
    work = tab(Ledger(), results=False)
    earlier = work.link
    split(work, mode="train")
    datasets.open_link(work, earlier)
    split(work, date="spend")
    work.attend(results=True)
    assert seal(work).clean and not work.experiment.uses
    assert not [each for each in work.run_log.entries() if each.run.experiment.uploads]


def test_a_split_counts_once_a_page_has_shown_its_result(tab):
    work = tab(Ledger(), results=False)
    work.attend(results=True)
    work.attend(results=False)
    split(work, date="spend")
    assert seal(work).used


@pytest.mark.parametrize("stays", [True, False])
def test_a_slow_fit_counts_only_if_it_ends_while_its_page_is_on_show(tab, stays):
    pending = Future()

    def slow(experiment, files, job_cache):
        comparison = run(experiment, files, job_cache)
        if experiment.split.mode != "train":
            return comparison
        fits.append(fit := comparison.chosen.fit)
        return replace(comparison, runs=(replace(comparison.chosen, fit=Job(fit.key, pending, (), 0)),))

    fits, work = [], tab(ledger := Ledger(), runner=slow)
    split(work, mode="train")
    work.attend(results=stays)
    assert seal(tab(ledger)).clean
    pending.set_result(fits[0].result())
    assert seal(tab(ledger)).clean != stays


def test_the_split_of_someone_elses_link_counts_as_seen(tab):
    theirs, mine = tab(Ledger()), tab(Ledger(), results=False)
    split(theirs, mode="train")
    datasets.open_link(mine, theirs.link)
    split(mine)
    assert seal(mine).used == 48


def test_renaming_the_target_unuses_no_row(tab):
    split(work := tab(Ledger()), mode="train")
    split(work)
    work.attend(results=False)
    work.apply(lambda e: with_column_renamed(e, "churn", "left", "churn"))
    assert seal(work).used == 48


def test_other_features_on_the_same_rows_add_nothing_to_the_link(tab):
    work = tab(Ledger())
    work.apply(lambda e: replace(e, task=TargetSpec(left_out=("age",))))
    assert work.experiment.uses == ()


def test_forgetting_empties_the_browsers_record(tab):
    open_test(work := tab(ledger := Ledger()))
    work.forget()
    assert ledger.to_text() == "" and seal(tab(ledger)).openings == 0


def test_the_browsers_copy_restores_the_record_and_its_damaged_parts_are_passed_over(tab):
    split(work := tab(before := Ledger()), mode="train")
    split(work)
    open_test(work)
    (after := Ledger()).add_text(f"nonsense a:3.AAAA :: {before.to_text()}")
    restored = seal(tab(after))
    assert (restored.openings, restored.current, restored.used) == (1, True, 48)


def test_it_is_bounded_and_lets_go_of_openings_last():
    ledger = Ledger()
    ledger.add_openings((Opening("opened"),))
    tables = [replace(START, source=Upload("data.csv", str(number))) for number in range(2 * MOST_TABLES)]
    for experiment in [*tables, *(replace(START, seed=seed) for seed in range(2 * MOST_TABLES))]:
        ledger.add_use(experiment, Use.of(experiment), "rows")
    assert ledger.openings("opened") and ledger.has_used(tables[-1], "rows")
    assert not ledger.has_used(tables[0], "rows") and len(ledger.to_text()) <= LONGEST_COPY
