"""scikit-learn's counterparts of Tacit's models."""

from sklearn import discriminant_analysis, ensemble, naive_bayes, svm, tree
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

# The settings of `--no-tune`.
PEERS = {
    "lda": discriminant_analysis.LinearDiscriminantAnalysis(),
    "qda": make_pipeline(
        StandardScaler(), discriminant_analysis.QuadraticDiscriminantAnalysis(reg_param=1e-3)
    ),
    "gnb": naive_bayes.GaussianNB(),
    "svm": make_pipeline(StandardScaler(), svm.SVC(kernel="linear")),
    "tree": tree.DecisionTreeClassifier(min_samples_split=50, random_state=0),
    "svm-rbf": make_pipeline(StandardScaler(), svm.SVC()),
    "forest": ensemble.RandomForestClassifier(n_estimators=30, min_samples_split=50, random_state=0),
}
