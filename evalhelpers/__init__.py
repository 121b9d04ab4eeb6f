"""Tell whether a machine-learning model is any good.

>>> import evalhelpers as eh
>>> eh.recall([1, 1, 1, 1, 0], [1, 1, 1, 0, 0])
0.75
"""

import sys

import lazy_loader

# The names in __init__.pyi load on first use, so a metric costs only NumPy's import.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    from evalhelpers.coursework.cell_errors import explain_errors_in as _explain_errors_in

    _explain_errors_in(_shell)
