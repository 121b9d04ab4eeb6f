# For conda and Binder. The bounds repeat those in pyproject.toml, and a test keeps the two equal.
name: evalhelpers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - anywidget>=0.11,<1
  - ipywidgets>=8.1,<9
  - joblib>=1.4,<2
  - jupyterlab>=4.4,<5
  - lazy-loader>=0.4,<1
  - matplotlib>=3.10,<4
  - nbval>=0.11,<1
  - numpy>=2.2,<3
  - openpyxl>=3.1,<4
  - pandas>=3.0,<4
  - pillow>=11
  - scikit-learn>=1.9,<2
  - scipy>=1.15,<2
  - tqdm>=4.66,<5
  - pip
  - pip:
      - -e .
