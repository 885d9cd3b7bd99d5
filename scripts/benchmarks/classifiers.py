"""scikit-learn's counterparts of Tacit's models, with the settings of `--no-tune`."""

from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

MIN_SPLIT = 50

# By the name that Tacit gives the model.
PEERS = {
    "lda": LinearDiscriminantAnalysis(),
    "qda": make_pipeline(StandardScaler(), QuadraticDiscriminantAnalysis(reg_param=1e-3)),
    "gnb": GaussianNB(),
    "svm": make_pipeline(StandardScaler(), SVC(kernel="linear")),
    "tree": DecisionTreeClassifier(min_samples_split=MIN_SPLIT, random_state=0),
    "svm-rbf": make_pipeline(StandardScaler(), SVC()),
    "forest": RandomForestClassifier(n_estimators=30, min_samples_split=MIN_SPLIT, random_state=0),
}
