"""Value flow to typed edges and plans. Pure: no clock, disk or network."""
