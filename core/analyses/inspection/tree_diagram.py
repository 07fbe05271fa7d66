"""Draws as much of a tree as fits on a page, with one point's way down it."""

from dataclasses import replace
from typing import Any

from .exhibit import Box, Diagram, Exhibit
from .inspected import InspectedModel
from .tree_nodes import Node, described, node_of, opening, tally, verdicts

MOST_DRAWN_LEAVES = 8  # as many as fit side by side on a phone
MOST_BRANCHES = 5  # that are drawn under one node; a last box stands for any others


def diagram(inspected: InspectedModel) -> Exhibit:
    """The view that draws a tree, with the probe's way down it."""
    nodes, branches, way = _drawn_part(inspected)
    said = dict(zip(nodes, verdicts(inspected, list(nodes.values())), strict=True))
    boxes: list[Any] = []
    columns = iter(range(2 * len(nodes)))

    def place(index: int, depth: int, parent: int | None, answer: str) -> float:
        node, slot, drawn = nodes[index], len(boxes), branches.get(index, [])
        boxes.append(None)
        answers = dict(zip(node.children, node.answers, strict=True))
        below = [place(child, depth + 1, parent=slot, answer=answers[child]) for child in drawn]
        box = Box(
            x=0,
            depth=depth,
            parent=parent,
            answer=answer,
            question=f"{node.column}?" if drawn else "more" if node.children else said[index].name,
            detail="; ".join(filter(None, (tally(inspected, node), node.merit))),
            owner=said[index].owner,
            on_path=index in way,
            leaf=not node.children,
        )
        if drawn and (others := [text for child, text in answers.items() if child not in drawn]):
            below.append(next(columns))
            rest = replace(box, question="more", detail=", ".join(others), owner=None, on_path=False)
            boxes.append(replace(rest, x=below[-1], depth=depth + 1, parent=slot, answer=f"{len(others)} others"))
        boxes[slot] = replace(box, x=(below[0] + below[-1]) / 2 if below else next(columns))
        return float(boxes[slot].x)

    place(0, depth=0, parent=None, answer="")
    if (last := nodes[way[-1]]).children:
        end = f"has no branch for this point's {last.column}"
    else:
        end = f"leads this point to a leaf that answers '{said[way[-1]].name}'"
    text = [opening(nodes[0], end), "The heavy line is this point's way down.", *described(inspected)]
    if any(box.question == "more" and not box.leaf for box in boxes):
        text.append("Branches that end in 'more' go on: see the Rules view.")
    return Exhibit(tuple(text), chart=Diagram(tuple(boxes)))


def _drawn_part(inspected: InspectedModel) -> tuple[dict[int, Node], dict[int, list[int]], list[int]]:
    """The nodes to draw, the drawn children of those that are opened, and the probe's way from the root.

    Every node on that way is opened. Then come the heaviest of the others, for as long as they fit.
    """
    nodes, branches, way = {0: node_of(inspected, inspected.model, 0)}, dict[int, list[int]](), [0]
    closed, width = [0] if nodes[0].children else [], 1
    while closed:
        closed.remove(index := max(closed, key=lambda each: (each in way, nodes[each].counts.sum())))
        node = nodes[index]
        added = min(len(node.children), MOST_BRANCHES + 1) - 1
        if index not in way and width + added > MOST_DRAWN_LEAVES:
            continue
        width += added
        if index in way and node.taken is not None:
            way.append(node.taken)
        children = {child: node_of(inspected, inspected.model, child) for child in node.children}
        kept = list(children)
        if len(kept) > MOST_BRANCHES + 1:
            kept = sorted(kept, key=lambda each: (each in way, children[each].counts.sum()))[-MOST_BRANCHES:]
        branches[index] = [child for child in children if child in kept]
        nodes |= {child: children[child] for child in kept}
        closed += [child for child in branches[index] if children[child].children]
    return nodes, branches, way
