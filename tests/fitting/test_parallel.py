import signal
import subprocess
import sys
import time

import joblib
import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import evalhelpers as eh

MODEL = make_pipeline(StandardScaler(), RandomForestRegressor(3))
GRID = {"standardscaler__with_std": [True, False], "randomforestregressor__max_depth": [1, 3]}


def every_loop(X, y, jobs):
    return np.concatenate(
        [
            eh.cross_validate(MODEL, X, y, jobs=jobs).scores,
            eh.grid_search(MODEL, GRID, X, y, jobs=jobs).scores.ravel(),
            eh.learning_curve(MODEL, X, y, sizes=[10, 30], jobs=jobs).validation,
            eh.nested_cross_validate(MODEL, GRID, X, y, folds=2, inner_folds=2, jobs=jobs).scores,
            [eh.bias_variance(MODEL, X, y, rounds=6, jobs=jobs).variance],
        ]
    ).tolist()


@pytest.mark.parametrize(("backend", "jobs"), [("loky", 2), ("loky", 3), ("threading", 2)])
def test_any_number_of_workers_gives_identical_results(quantities, backend, jobs):
    with joblib.parallel_config(backend=backend):
        assert every_loop(*quantities, jobs) == every_loop(*quantities, 1)


def test_a_dask_cluster_does_the_work_and_gives_identical_results(quantities):
    def finished_tasks(dask_worker):
        return dask_worker.state.executed_count

    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster) as client:
        with joblib.parallel_config(backend="dask"):
            found = every_loop(*quantities, -1)
        assert sum(client.run(finished_tasks).values()) > 10
    assert found == every_loop(*quantities, 1)


def test_a_failure_in_a_worker_names_its_cause(quantities):
    with pytest.raises(eh.InputError, match="alpha"):
        eh.cross_validate(Ridge(alpha=-1), *quantities, folds=30, jobs=2)


# Like a kernel, this goes on living after the interrupt.
ENDLESS_SEARCH = """
import os, pathlib, sys, time
import numpy as np, evalhelpers as eh
from sklearn.linear_model import Ridge

class Slow(Ridge):
    def fit(self, X, y):
        pathlib.Path(str(os.getpid())).touch()
        time.sleep(600)

try:
    eh.grid_search(Slow(), {"alpha": range(50)}, np.eye(20), np.arange(20), jobs=2)
except KeyboardInterrupt as error:
    kept = error
    print("stopped", flush=True)
    sys.stdin.read()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send SIGINT to a child.")
def test_an_interrupt_stops_a_search_and_its_workers(tmp_path):
    def running(pids):
        found = [each for each in psutil.process_iter(["status"]) if each.pid in pids]
        return [each for each in found if each.info["status"] != psutil.STATUS_ZOMBIE]

    def wait_until(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.1)

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    listen = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    with subprocess.Popen(
        [sys.executable, "-c", listen + ENDLESS_SEARCH], cwd=tmp_path, **pipes
    ) as search:
        wait_until(lambda: len(list(tmp_path.iterdir())) == 2)
        family = {child.pid for child in psutil.Process(search.pid).children(recursive=True)}
        search.send_signal(signal.SIGINT)
        assert search.stdout.readline() == "stopped\n"
        wait_until(lambda: not running({int(path.name) for path in tmp_path.iterdir()}))
    wait_until(lambda: not running(family))
