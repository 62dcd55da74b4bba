"""Rows and watches: on live applications, and the memory that a long list takes."""
