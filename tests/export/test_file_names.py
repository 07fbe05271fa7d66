import pytest

from boundarylab.core.export.file_names import file_name


@pytest.mark.parametrize(
    ("title", "expected"),
    [("k-NN", "model-k-nn.skops"), ('C4.5: a/b "x"', "model-c4-5-a-b-x.skops"), ("Forêt 2", "model-forêt-2.skops")],
)
def test_a_file_is_named_for_its_model_without_characters_that_a_system_refuses(title, expected):
    assert file_name("model", title, "skops") == expected
