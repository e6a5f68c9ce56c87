// Package journal records each replayed write before it leaves, so that a job that was stopped or killed can go on
// without sending one twice. [Journal.Start] and [Journal.Resume] give a [Run]. docs/jobs.md has the format.
//
// Each job has a file, to which only the process that holds the job's lock appends. The lock's own file goes when the
// caller has been told how the job ended, so one that is there and unlocked marks a job that was cut off.
package journal

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"airlock/host/internal/files"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

const (
	format  = "airlock-journal"
	version = 1
	// Past either bound, the jobs that were last written to longest ago are deleted.
	maxJobs  = 1000
	maxBytes = 32 << 20
)

// Journal is the folder of jobs. Several processes may share it.
type Journal struct{ dir string }

// In returns the journal under Airlock's home.
func In(home string) Journal { return Journal{filepath.Join(home, "airlock", "jobs")} }

// head is a file's first line.
type head struct {
	Format  string    `json:"format"`
	Version int       `json:"version"`
	Job     string    `json:"job"`
	Site    string    `json:"site"`
	Started time.Time `json:"started"`
}

// line is any later one. The last that has a key gives that write's outcome.
type line struct {
	Flow    string `json:"flow,omitempty"`
	Key     string `json:"key,omitempty"`
	Digest  string `json:"digest,omitempty"`
	Outcome string `json:"outcome,omitempty"`
}

// Job is what the journal knows of one.
type Job struct {
	ID      string    `json:"job"`
	Site    string    `json:"site"`
	Started time.Time `json:"started"`
	Writes  []Write   `json:"outcomes"`
	// Flow is a digest of the steps and their arguments. It is empty for a replay.
	Flow string `json:"-"`

	// places finds a key among Writes. unplanned holds the digests of the writes that have no key.
	places    map[string]int
	unplanned []string
}

// Write is one of a job's.
type Write struct {
	Key     string `json:"key"`
	Outcome string `json:"outcome"`
	Digest  string `json:"digest,omitempty"`
}

func (job *Job) apply(l line) {
	job.Flow = cmp.Or(l.Flow, job.Flow)
	if l.Key == "" {
		if l.Digest != "" {
			job.unplanned = append(job.unplanned, l.Digest)
		}
		return
	}
	at, known := job.places[l.Key]
	if !known {
		at = len(job.Writes)
		job.places[l.Key], job.Writes = at, append(job.Writes, Write{})
	}
	job.Writes[at] = Write{l.Key, l.Outcome, cmp.Or(l.Digest, job.Writes[at].Digest)}
}

// Count is the number of the job's writes that have this outcome.
func (job *Job) Count(outcome string) (count int) {
	for _, w := range job.Writes {
		if w.Outcome == outcome {
			count++
		}
	}
	return count
}

// Summary counts the outcomes: "19 done, 1 unknown, 30 not-sent".
func (job *Job) Summary() string {
	var parts []string
	for _, outcome := range []string{abi.WriteDone, abi.WriteFailed, abi.WriteUnknown, abi.WriteNotSent} {
		if count := job.Count(outcome); count > 0 {
			parts = append(parts, fmt.Sprint(count, " ", outcome))
		}
	}
	if len(job.unplanned) > 0 {
		parts = append(parts, fmt.Sprint(len(job.unplanned), " sent by steps that only gather data"))
	}
	return cmp.Or(strings.Join(parts, ", "), "no writes")
}

func (j Journal) path(id string) string     { return filepath.Join(j.dir, id+".jsonl") }
func (j Journal) lockPath(id string) string { return filepath.Join(j.dir, "open", id) }

// locked makes taking a job's lock, and removing its file, one step.
func (j Journal) locked(change func() error) error {
	return files.Locked(filepath.Join(j.dir, "journal.lock"), change)
}

const idLength = 10

var validID = regexp.MustCompile(`^[a-z2-7]{10}$`)

func newID() string { return strings.ToLower(rand.Text()[:idLength]) }

// Job reads one job.
func (j Journal) Job(id string) (*Job, error) {
	job, _, err := j.read(id)
	return job, err
}

// read also returns the length of the file's whole lines. A last line with no end was cut short, and so was never acted
// on. Any other damage is an error, since it could hide a write that left.
func (j Journal) read(id string) (job *Job, length int, err error) {
	var content []byte
	err = fs.ErrNotExist
	if validID.MatchString(id) {
		content, err = os.ReadFile(j.path(id))
	}
	content = content[:bytes.LastIndexByte(content, '\n')+1]
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(content) == 0 {
		return nil, 0, fault.New(fault.InvalidArgs, "unknown-job", "the journal has no job %.40q", id).
			Fix("`airlock jobs` lists them. It keeps the last %d.", maxJobs)
	}
	first, rest, _ := bytes.Cut(content, []byte("\n"))
	var h head
	err = cmp.Or(err, json.Unmarshal(first, &h))
	if err == nil && (h.Format != format || h.Version != version) {
		err = fmt.Errorf("it is not version %d of Airlock's journal", version)
	}
	job = &Job{ID: id, Site: h.Site, Started: h.Started, Writes: []Write{}, places: map[string]int{}}
	for text := range bytes.Lines(rest) {
		var l line
		err = cmp.Or(err, json.Unmarshal(text, &l))
		job.apply(l)
	}
	if err != nil {
		return nil, 0, fault.New(fault.ProviderError, "journal-file", "%s cannot be read: %v", j.path(id), err).
			Fix("If a newer Airlock wrote it, upgrade. Otherwise check that job's records in the app.")
	}
	return job, len(content), nil
}

// stored lists the jobs' files, the one last written to first.
func (j Journal) stored() (found []fs.FileInfo) {
	entries, _ := os.ReadDir(j.dir) // there is none before the first write
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && validID.MatchString(idOf(info)) {
			found = append(found, info)
		}
	}
	slices.SortFunc(found, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return found
}

func idOf(file fs.FileInfo) string { return strings.TrimSuffix(file.Name(), ".jsonl") }

// Jobs returns every job, the latest last, and why any could not be read.
func (j Journal) Jobs() (jobs []*Job, problems []error) {
	for _, file := range slices.Backward(j.stored()) {
		job, err := j.Job(idOf(file))
		if err == nil {
			jobs = append(jobs, job)
		} else if !fault.Is(err, fault.InvalidArgs) {
			problems = append(problems, err)
		}
	}
	return jobs, problems
}

// Sent maps the digest of each write that has left for site to its latest job and outcome, in words.
func (j Journal) Sent(site string) map[string]string {
	sent := map[string]string{}
	jobs, _ := j.Jobs() // `airlock jobs` reports the files that cannot be read
	for _, job := range slices.DeleteFunc(jobs, func(job *Job) bool { return job.Site != site }) {
		when := fmt.Sprintf("in job %s of %s", job.ID, job.Started.Local().Format("2006-01-02 15:04"))
		for _, digest := range job.unplanned {
			sent[digest] = when
		}
		for _, w := range job.Writes {
			if w.Digest != "" {
				sent[w.Digest] = when + ", with the outcome " + w.Outcome
			}
		}
	}
	return sent
}

// CutOff returns the site's jobs that were killed or cancelled, until [Journal.Told] is called for them.
func (j Journal) CutOff(site string) (jobs []*Job) {
	entries, _ := os.ReadDir(j.lockPath("")) // there is none before the first write
	for _, entry := range entries {
		j.ifIdle(entry.Name(), func() {
			if job, err := j.Job(entry.Name()); err == nil && job.Site == site {
				jobs = append(jobs, job)
			}
		})
	}
	return jobs
}

// Told records that a caller has learned of a job that was cut off.
func (j Journal) Told(id string) {
	j.ifIdle(id, func() { _ = os.Remove(j.lockPath(id)) }) // at worst it is told again
}

// ifIdle runs f unless a process is at work on the job, and keeps any from starting meanwhile.
func (j Journal) ifIdle(id string, f func()) {
	_ = j.locked(func() error {
		if j.isIdle(id) {
			f()
		}
		return nil
	})
}

func (j Journal) isIdle(id string) bool {
	lock := flock.New(j.lockPath(id), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	isFree, err := lock.TryLock()
	return isFree || errors.Is(err, fs.ErrNotExist)
}

// makeRoom deletes the jobs that one more would put past the bounds. It needs the journal's lock.
func (j Journal) makeRoom() {
	var size int64
	for i, file := range j.stored() {
		size += file.Size()
		if id := idOf(file); (i+1 >= maxJobs || size > maxBytes) && j.isIdle(id) {
			_, _ = os.Remove(j.path(id)), os.Remove(j.lockPath(id)) // the next job tries again
		}
	}
}
