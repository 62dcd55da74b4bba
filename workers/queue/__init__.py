"""The job queue. A row in the jobs table is the truth; a broker, where there is one, only wakes the workers.

A job is claimed with a lease, which is renewed while it runs. If its worker dies the lease ends and the job runs again,
so a job must be idempotent, or commit its work together with `Job.finish`.
"""
