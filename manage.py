#!/usr/bin/env python3
"""The same program as `hookwatch-server`."""

from dashboard.main import main

if __name__ == "__main__":
    main()
