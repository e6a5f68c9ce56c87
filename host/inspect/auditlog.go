// Package inspect serves the commands that look at Airlock itself: [ReadAudit] for `airlock audit`, [Describe] for
// `airlock capabilities`, and [Diagnose] for `airlock doctor`. It is not API, and may change in any release.
package inspect

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"strings"
	"time"

	"airlock/host/internal/tools"
	"airlock/hostfuncs/audit"
	"airlock/shared/fault"
	"airlock/shared/hostmatch"
	"airlock/shared/weburl"
)

// AuditEntry is one line of the audit log.
type AuditEntry = audit.Entry

// AuditFilter chooses entries of the log. A zero field lets all through.
type AuditFilter struct {
	// Call is a call's id, or the start of one.
	Call string
	// Host is as in allowHosts: example.com, or *.example.com.
	Host         string
	Verdict      string
	Since, Until time.Time
}

// ReadAudit returns the entries of the log under home that filter lets through, oldest first, and
// the number of lines that are no entries.
func ReadAudit(home string, filter AuditFilter) (entries []AuditEntry, unreadable int, err error) {
	if err := filter.check(); err != nil {
		return nil, 0, err
	}
	for _, file := range tools.AuditLog(home).Files() {
		content, err := os.ReadFile(file)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, 0, fault.New(fault.ProviderError, "audit-log", "the audit log cannot be read: %v", err).
				Fix("Check the file's permissions.")
		}
		for line := range bytes.Lines(content) {
			var entry AuditEntry
			if json.Unmarshal(line, &entry) != nil || entry.Version == 0 {
				unreadable++
			} else if filter.admits(&entry) {
				entries = append(entries, entry)
			}
		}
	}
	return entries, unreadable, nil
}

func (f *AuditFilter) check() (err error) {
	if f.Verdict != "" && f.Verdict != audit.Allowed && f.Verdict != audit.Refused && f.Verdict != audit.Failed {
		return fault.New(fault.InvalidArgs, "bad-filter", "%.50q is not a verdict", f.Verdict).
			Fix("Use allowed, refused or failed.")
	}
	if f.Host == "" {
		return nil
	}
	f.Host, err = hostmatch.Normalize(f.Host)
	if err != nil {
		return fault.New(fault.InvalidArgs, "bad-filter", "%v", err).
			Fix(`Give a host such as example.com or "*.example.com".`)
	}
	return nil
}

func (f *AuditFilter) admits(entry *AuditEntry) bool {
	if !strings.HasPrefix(entry.Call, f.Call) || f.Verdict != "" && entry.Verdict != f.Verdict ||
		entry.Time.Before(f.Since) || !f.Until.IsZero() && entry.Time.After(f.Until) {
		return false
	}
	if f.Host == "" {
		return true
	}
	_, rest, _ := strings.Cut(entry.Target, "://") // a proxy's scheme may be socks5
	u, err := weburl.Parse("http://" + rest)
	return err == nil && hostmatch.Listed([]string{f.Host}, u)
}
