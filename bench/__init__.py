"""Measures widecol beside heap and TimescaleDB, on private servers in one run."""
