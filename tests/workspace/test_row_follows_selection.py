from boundarylab.core.data.sources import named_source
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.jobs import JobCache
from boundarylab.core.workspace import focusing
from boundarylab.core.workspace.workspace import Workspace


def test_an_edited_row_stays_only_under_a_selection_that_holds_it():
    work = Workspace(Experiment(named_source("moons"), models=lineup([ModelSpec("lda")])), {}, JobCache())
    scored = work.comparison.problem.split.scored
    row, edit = int(scored[0]), (("x1", 0.5),)
    focusing.change_row(work, row, "x1", 0.5)
    focusing.select(work, "some with it", scored <= scored[5])
    assert (work.focus.row, work.focus.changes) == (row, edit)
    focusing.select(work, "the others", scored != row)
    assert (work.focus.row, work.focus.changes) == (None, ())
    work.undo()
    assert (work.focus.row, work.focus.changes) == (row, edit)
