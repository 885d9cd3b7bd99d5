"""scikit-learn models as the C that each peer makes of them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import emlearn
import m2cgen
import micromlgen
import numpy as np
from microlearn.ml_models import SVC as microlearn_svm
from microlearn.ml_models import GaussianNB as microlearn_gnb
from microlearn.ml_models import LinearDiscriminantAnalysis as microlearn_lda
from microlearn.ml_models import QuadraticDiscriminantAnalysis as microlearn_qda
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

Matrix = NDArray[Any]
# A fitted scikit-learn estimator, or a peer's wrapper of one. Neither has type information.
Estimator = Any

C = ("avr-gcc", "-std=gnu99", f"-I{emlearn.includedir}")
CPP = ("avr-g++", "-std=gnu++11", "-fpermissive", "-xc++")


@dataclass(frozen=True)
class Export:
    model: str
    peer: str
    inputs: Matrix
    # What the scikit-learn parent makes of `inputs`.
    labels: Matrix
    code: str
    # The body of `int predict(number *data)`.
    call: str
    number: str = "float"
    compiler: tuple[str, ...] = C


def by_microlearn(model: str, wrapper: Estimator, inputs: Matrix, labels: Matrix) -> Export:
    """It writes a whole sketch, which prints the label and then waits."""
    constants, _, rest = wrapper.get_arduino_code().partition("void setup")
    inference = rest.partition("//ML Inference Section")[2].partition("delay(")[0]
    call = re.sub(r'Serial\.println\("(\w+)"\)', r"return \1", inference)
    return Export(model, "micro-learn", inputs, labels, constants, call)


def by_micromlgen(model: str, fitted: Estimator, inputs: Matrix) -> Export:
    # avr-g++ has no C++ library, and the code uses nothing from this header.
    code = micromlgen.port(fitted, classname="Peer").replace("#include <cstdarg>", "")
    call = "return Eloquent::ML::Port::Peer().predict(data);"
    return Export(model, "micromlgen", inputs, fitted.predict(inputs), code, call, compiler=CPP)


def by_emlearn(model: str, fitted: Estimator, inputs: Matrix, method: str) -> Export:
    code = emlearn.convert(fitted, method=method).save(name="peer")
    call = f"return peer_predict(data, {inputs.shape[1]});"
    number = "int16_t" if inputs.dtype == np.int16 else "float"
    return Export(model, f"emlearn {method}", inputs, fitted.predict(inputs), code, call, number)


def svms(features: Matrix, labels: Matrix) -> Iterator[Export]:
    scaler = StandardScaler().fit(features)
    svm = SVC(kernel="linear").fit(scaler.transform(features), labels)
    predicted = svm.predict(scaler.transform(features))
    yield by_microlearn("svm", microlearn_svm.OffloadSVM(svm, scaler), features, predicted)
    # m2cgen knows no scaler. A plane in the features' own units is also its quickest form.
    plane = LinearSVC()
    plane.coef_ = svm.coef_ / scaler.scale_
    plane.intercept_ = svm.intercept_ - plane.coef_ @ scaler.mean_
    yield Export(
        "svm", "m2cgen", features, predicted, m2cgen.export_to_c(plane), "return score(data) > 0;", "double"
    )


def gaussians(features: Matrix, labels: Matrix) -> Iterator[Export]:
    lda = LinearDiscriminantAnalysis(store_covariance=True).fit(features, labels)
    yield by_microlearn("lda", microlearn_lda.OffloadLDA(lda), features, lda.predict(features))
    qda = QuadraticDiscriminantAnalysis(store_covariance=True, tol=0).fit(features, labels)
    yield by_microlearn("qda", microlearn_qda.OffloadQDA(qda), features, qda.predict(features))
    bayes = GaussianNB().fit(features, labels)
    # The peers read the variances under their former name.
    bayes.sigma_ = bayes.var_
    yield by_microlearn("gnb", microlearn_gnb.OffloadGNB(bayes), features, bayes.predict(features))
    yield by_micromlgen("gnb", bayes, features)
    yield by_emlearn("gnb", bayes, features, "loadable")


def trees(features: Matrix, labels: Matrix) -> Iterator[Export]:
    # emlearn's trees are quickest on 16-bit integers.
    integers = np.rint(30_000 * features / np.abs(features).max(axis=0)).astype(np.int16)
    for model, untrained in (
        ("tree", DecisionTreeClassifier(min_samples_split=50, random_state=0)),
        ("forest", RandomForestClassifier(n_estimators=10, max_leaf_nodes=12, random_state=0)),
    ):
        yield by_micromlgen(model, clone(untrained).fit(features, labels), features)
        fitted = clone(untrained).fit(integers, labels)
        yield from (by_emlearn(model, fitted, integers, method) for method in ("inline", "loadable"))


def exports(features: Matrix, labels: Matrix) -> Iterator[Export]:
    for family in (gaussians, svms, trees):
        yield from family(features, labels)
