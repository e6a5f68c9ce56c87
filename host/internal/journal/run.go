package journal

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/gofrs/flock"

	"airlock/hostfuncs"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// Run is one call's work on a job. It is not safe for concurrent use. Close it.
type Run struct {
	*Job
	journal Journal
	// lock is nil until the job has a file. length is that of the file's whole lines.
	lock               *flock.Flock
	length             int
	isResumed, hasPlan bool
	// pending is the key of the write that has just left.
	pending string
}

// Start begins a job. Nothing is stored until it has a write.
func (j Journal) Start(site string) *Run {
	started := time.Now().UTC().Truncate(time.Second)
	return &Run{journal: j, Job: &Job{ID: newID(), Site: site, Started: started, places: map[string]int{}}}
}

// Resume takes up one of the site's jobs, to send what it has not sent.
func (j Journal) Resume(site, id string) (*Run, error) {
	job, err := j.Job(id)
	if err != nil {
		return nil, err
	}
	if job.Site != site {
		return nil, fault.New(fault.InvalidArgs, "other-sites-job", "job %s is for %s", id, job.Site).
			Fix("Give that site.")
	}
	r := &Run{journal: j, Job: job, isResumed: true}
	if err := j.locked(r.takeLock); err != nil {
		return nil, unwritable(err)
	}
	r.Job, r.length, err = j.read(id) // its last run may have gone on until now
	if err != nil {
		return nil, errors.Join(err, r.lock.Close())
	}
	return r, nil
}

func (r *Run) takeLock() error {
	if err := os.MkdirAll(r.journal.lockPath(""), 0o700); err != nil {
		return err
	}
	lock := flock.New(r.journal.lockPath(r.ID))
	isFree, err := lock.TryLock()
	if isFree {
		r.lock = lock
	} else if err == nil {
		err = fault.New(fault.BrowserBusy, "job-running", "job %s is still running", r.ID).
			Fix("Wait until it ends. `airlock jobs %s` shows how far it is.", r.ID)
	}
	return err
}

// IsStored reports whether the job is in the journal.
func (r *Run) IsStored() bool { return r.length > 0 }

// Plan records the keys of the writes that the job is about to send. A resumed job keeps the plan that it has.
func (r *Run) Plan(flow string, keys []string) error {
	isBad := func(text string) bool {
		return text == "" || len(text) > abi.MaxKeyBytes || strings.ContainsFunc(text, unicode.IsControl) ||
			text != strings.ToValidUTF8(text, "")
	}
	if r.hasPlan || len(keys) > abi.MaxFlowWrites || slices.ContainsFunc(keys, isBad) || flow != "" && isBad(flow) {
		return hostfuncs.Violation("bad-plan", "it planned its writes twice, or too many, or with a bad key")
	}
	r.hasPlan = true
	if r.isResumed {
		return nil
	}
	var lines []line
	if flow != "" {
		lines = append(lines, line{Flow: flow})
	}
	for _, key := range keys {
		lines = append(lines, line{Key: key, Outcome: abi.WriteNotSent})
	}
	return r.append(lines...)
}

// Sending puts a write on disk as unknown. Unless it returns nil, the write must not leave. A write of a step before
// the last has no key.
func (r *Run) Sending(key, digest string) error {
	switch at, isPlanned := r.places[key]; {
	case key == "" && r.isResumed:
		return fault.New(fault.InvalidArgs, "resume-repeats-write",
			"an earlier step writes under a standing approval, and resume would send that again").
			Fix("If it only reads, name it in readEndpoints of web_site_authorize.")
	case key == "":
		return r.append(line{Digest: digest})
	case !isPlanned || r.Writes[at].Outcome != abi.WriteNotSent:
		return hostfuncs.Violation("sent-before", "its write is not among those that the job has yet to send")
	}
	err := r.append(line{Key: key, Digest: digest, Outcome: abi.WriteUnknown})
	if err == nil {
		r.pending = key
	}
	return err
}

// Settle takes the guest's outcome for the write that has just left, and returns the one that counts. Whether a write
// left is not the guest's to say.
func (r *Run) Settle(key, outcome string) (string, error) {
	at, isPlanned := r.places[key]
	if !isPlanned {
		return "", hostfuncs.Violation("bad-plan", "it gave the outcome of a write that it had not planned")
	}
	if key != r.pending || outcome != abi.WriteDone && outcome != abi.WriteFailed {
		return r.Writes[at].Outcome, nil
	}
	r.pending = ""
	_ = r.append(line{Key: key, Outcome: outcome}) // it then stays unknown on disk, which is safe
	return outcome, nil
}

// append returns when the lines are on disk. After a failure, none of them counts.
func (r *Run) append(lines ...line) error {
	var content []byte
	add := func(value any) {
		encoded, _ := json.Marshal(value) // these types cannot fail
		content = append(append(content, encoded...), '\n')
	}
	if r.lock == nil {
		err := r.journal.locked(func() error {
			r.journal.makeRoom()
			return r.takeLock()
		})
		if err != nil {
			return unwritable(err)
		}
	}
	if r.length == 0 {
		add(head{format, version, r.ID, r.Site, r.Started})
	}
	for _, l := range lines {
		add(l)
	}
	if err := r.write(content); err != nil {
		return unwritable(err)
	}
	r.length += len(content)
	for _, l := range lines {
		r.apply(l)
	}
	return nil
}

// write puts content after the last whole line, and so over one that was cut short.
func (r *Run) write(content []byte) error {
	flags := os.O_WRONLY
	if r.length == 0 {
		flags |= os.O_CREATE
	}
	file, err := os.OpenFile(r.journal.path(r.ID), flags, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.WriteAt(content, int64(r.length))
	err = cmp.Or(err, file.Truncate(int64(r.length+len(content))), file.Sync())
	if err != nil {
		_ = file.Truncate(int64(r.length)) // what stays reads as unknown at worst
	} else if r.length == 0 {
		syncFolder(r.journal.dir)
	}
	return err
}

// syncFolder makes a new file's name outlast a power cut. Windows cannot sync a folder, and has no need to.
func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
}

func unwritable(err error) error {
	if _, isWorded := errors.AsType[*fault.Error](err); isWorded {
		return err
	}
	return fault.New(fault.ProviderError, "journal-write",
		"no write is sent unrecorded, and the journal cannot be written: %v", err).
		Fix("Make sure that its folder is writable and its disk has room.")
}

// Close lets another call resume the job. Unless the caller is told how it ended, it counts as cut off.
func (r *Run) Close(isTold bool) {
	if r.lock == nil {
		return
	}
	_ = r.lock.Close() // the process's end would release it too
	if isTold || !r.IsStored() {
		r.journal.Told(r.ID)
	}
}
