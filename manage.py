#!/usr/bin/env python
"""The same as the `ooder` command."""

from ooder.cli import main

if __name__ == "__main__":
    main()
