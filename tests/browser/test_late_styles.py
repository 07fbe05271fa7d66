"""The board takes its colours and sizes from the page, which may not be ready for it."""

from benchmarks.driver import Driver
from boundarylab.core.data.generators import Generated
from boundarylab.core.export.report import to_report
from tests.browser.screen import Board


def test_a_board_that_is_shown_before_it_is_in_the_page_still_draws_its_points(context, study, tmp_path):
    comparison = study(Generated(rows=200), "logistic")
    html, placing = to_report(comparison, {}, comparison.job_cache).decode(), 'document.getElementById("board").append'
    assert html.count(placing) == 1
    (report := tmp_path / "late.html").write_text(html.replace(placing, "(board => window.late = board)"), "utf-8")
    with context.new_page() as page:
        page.goto(report.as_uri())
        page.wait_for_function("window.late?.querySelector('.bl-shown')")
        page.evaluate(f"{placing}(late)")
        page.locator(".bl-charts[aria-busy=false]").wait_for()
        Driver(page, "").painted()
        assert (Board(page).cards[0].layer("points")[..., 3] == 255).sum() > 500
