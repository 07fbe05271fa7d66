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
    visit.set("selectbox", "target", "school")
    assert any("are let go: merged classes, class names" in text.value.replace("\\", "") for text in visit.app.markdown)
