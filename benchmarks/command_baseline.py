"""The plain script for `compare`: `python command_baseline.py FILE TARGET` scores the same four kinds of model.

It holds out as many rows, and approximates the SVM's kernel as the command does. It uses nothing of Boundary Lab, and
makes no checks of the data and no intervals.
"""

import sys

import pandas as pd
from sklearn import metrics
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

table = pd.read_csv(sys.argv[1], na_values=" ").drop(columns="customerID", errors="ignore").fillna(0)
y = table.pop(sys.argv[2]).str.lower() == "yes"
train, scored, y_train, y_scored = train_test_split(table, y, train_size=0.6, test_size=0.2, stratify=y, random_state=0)
encoder = make_column_transformer(
    (StandardScaler(), make_column_selector(dtype_include="number")), remainder=OneHotEncoder(sparse_output=False)
)
train, scored = encoder.fit_transform(train), encoder.transform(scored)

approximate = make_pipeline(Nystroem(n_components=300, random_state=0), RidgeClassifier())
models = {
    "logistic": LogisticRegression(),
    "booster": HistGradientBoostingClassifier(random_state=0),
    "svm": CalibratedClassifierCV(approximate, ensemble=False),
    "random_forest": RandomForestClassifier(random_state=0),
}
for name, model in models.items():
    scores = model.fit(train, y_train).predict_proba(scored)[:, 1]
    print(name, metrics.roc_auc_score(y_scored, scores), metrics.confusion_matrix(y_scored, scores > 0.5), sep="\n")
