"""Renaming, merging and changing the target, as the Data page shows them."""


def test_a_renamed_class_is_merged_by_its_name_and_another_target_says_what_goes(visit):
    rows = "".join(f"{k % 17}.5,{'pqr'[k % 3]},{'ANUY'[k % 4]}\n" for k in range(120))
    visit.open("data")
    visit.upload("poll.csv", f"x,school,vote\n{rows}")
    visit.set("selectbox", "target", "vote")
    visit.set("text_input", "name-Class", "Abstain")
    visit.set("multiselect", "merge-0", ["Abstain (was A, 30)", "U (30)"])
    visit.set("text_input", "name-Class", "Neither")
    assert (visit.refusal, visit.work.comparison.problem.dataset.classes) == ("", ("Neither", "N", "Y"))
    visit.edit_column("school", role="target")
    assert any("are let go: merged classes, class names" in text.value.replace("\\", "") for text in visit.app.markdown)


def test_a_merged_class_is_called_by_the_names_that_its_members_go_by(visit):
    def merge(*titles):
        visit.set("multiselect", "merge-0", list(titles))
        return visit.work.comparison.problem.dataset.classes

    visit.open("data")
    visit.upload("poll.csv", "x,vote\n" + "".join(f"{k % 17}.5,{'ANUY'[k % 4]}\n" for k in range(120)))
    visit.set("text_input", "name-Class", "Abstain")
    assert merge("Abstain (was A, 30)", "U (30)") == ("Abstain + U", "N", "Y")
    assert merge("Abstain (was A, 30)", "U (30)", "N (30)") == ("Abstain + N + U", "Y")
    assert merge() == ("Abstain", "N", "U", "Y")
    visit.set("text_input", "name-Class", "Away")
    assert merge("Away (was A, 30)", "U (30)") == ("Away + U", "N", "Y")


def test_two_classes_are_said_to_be_too_few_to_merge(visit):
    visit.open("data")
    visit.upload("poll.csv", "x,vote\n" + "".join(f"{k % 17}.5,{'NY'[k % 2]}\n" for k in range(60)))
    assert any("three or more values" in caption.value for caption in visit.app.caption)
