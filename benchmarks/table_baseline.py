"""The plain script for an uploaded table: it fits an upload's four kinds of model one after another, and draws each.

`?rows=FILE` names an .npz file with each model's training rows and the rows to score. With `&svm=approximate`, the SVM
is the kernel approximation that the board uses on large tables. It uses nothing of Boundary Lab.
"""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from sklearn import metrics
from sklearn.calibration import CalibratedClassifierCV, calibration_curve
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

GRID, POINTS = 100, 2000
COLOURS = ("#2b83d3", "#ec8a13")
LAYOUT = {"height": 260, "margin": {"l": 0, "r": 0, "t": 30, "b": 0}, "showlegend": False}

st.set_page_config("Classifier comparison", layout="wide")
upload = st.file_uploader("Your own table")
if upload is None:
    st.stop()

table, rows = pd.read_csv(upload), np.load(st.query_params["rows"])
y, scored = (table.pop("label") == "yes").to_numpy(), rows["scored"]
encoder = make_column_transformer(
    (StandardScaler(), make_column_selector(dtype_include="number")), remainder=OneHotEncoder(sparse_output=False)
)
matrix = encoder.fit(table.iloc[rows["logistic"]]).transform(table)
plane = PCA(2).fit(matrix[rows["logistic"]])
points, shown = plane.transform(matrix[scored[:POINTS]]), y[scored[:POINTS]]
xs, ys = np.linspace(points.min(axis=0), points.max(axis=0), GRID).T
grid = plane.inverse_transform(np.dstack(np.meshgrid(xs, ys)).reshape(-1, 2))

approximate = make_pipeline(Nystroem(n_components=300, random_state=0), RidgeClassifier())
models = {
    "logistic": LogisticRegression(),
    "booster": HistGradientBoostingClassifier(random_state=0),
    "svm": CalibratedClassifierCV(approximate if "svm" in st.query_params else SVC(), ensemble=False),
    "random_forest": RandomForestClassifier(random_state=0),
}
curves = {title: go.Figure(layout=LAYOUT | {"title": title}) for title in ("ROC", "PR", "Reliability")}
for index, (column, (name, model)) in enumerate(zip(st.columns(4), models.items(), strict=True)):
    model.fit(matrix[rows[name]], y[rows[name]])
    scores, surface = model.predict_proba(matrix[scored])[:, 1], model.predict_proba(grid)[:, 1].reshape(GRID, GRID)
    cut, scale = {"start": 0.5, "end": 0.5, "size": 1}, list(enumerate(COLOURS))
    contour = go.Contour(x=xs, y=ys, z=surface, contours=cut, colorscale=scale, opacity=0.4, showscale=False)
    figure = go.Figure(contour, LAYOUT | {"title": f"{name}: AUC {metrics.roc_auc_score(y[scored], scores):.3f}"})
    for code, colour in enumerate(COLOURS):
        across, up = points[shown == code].T
        figure.add_scatter(x=across, y=up, mode="markers", marker={"color": colour, "size": 5})
    column.plotly_chart(figure, key=f"regions-{index}")
    column.table(metrics.confusion_matrix(y[scored], scores > 0.5))

    false_alarm_rate, hit_rate, _ = metrics.roc_curve(y[scored], scores)
    precision, recall, _ = metrics.precision_recall_curve(y[scored], scores)
    observed, predicted = calibration_curve(y[scored], scores, n_bins=10)
    curves["ROC"].add_scatter(x=false_alarm_rate, y=hit_rate, name=name, mode="lines")
    curves["PR"].add_scatter(x=recall, y=precision, name=name, mode="lines")
    curves["Reliability"].add_scatter(x=predicted, y=observed, name=name)

for column, (title, curve) in zip(st.columns(3), curves.items(), strict=True):
    column.plotly_chart(curve, key=title)
st.text("Done")
