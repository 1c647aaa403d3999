"""The figures behind the theory views. Most are jobs for the lab."""
