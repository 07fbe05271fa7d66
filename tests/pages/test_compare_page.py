from boundarylab.core.models.registry import CLASSIFIERS

OPENING = {"Logistic": "logistic", "k-NN": "knn", "SVM": "svm", "Forest": "random_forest"}


def test_it_opens_on_a_working_comparison(visit):
    assert (visit.models, visit.refusal) == (OPENING, "")
    assert [model.error for model in visit.work.comparison.runs] == [None] * 4


def test_every_model_is_closed_and_only_compare_offers_to_present(visit):
    keys = lambda: {button.key for button in visit.app.button}  # noqa: E731
    assert "present" in keys() and not any(f"remove-{slot}" in keys() for slot in range(4))
    visit.open("data")
    assert "present" not in keys()


def test_a_model_can_be_tuned_duplicated_renamed_reset_and_removed(visit):
    visit.turn(1, "n_neighbors", "3")
    visit.expand("model-1")
    visit.click("copy-1")
    assert visit.models == OPENING | {"k-NN": "knn:n_neighbors=3", "k-NN 2": "knn:n_neighbors=3"}
    visit.click("reset-4")
    visit.set("text_input", "name-4", "Mine")
    assert visit.models == OPENING | {"k-NN": "knn:n_neighbors=3", "Mine": "knn"}
    visit.expand("model-4")
    visit.click("remove-4")
    assert list(visit.models) == list(OPENING)


def test_a_name_that_is_taken_is_refused_and_the_old_one_comes_back(visit):
    visit.expand("model-1")
    visit.set("text_input", "name-1", "SVM")
    assert "cannot share a name" in visit.refusal
    assert (visit.models, visit.widget("text_input", "name-1").value) == (OPENING, "k-NN")
    visit.click("dismiss")
    assert visit.refusal == ""


def test_the_board_is_full_at_twelve_models(visit):
    for _ in range(8):
        visit.set("selectbox", "add-model", CLASSIFIERS["baseline"].title)
    assert len(visit.models) == 12
    assert visit.widget("selectbox", "add-model").disabled and visit.app.button(key="copy-11").disabled
    visit.click("remove-11")
    assert not visit.widget("selectbox", "add-model").disabled


def test_other_data_keeps_the_models(visit):
    visit.turn(1, "n_neighbors", "3")
    visit.set("selectbox", "dataset", "Iris")
    assert visit.work.comparison.classes == ("setosa", "versicolor", "virginica")
    assert visit.models["k-NN"] == "knn:n_neighbors=3"
