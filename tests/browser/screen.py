"""Reads the board as it is drawn: from canvas pixels and the DOM, never from the data behind them."""

import base64
import io
import re

import numpy as np
from PIL import Image
from scipy.special import logit

from benchmarks.driver import Driver

_TICKS = """(plot, [axis, side]) => [...plot.querySelectorAll(`.bl-${axis} span`)]
    .map(tick => [tick.textContent, parseFloat(tick.style[side]) / 100])"""
_CHART = """chart => {
    const centre = element => {
        const {x, y, width, height} = element.getBoundingClientRect();
        return [x + width / 2, y + height / 2];
    };
    const grid = name => [...chart.querySelectorAll(name)].map(line => [line.__data__.text, ...centre(line)]);
    const dots = [...chart.querySelectorAll('.bl-dot')].map(dot => dot.hidden ? [NaN, NaN] : centre(dot));
    return {x: grid('.xgrid'), y: grid('.ygrid'), dots};
}"""


def number(text):
    return float(text.replace("−", "-").replace(",", ""))


def pixels(canvas):
    """RGBA, row by row from the top."""
    encoded = canvas.evaluate("canvas => canvas.toDataURL()").partition(",")[2]
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(encoded))).convert("RGBA")).astype(int)


class Board:
    def __init__(self, page):
        self.page = page
        self.slider = page.get_by_role("slider", name="Threshold", exact=True)
        self.legend = page.locator(".bl-legend")
        self.caveats = page.locator(".bl-caveats")
        self.leaderboard = page.get_by_role("table", name="Leaderboard")
        self._cards = page.get_by_test_id("model-card")

    @property
    def threshold(self):
        return float(self.slider.get_attribute("aria-valuetext"))

    @property
    def titles(self):
        return self._cards.locator("h3").all_text_contents()

    @property
    def cards(self):
        return [Card(self, element) for element in self._cards.all()]

    def card(self, title):
        return self.cards[self.titles.index(title)]

    @property
    def classes(self):
        """The labels in the legend, without the target's name that stands before "1" or "yes"."""
        names = self.legend.locator(".bl-icon").evaluate_all("icons => icons.map(icon => icon.nextSibling.textContent)")
        return [name.split(": ", 1)[-1] for name in names]

    @property
    def colours(self):
        """Each class's colour in the legend."""
        icons = [pixels(icon) for icon in self.legend.locator(".bl-icon").all()]
        return np.array([icon[len(icon) // 2, len(icon) // 2, :3] for icon in icons])

    @property
    def failures(self):
        return self.page.locator(".bl-failure:visible p, .bl-warning[role=status]:visible").all_text_contents()

    def choose(self, app, label, option):
        """Picks from one of the drop-downs above the cards."""
        with app.rerun():
            self.field(label).select_option(label=option)

    def field(self, label):
        """One of the board's boxes, lists or check boxes, once any fold that hides it is open."""
        return Driver.unfold(self.page.locator(".bl-board").get_by_label(label, exact=True))

    def button(self, name):
        """One of the board's buttons, once any fold or menu that hides it is open."""
        return Driver.unfold(self.page.locator(".bl-board").get_by_role("button", name=name, include_hidden=True))

    def chart(self, name):
        return self.page.locator(f'[data-chart="{name}"]')

    def lines(self, name):
        """How many models a chart draws, beside its guides and any band."""
        others = {"recall": 0, "reliability": 2, "profit": 2, "net_benefit": 2}.get(name, 1)
        return self.chart(name).locator(".scatterlayer .trace").count() - others

    def markers(self, name):
        """Each model's dot, measured against the chart's own grid lines. The cost chart's x is in log-odds."""
        seen = self.chart(name).evaluate(_CHART)
        values = []
        for which, axis in enumerate("xy"):
            ticks = np.array([number(tick[0]) for tick in seen[axis]])
            ticks = logit(ticks) if (name, axis) == ("cost", "x") else ticks
            scale = np.polyfit([tick[1 + which] for tick in seen[axis]], ticks, 1)
            values.append(np.polyval(scale, [dot[which] for dot in seen["dots"]]))
        return np.column_stack(values)

    def column(self, metric):
        """The leaderboard's values for one metric, by model, from top to bottom."""
        names = self.leaderboard.locator("th[data-metric]").evaluate_all("all => all.map(th => th.dataset.metric)")
        cells = self.leaderboard.locator(f"tbody td:nth-of-type({names.index(metric) + 1}) span").all_text_contents()
        return dict(zip(self.leaderboard.locator("tbody th").all_text_contents(), map(number, cells), strict=True))


class Card:
    def __init__(self, board, element):
        self.board, self.element = board, element
        self.area = element.locator(".bl-area")

    @property
    def matrix(self):
        cells = [int(number(text)) for text in self.element.locator(".bl-matrix td").all_text_contents()]
        return np.reshape(cells, (round(len(cells) ** 0.5), -1)).tolist()

    @property
    def settings(self):
        return self.element.locator(".bl-settings").text_content()

    @property
    def agreement(self):
        """How faithful the card says that its picture is, as a share; None if it says nothing."""
        said = re.search(r"(\d+)% faithful", self.element.locator(".bl-agreement").inner_text())
        return said and int(said[1]) / 100

    def button(self, name):
        """One of the buttons in the card's menu, once that is open."""
        return Driver.unfold(self.element.locator(".bl-menu").get_by_role("button", name=name, include_hidden=True))

    @property
    def shows_scores(self):
        return self.area.get_attribute("aria-label") == "Scores by class"

    def headline(self, name):
        """A figure on the scored rows, and beside it."""
        row = self.element.locator(".bl-headline tr").filter(has_text=re.compile(f"^{name}"))
        return [number(text) for text in row.locator("td").all_text_contents()]

    def layer(self, name):
        """One of regions, points and lines."""
        return pixels(self.element.locator(f".bl-{name}"))

    def bounds(self):
        """[[left, bottom], [right, top]] in the data's units, from the axes' labels."""
        ends = []
        for axis in (("x", "left"), ("y", "bottom")):
            texts, places = zip(*self.element.evaluate(_TICKS, axis), strict=True)
            ends.append(np.polyval(np.polyfit(places, [number(text) for text in texts], 1), [0, 1]))
        return np.transpose(ends)

    def regions(self, fading=False):
        """For each pixel, the position in the legend of the class whose colour it has; -1 where a map has faded."""
        shading = self.layer("regions")
        assert fading or shading[..., 3].all(), "some of the regions are not painted"
        nearest = ((shading[:, :, None, :3] - self.board.colours) ** 2).sum(axis=-1).argmin(axis=-1)
        return np.where(shading[..., 3] > (20 if fading else 0), nearest, -1)

    def places(self, points, image):
        """Where these points lie on one of the layers, as columns and rows."""
        low, high = self.bounds()
        x, y = ((np.asarray(points) - low) / (high - low)).T
        return x * image.shape[1], (1 - y) * image.shape[0]

    def under(self, points, image):
        """What an image of the plane holds at these points."""
        x, y = self.places(points, image)
        return image[y.astype(int), x.astype(int)]

    def ringed(self, points):
        """Whether a circle of ink surrounds each point. The points must lie well apart."""
        ink = np.pad(self.layer("lines")[..., 3] > 0, 12)
        x, y = self.places(points, ink[12:-12, 12:-12])
        around = np.arange(4, 11, 0.25)[:, None] * np.exp(2j * np.pi * np.arange(32) / 32)
        spots = (x + 1j * y)[:, None, None] + around + (12 + 12j)
        inked = ink[spots.imag.astype(int), spots.real.astype(int)]  # point × radius × angle
        # Rounding can lose one spot of a ring. A forest's stripes can cover most of a circle.
        return ((~inked).sum(axis=2) <= 1).any(axis=1)
