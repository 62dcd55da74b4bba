"""Workers on other machines, woken through Celery. A message names a queue, and carries nothing else."""
