import os

# A student's progress must neither reach the tests nor be changed by them. Kernels inherit this.
os.environ["EVALHELPERS_PROGRESS"] = ""
# Tests run side by side, and threads that spin while waiting for a core slow them all down.
os.environ.setdefault("OMP_NUM_THREADS", "1")
