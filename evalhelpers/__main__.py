"""`python -m evalhelpers` is the `evalhelpers` command."""

from evalhelpers.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
