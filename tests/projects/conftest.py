import pytest

from boundarylab.core.data.generators import Generated
from boundarylab.core.data.sources import File
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.projects.folder import Folder
from boundarylab.core.projects.keeper import Keeper
from boundarylab.core.runtime.jobs import JobCache
from boundarylab.core.workspace import datasets
from boundarylab.core.workspace.workspace import Workspace
from tests.workspace.conftest import customers

START = Experiment(Generated(rows=60), models=lineup([ModelSpec("lda"), ModelSpec("knn")]))
TABLE = File("customers.csv", customers().to_csv(index=False).encode())
OTHER = File("others.csv", customers(120).rename(columns={"age": "years"}).to_csv(index=False).encode())


class Tab:
    """A workspace with its keeper. Each action returns once its save has ended."""

    def __init__(self, folder, job_cache):
        self.work, self.keeper = Workspace(START, {}, job_cache), Keeper(folder)
        self.saver = self.keeper.saver
        self.keeper.attach(self.work)

    def do(self, action, *arguments, **keywords):
        action(self.work, *arguments, **keywords)
        self.saver.wait()
        return self

    def upload(self, file=TABLE):
        return self.do(datasets.choose, self.work.keep_file(file))

    def miss(self, cost):
        return self.do(Workspace.apply, lambda e: e.deciding(miss=cost))

    def open(self, name):
        return self.do(self.keeper.open, self.id_of(name))

    def id_of(self, name):
        (found,) = (label.id for label in self.keeper.folder.labels() if label.name == name)
        return found

    @property
    def steps(self):
        return [step.name for step in self.work.history.past]


@pytest.fixture(scope="session")
def fits():
    return JobCache()


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "home" / "projects", 10**8)


@pytest.fixture
def new_tab(folder, fits):
    return lambda where=folder: Tab(where, fits)
