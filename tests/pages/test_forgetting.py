"""Forgetting a tab's work while the server is closing that tab, which it does in another thread."""

from boundarylab.pages.ui.shared import staying


def test_a_tab_that_closes_while_it_is_being_forgotten_leaves_nothing_held(visit, monkeypatch):
    visit.turn(0, "C", 10)  # work with an edit to undo is worth holding
    session, forget = visit.work, visit.work.forget
    monkeypatch.setattr(staying, "_tabs", {})
    staying.attach("left", session)

    def close_and_forget():
        staying._hold("left")
        del staying._tabs["left"]
        assert staying.link_of(session.secret) is not None
        forget()

    monkeypatch.setattr(session, "forget", close_and_forget)
    staying.forget([session.secret])
    assert staying.link_of(session.secret) is None and not session.history.past
