"""The estimators that scikit-learn lacks, under the names by which exported scripts import them."""

from .models.adapters import Squashed, Weighted
from .models.approximate import ApproximateSVC
from .models.bayes import MixedNB
from .models.binning import Bins
from .models.booster import Booster
from .models.elastic import ElasticLogistic
from .models.folds import GroupedPipeline, IndexFolds
from .models.multiway import C45Classifier, ID3Classifier
from .models.pooling import Pooled
from .models.projection import Reprojected
from .models.text import Tfidf

__all__ = [
    "ApproximateSVC",
    "Bins",
    "Booster",
    "C45Classifier",
    "ElasticLogistic",
    "GroupedPipeline",
    "ID3Classifier",
    "IndexFolds",
    "MixedNB",
    "Pooled",
    "Reprojected",
    "Squashed",
    "Tfidf",
    "Weighted",
]
