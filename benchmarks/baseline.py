"""The plain script that the board is measured against: each change refits every model and redraws with Plotly.

`?models=logistic,knn&rows=500` chooses what it shows. It uses nothing of Boundary Lab.
"""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from sklearn import metrics
from sklearn.base import BaseEstimator
from sklearn.calibration import CalibratedClassifierCV, calibration_curve
from sklearn.datasets import make_moons
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

GRID = 200
COLOURS = ("#2b83d3", "#ec8a13")
LAYOUT = {"height": 260, "margin": {"l": 0, "r": 0, "t": 30, "b": 0}, "showlegend": False}

st.set_page_config("Classifier comparison", layout="wide")
threshold = st.sidebar.slider("Threshold", 0.0, 1.0, 0.5, 0.01)
k = st.sidebar.slider("Neighbours k", 1, 50, 15)
c = st.sidebar.select_slider("C", [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100], 1)
depth = st.sidebar.select_slider("Depth", [*range(1, 21), "none"], "none")


def make(name: str) -> BaseEstimator:
    return {
        "logistic": make_pipeline(StandardScaler(), LogisticRegression()),
        "knn": make_pipeline(StandardScaler(), KNeighborsClassifier(k)),
        "svm": CalibratedClassifierCV(make_pipeline(StandardScaler(), SVC(C=c)), ensemble=False),
        "random_forest": RandomForestClassifier(max_depth=None if depth == "none" else depth, random_state=0),
        "tree": DecisionTreeClassifier(max_depth=5, random_state=0),
        "gaussian_nb": GaussianNB(),
    }[name]


names = st.query_params.get("models", "logistic,knn,svm,random_forest,tree,gaussian_nb").split(",")
points, classes = make_moons(int(st.query_params.get("rows", 500)), noise=0.2, random_state=0)
train, rest, train_y, rest_y = train_test_split(points, classes, train_size=0.6, stratify=classes, random_state=0)
valid, _, valid_y, _ = train_test_split(rest, rest_y, train_size=0.5, stratify=rest_y, random_state=0)
xs, ys = np.linspace(points.min(axis=0) - 0.3, points.max(axis=0) + 0.3, GRID).T
grid = np.dstack(np.meshgrid(xs, ys)).reshape(-1, 2)


def regions(name: str, surface: np.ndarray, wrong: np.ndarray) -> go.Figure:
    cut = {"start": threshold, "end": threshold, "size": 1}
    scale = [[0, COLOURS[0]], [1, COLOURS[1]]]
    contour = go.Contour(x=xs, y=ys, z=surface, contours=cut, colorscale=scale, opacity=0.4, showscale=False)
    figure = go.Figure(contour, LAYOUT | {"title": name})
    for rows, y, symbol in ((train, train_y, "circle-open"), (valid, valid_y, "circle")):
        for code, colour in enumerate(COLOURS):
            across, up = rows[y == code].T
            figure.add_scatter(x=across, y=up, mode="markers", marker={"color": colour, "symbol": symbol, "size": 5})
    ring = {"color": "black", "symbol": "circle-open", "size": 11}
    return figure.add_scatter(x=valid[wrong, 0], y=valid[wrong, 1], mode="markers", marker=ring)


curves = {title: go.Figure(layout=LAYOUT | {"title": title}) for title in ("ROC", "PR", "Reliability", "Cost")}
cuts = np.linspace(0, 1, 101)
leaderboard = []
for index, name in enumerate(names):
    model = make(name).fit(train, train_y)
    scores = model.predict_proba(valid)[:, 1]
    flagged = scores > threshold
    surface = model.predict_proba(grid)[:, 1].reshape(GRID, GRID)
    if index % 3 == 0:
        columns = st.columns(3)
    with columns[index % 3]:
        st.plotly_chart(regions(name, surface, flagged != valid_y), key=f"regions-{index}")
        st.table(metrics.confusion_matrix(valid_y, flagged))

    false_alarm_rate, hit_rate, _ = metrics.roc_curve(valid_y, scores)
    precision, recall, _ = metrics.precision_recall_curve(valid_y, scores)
    observed, predicted = calibration_curve(valid_y, scores, n_bins=10)
    curves["ROC"].add_scatter(x=false_alarm_rate, y=hit_rate, name=name, mode="lines")
    curves["PR"].add_scatter(x=recall, y=precision, name=name, mode="lines")
    curves["Reliability"].add_scatter(x=predicted, y=observed, name=name)
    curves["Cost"].add_scatter(x=cuts, y=((scores > cuts[:, None]) != valid_y).mean(axis=1), name=name)
    leaderboard.append(
        {
            "Model": name,
            "Accuracy": metrics.accuracy_score(valid_y, flagged),
            "F1": metrics.f1_score(valid_y, flagged),
            "AUC": metrics.roc_auc_score(valid_y, scores),
            "Brier": metrics.brier_score_loss(valid_y, scores),
        }
    )

curves["Cost"].add_vline(threshold)
for column, (title, curve) in zip(st.columns(4), curves.items(), strict=True):
    column.plotly_chart(curve, key=title)
st.table(pd.DataFrame(leaderboard))
