// Package audit writes the audit log: one JSON line for each decision. Several processes may share a log.
package audit

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"airlock/shared/fault"
	"airlock/shared/weburl"
)

const (
	// FormatVersion is the value of each line's v field.
	FormatVersion = 1
	// MaxFileBytes is the size at which the log replaces its one older file. The longest job fits in one.
	MaxFileBytes = 32 << 20
	maxTarget    = 300
)

// The verdicts.
const (
	Allowed = "allowed"
	Refused = "refused"
	// Failed is a use that was allowed and then went wrong.
	Failed = "failed"
)

// Entry is one line of the log.
type Entry struct {
	Version int       `json:"v"`
	Time    time.Time `json:"time"`
	Call    string    `json:"call"`
	Tool    string    `json:"tool"`
	// Capability is dial, proxy, cdp, browser, approval, store or call.
	Capability string `json:"capability"`
	// Action is the host function, the browser command or the HTTP method.
	Action string `json:"action,omitempty"`
	// Target is an origin and a path, never a query.
	Target  string `json:"target,omitempty"`
	Verdict string `json:"verdict"`
	Reason  string `json:"reason"`
}

// Log is a bounded log file. It is safe for concurrent use and needs no closing.
type Log struct {
	path string
	mu   sync.Mutex
	lock *flock.Flock
}

// Open returns the log at path. The file is made at the first write.
func Open(path string) *Log { return &Log{path: path, lock: flock.New(path + ".lock")} }

// Files lists the log's files, the older first. Either may be absent.
func (l *Log) Files() []string {
	return []string{strings.TrimSuffix(l.path, ".jsonl") + ".1.jsonl", l.path}
}

// Trail starts the entries of one call.
func (l *Log) Trail(tool string) Trail {
	return Trail{log: l, call: strings.ToLower(rand.Text()[:10]), tool: tool}
}

// Trail writes the entries of one call.
type Trail struct {
	log        *Log
	call, tool string
}

// Allow records a use before it happens. If that fails, the use must not happen.
func (t Trail) Allow(capability, action, target, reason string) error {
	return t.write(capability, action, target, Allowed, reason)
}

// Refuse records a refusal and returns it.
func (t Trail) Refuse(capability, action, target string, refusal error) error {
	_ = t.write(capability, action, target, Refused, fault.From(refusal).Reason)
	return refusal
}

// Fail records that an allowed use went wrong, and returns the failure.
func (t Trail) Fail(capability, action, target string, failure error) error {
	_ = t.write(capability, action, target, Failed, fault.From(failure).Reason)
	return failure
}

// Target is the part of u that may be logged.
func Target(u *weburl.URL) string {
	if u == nil {
		return ""
	}
	path, _, _ := strings.Cut(u.Path, ";") // as in ;jsessionid=
	return u.Origin() + path
}

func (t Trail) write(capability, action, target, verdict, reason string) error {
	line, err := json.Marshal(Entry{
		Version: FormatVersion, Time: time.Now().UTC().Truncate(time.Millisecond), Call: t.call, Tool: t.tool,
		Capability: capability, Action: action, Target: target[:min(len(target), maxTarget)],
		Verdict: verdict, Reason: reason,
	})
	if err == nil {
		err = t.log.append(append(line, '\n'))
	}
	if err != nil {
		return fault.New(fault.ProviderError, "audit-log",
			"nothing is done unaudited, and the audit log cannot be written: %v", err).
			Fix("Make that folder writable, or point DSH_HOME at one that is.")
	}
	return nil
}

func (l *Log) append(line []byte) (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := os.MkdirAll(filepath.Dir(l.path), 0o700); err != nil {
		return err
	}
	if err := l.lock.Lock(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.lock.Unlock()) }()

	if info, err := os.Stat(l.path); err == nil && info.Size()+int64(len(line)) > MaxFileBytes {
		_ = os.Rename(l.path, l.Files()[0]) // Windows refuses while a reader has it open; the next line tries again
	}
	file, err := os.OpenFile(l.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if endsMidLine(file) {
		line = append([]byte{'\n'}, line...)
	}
	_, err = file.Write(line)
	return errors.Join(err, file.Close())
}

// endsMidLine says whether a write was cut short, as by a full disk.
func endsMidLine(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return false
	}
	var last [1]byte
	_, err = file.ReadAt(last[:], info.Size()-1)
	return err != nil || last[0] != '\n'
}
