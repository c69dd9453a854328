"""Lists that are the same for everyone: the jobs like each job, and the default lists."""
