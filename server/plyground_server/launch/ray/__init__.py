"""Runs agents on a Ray cluster.

referee: `cluster` ── pipes ──▶ a process of its own: `driver` ── Ray ──▶ each node: `actor`
"""
