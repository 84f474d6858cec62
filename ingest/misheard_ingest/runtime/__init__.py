"""What long work runs on: the cache, processes, a cluster and progress bars."""
