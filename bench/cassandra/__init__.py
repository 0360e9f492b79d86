"""Cleave beside Apache Cassandra."""
