"""The estimators that scikit-learn lacks, under the names by which exported scripts import them."""

from .models.adapters import Squashed, Weighted
from .models.binning import Bins
from .models.multiway import C45Classifier, ID3Classifier

__all__ = ["Bins", "C45Classifier", "ID3Classifier", "Squashed", "Weighted"]
