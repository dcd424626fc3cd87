"""
Teach at the prompt
===================

Run this script to answer the queries yourself. Run it again to carry on where you left off.
"""

from sklearn.datasets import load_iris

import xglkit as xk

iris = load_iris(as_frame=True)
session = xk.Session(iris.data, classes=iris.target_names, path="iris.xglkit")
print(xk.run(session, xk.TerminalOracle()).reason)
