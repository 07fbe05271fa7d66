from boundarylab.core.evaluation.mistake_costs import priced, unusual_costs

CLASSES = "abcde"
PLAIN = tuple(tuple(float(i != j) for j in range(5)) for i in range(5))


def test_a_cost_for_any_answer_fills_the_row_but_spares_the_right_answer():
    assert priced(PLAIN, 1, None, 7) == (PLAIN[0], (7, 0, 7, 7, 7), *PLAIN[2:])


def test_a_cost_for_any_true_class_fills_the_column():
    assert [row[4] for row in priced(PLAIN, None, 4, 3)] == [3, 3, 3, 3, 0]


def test_costs_that_are_all_1_again_need_no_matrix():
    assert priced(priced(PLAIN, 0, 2, 9), 0, None, 1) is None


def test_the_list_has_one_line_for_each_cost_that_was_set():
    costs = priced(priced(priced(PLAIN, 1, None, 7), None, 4, 3), 0, 2, 9)
    lines = unusual_costs(costs, CLASSES).to_numpy().tolist()
    assert lines == [["b", "Any class", 7], ["Any class", "e", 3], ["a", "c", 9]]
    assert unusual_costs(PLAIN, CLASSES).empty
