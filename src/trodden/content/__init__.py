"""Reading requests, answers and pages as data. Learning and replay both use it. Pure: no clock, disk or network."""
