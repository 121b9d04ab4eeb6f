import os

# A student's progress must neither reach the tests nor be changed by them. Kernels inherit this.
os.environ["EVALHELPERS_PROGRESS"] = ""
