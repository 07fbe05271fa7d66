"""What a tab lets go of."""


def test_a_board_is_freed_once_its_page_has_gone(app):
    app.page.evaluate("() => { window.firstChart = new WeakRef(document.querySelector('.bl-board .bl-graph')); }")
    for page in ("Data", "Compare", "Data"):  # React keeps what it last replaced
        app.visit(page)
    app.page.request_gc()
    assert app.page.evaluate("() => window.firstChart.deref() === undefined")
