from boundarylab.core.evaluation.decision import Decision


def test_costs_in_other_terms_keep_their_threshold_though_a_success_does_not_pay_for_its_contact():
    mistakes = Decision(false_alarm=5, gain=2, miss=10, contact=True).in_terms_of(False)
    # A contact pays above 5 / (2 + 10), which is 5 / (5 + 7).
    assert (mistakes.false_alarm, mistakes.miss, mistakes.gain) == (5, 7, 0)
