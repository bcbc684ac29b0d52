"""Running the queue: what each kind of job does, how failures are retried, and who wakes the workers."""
