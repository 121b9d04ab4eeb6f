# For conda and Binder. The bounds repeat those in pyproject.toml, and a test keeps the two equal.
name: evalhelpers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - anywidget>=0.9.21,<1
  - ipywidgets>=7.7.1,<9
  - joblib>=1.4,<2
  - jupyterlab>=4.4,<5
  - lazy-loader>=0.4,<1
  - matplotlib>=3.10,<4
  - nbval>=0.11,<1
  - numpy>=2.1,<3
  - openpyxl>=3.1,<4
  - pandas>=2.2.3,<4
  - pillow>=11
  - scikit-learn>=1.6.1,<2
  - scipy>=1.15,<2
  - tqdm>=4.66,<5
  - pip
  - pip:
      - -e .
