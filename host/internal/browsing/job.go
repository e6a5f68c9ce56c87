package browsing

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"airlock/host/internal/journal"
	"airlock/hostfuncs"
	"airlock/hostfuncs/browser"
	"airlock/shared/abi"
	"airlock/shared/secret"
)

// JobCommands are the guest's commands that this package answers.
var JobCommands = []string{
	abi.CommandInput, abi.CommandOutcome, abi.CommandPages, abi.CommandPlan, abi.CommandSite, abi.CommandStash,
	abi.CommandUnstash, abi.CommandVisit,
}

// job ties a call that replays to the journal.
type job struct {
	*journal.Run
	// key is that of the request which the browser is working on.
	key string
	// asking gathers the parts of the call's approve.
	asking []abi.Request
	parts  int
	// hasAsked says that the call has had its one approve, or has stated a job on a page in place of that.
	hasAsked bool
	// stash is nil unless the caller saves the items.
	stash *spool
	// planned and sent count this call's writes that have a key. hasWritten also goes by the others.
	planned, sent int
	hasWritten    bool
	// endsAt is when a flow gets no more time. It is long past for a replay, which has only its first limit.
	endsAt time.Time
}

// openJob starts a job, or takes up the one that the caller resumes.
func (d *Driver) openJob(site, resume string) (_ *job, err error) {
	run := d.Journal.Start(site)
	if resume != "" {
		run, err = d.Journal.Resume(site, resume)
	}
	return &job{Run: run}, err
}

// forGuest is nil for a call on a page, which has no job.
func (j *job) forGuest() *abi.Job {
	if j == nil {
		return nil
	}
	told := &abi.Job{ID: j.ID, Flow: j.Flow}
	for _, w := range j.Writes {
		told.Writes = append(told.Writes, abi.KeyedWrite{Key: w.Key, Outcome: w.Outcome})
	}
	return told
}

// take answers a command that is the job's own, or returns nil and makes it ready for the browser.
func (j *job) take(command *abi.Command) (*abi.Result, error) {
	j.key = command.Key
	switch command.Name {
	case abi.CommandPlan:
		j.planned = len(command.Keys)
		return &abi.Result{}, j.Plan(command.Flow, command.Keys)
	case abi.CommandOutcome:
		outcome, err := j.Settle(command.Key, command.Outcome)
		return &abi.Result{Outcome: outcome}, err
	case abi.CommandStash, abi.CommandUnstash:
		return j.useStash(command)
	case abi.CommandApprove:
		j.parts++
		if j.hasAsked || j.parts > abi.MaxApproveParts || len(j.asking)+len(command.Requests) > abi.MaxFlowWrites {
			return nil, hostfuncs.Violation("approval-budget", "it asked for approval twice, or of too much")
		}
		j.asking = append(j.asking, command.Requests...)
		if command.More {
			return &abi.Result{}, nil
		}
		command.Requests, j.asking, j.hasAsked = j.asking, nil, true
	}
	return nil, nil //nolint:nilnil // it is the browser's
}

func (j *job) useStash(command *abi.Command) (*abi.Result, error) {
	const partBytes = 256 << 10
	if j.stash == nil {
		return nil, hostfuncs.Violation("not-granted", "the caller did not ask for a file")
	}
	if command.Name == abi.CommandStash {
		_, err := j.stash.Write(command.Data)
		return &abi.Result{}, err
	}
	part := make([]byte, partBytes)
	n, _ := j.stash.ReadAt(part, int64(command.Offset)) // the guest knows how much is missing
	return &abi.Result{Memory: part[:n]}, nil
}

// renew keeps the call's time limit from ending a flow that is getting on.
func (s *socket) renew(requests int) {
	if time.Now().Before(s.job.endsAt) {
		s.call.RenewClock(s.driver.longLimit() + time.Duration(requests)*time.Second)
	}
}

func (j *job) leaveOutTimeSince(began time.Time) { j.endsAt = j.endsAt.Add(time.Since(began)) }

// sending puts the write that the browser is working on into the journal.
func (j *job) sending(digest string) error {
	err := j.Sending(j.key, digest)
	j.hasWritten = j.hasWritten || err == nil
	if err == nil && j.key != "" {
		j.sent++
	}
	return err
}

// digest is the same for the same request at another time. It leaves out what is named like a secret, which could
// otherwise be guessed from it.
func digest(w browser.Write) string {
	address, _, _ := strings.Cut(w.URL, "?")
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q", w.Method, address)
	for _, field := range slices.Concat(w.Query, w.Fields) {
		if !secret.Named(field.Name) {
			fmt.Fprintf(hash, " %q=%q", field.Name, field.Value)
		}
	}
	if len(w.Fields) == 0 {
		fmt.Fprintf(hash, " %q", w.Body)
	}
	for _, file := range w.Files {
		fmt.Fprintf(hash, " %q=%s", file.Field, file.SHA256)
	}
	const keptBytes = 16
	return fmt.Sprintf("%x", hash.Sum(nil)[:keptBytes])
}

// markRepeats has the question warn of each write that the journal knows.
func (d *Driver) markRepeats(site string, writes []browser.Write) {
	sent := d.Journal.Sent(site)
	for i, w := range writes {
		writes[i].SentBefore = sent[digest(w)]
	}
}

// howItStands tells a caller who did not see a job end what it sent, and how to go on.
func howItStands(job *journal.Job) string {
	const mostNamed, longestKey = 8, 40
	var left []string
	for _, w := range job.Writes {
		if w.Outcome != abi.WriteNotSent {
			left = append(left, fmt.Sprintf("%.*s (%s)", longestKey, w.Key, w.Outcome))
		}
	}
	text := fmt.Sprintf("Job %s has %s.", job.ID, job.Summary())
	if len(left) > 0 {
		text += " Last sent, each once: " + strings.Join(left[max(0, len(left)-mostNamed):], ", ") + "."
	}
	if job.Count(abi.WriteUnknown) > 0 {
		text += " Check the unknown in the app."
	}
	if job.Flow != "" && job.Count(abi.WriteNotSent) > 0 {
		text += fmt.Sprintf(" To send only the rest, make the same call with resume: %q.", job.ID)
	}
	return text + " `airlock jobs " + job.ID + "` lists them all."
}
