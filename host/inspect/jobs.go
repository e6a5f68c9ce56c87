package inspect

import "airlock/host/internal/journal"

// Job is what the journal knows of one.
type Job = journal.Job

// ReadJobs returns the journal's jobs, the latest last, and why any could not be read.
func ReadJobs(home string) ([]*Job, []error) { return journal.In(home).Jobs() }

// ReadJob returns one job.
func ReadJob(home, id string) (*Job, error) { return journal.In(home).Job(id) }
