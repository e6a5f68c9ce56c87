package chrome

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"airlock/shared/fault"
)

const (
	lockPoll = 25 * time.Millisecond
	// ownPrefix starts the names of Airlock's files in the profile.
	ownPrefix = "airlock-"
	// ThrowAwayPrefix starts the names of the profiles for rendering and asking, which lie beside the one that is kept.
	ThrowAwayPrefix = "throw-away-"
)

// Profile is the browser's folder, and the locks by which processes take turns with it. The system
// releases the locks of a process that dies.
type Profile struct {
	Dir string
	// owner is held while a browser runs, and queue by the process that is next. window is held during a
	// sign-in, and question while a page's write waits for the user.
	owner, queue, window, question *flock.Flock
}

// NewProfile returns the profile in dir, and touches nothing.
func NewProfile(dir string) *Profile {
	lock := func(name string) *flock.Flock { return flock.New(filepath.Join(dir, ownPrefix+name+".lock")) }
	return &Profile{
		Dir: dir, owner: lock("owner"), queue: lock("queue"), window: lock("window"), question: lock("question"),
	}
}

// File is the path of a file of Airlock's own, about one site, that lives and dies with the profile.
func (p *Profile) File(kind, origin string) string {
	return filepath.Join(p.Dir, fmt.Sprintf("%s%s-%.16x", ownPrefix, kind, sha256.Sum256([]byte(origin))))
}

func (p *Profile) downloadDir() string { return filepath.Join(p.Dir, ownPrefix+"downloads") }

// NewUploadDir makes a folder that the browser may read, even as a Snap. The caller removes it.
func (p *Profile) NewUploadDir() (string, error) { return os.MkdirTemp(p.Dir, ownPrefix+"upload-") }

// Acquire waits to own the profile. Going through the queue stops an owner that has just yielded from pushing in.
func (p *Profile) Acquire(ctx context.Context) error {
	if err := os.MkdirAll(p.Dir, 0o700); err != nil {
		return p.unusable(err)
	}
	defer p.queue.Unlock() //nolint:errcheck // closing the file releases it regardless
	for _, lock := range []*flock.Flock{p.queue, p.owner} {
		for {
			locked, err := lock.TryLock()
			if err != nil {
				return p.unusable(err)
			}
			if locked {
				break
			}
			if err := p.CheckFree(); err != nil {
				return err
			}
			if err := Sleep(ctx, lockPoll); err != nil {
				return err
			}
		}
	}
	return nil
}

// Release gives the profile up.
func (p *Profile) Release() { _, _ = p.window.Unlock(), p.owner.Unlock() }

// Wanted reports whether another process is waiting.
func (p *Profile) Wanted() bool { return isHeld(p.queue) }

// MarkWindow tells every process that a sign-in window is open, until [Profile.Release].
func (p *Profile) MarkWindow(ctx context.Context) error {
	_, err := p.window.TryLockContext(ctx, lockPoll)
	return err
}

// MarkQuestion tells every process that the browser waits for the user, until done is called.
func (p *Profile) MarkQuestion(ctx context.Context) (done func()) {
	_, _ = p.question.TryLockContext(ctx, lockPoll) // without the mark others only wait longer
	return func() { _ = p.question.Unlock() }
}

// CheckFree fails while the browser waits for a person, which may take any time.
func (p *Profile) CheckFree() error {
	switch {
	case isHeld(p.window):
		return fault.New(fault.BrowserBusy, "sign-in-open", "a sign-in window is open").
			Fix("Ask the user to finish signing in and close the window, then try again.")
	case isHeld(p.question):
		return fault.New(fault.BrowserBusy, "question-waiting",
			"another call's page is waiting for the user to answer a question").
			Fix("Call again when they have answered. If they have dismissed it, call web_browser_close first.")
	}
	return nil
}

// lockedAt is when a browser last took the profile, or zero if none has it.
func (p *Profile) lockedAt() time.Time {
	for _, name := range []string{"SingletonLock", "lockfile"} { // the second on Windows
		if info, err := os.Lstat(filepath.Join(p.Dir, name)); err == nil {
			return info.ModTime()
		}
	}
	return time.Time{}
}

// Sweep deletes all but the sign-ins from a profile that no browser is using: caches, history, typed text.
func (p *Profile) Sweep() error {
	// On Windows, Local State has the key to the cookies.
	return errors.Join(keepOnly(p.Dir, "Default", "Local State"), keepOnly(filepath.Join(p.Dir, "Default"),
		"Cookies", "Network", "Local Storage", "IndexedDB", "WebStorage", "File System", "Service Worker",
		"Preferences", "Secure Preferences"))
}

func keepOnly(dir string, kept ...string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); !slices.Contains(kept, strings.TrimSuffix(name, "-journal")) &&
			!strings.HasPrefix(name, ownPrefix) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, name)))
		}
	}
	return err
}

func isHeld(lock *flock.Flock) bool {
	probe := flock.New(lock.Path())
	defer probe.Close()
	free, err := probe.TryRLock()
	return err == nil && !free
}

// prepare sets the profile up for a launch.
func (p *Profile) prepare(extraRoots []byte) error {
	// Chrome clears the lock of a dead process itself, unless the machine had another name then.
	singleton := filepath.Join(p.Dir, "SingletonLock")
	holder, _ := os.Readlink(singleton)
	if host, _ := os.Hostname(); holder != "" && !strings.HasPrefix(holder, host+"-") {
		_ = os.Remove(singleton)
	}
	p.removeLeftovers()
	dir := filepath.Join(p.Dir, "Default")
	// Restoring the session is for its cookies: old tabs must stay shut.
	err := errors.Join(os.RemoveAll(filepath.Join(dir, "Sessions")),
		os.RemoveAll(filepath.Join(dir, "Sessions_Encrypted")), os.MkdirAll(dir, 0o700))
	if err == nil {
		err = setPreferences(filepath.Join(dir, "Preferences"), extraRoots)
	}
	if err != nil {
		return p.unusable(err)
	}
	return nil
}

// removeLeftovers deletes the copies of uploads and the throw-away profiles of processes that were killed a day ago.
func (p *Profile) removeLeftovers() {
	left, _ := filepath.Glob(filepath.Join(p.Dir, ownPrefix+"upload-*"))
	locks, _ := filepath.Glob(NewProfile(filepath.Join(filepath.Dir(p.Dir), ThrowAwayPrefix+"*")).owner.Path())
	for _, lock := range locks {
		if !isHeld(flock.New(lock)) {
			left = append(left, filepath.Dir(lock))
		}
	}
	for _, dir := range left {
		if info, err := os.Stat(dir); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(dir)
		}
	}
}

func setPreferences(path string, extraRoots []byte) error {
	text, err := os.ReadFile(path) //nolint:gosec // inside the profile
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var preferences map[string]any
	if json.Unmarshal(text, &preferences) != nil || preferences == nil {
		preferences = map[string]any{} // Chrome too starts afresh from a broken file
	}
	set := func(section, name string, value any) {
		values, ok := preferences[section].(map[string]any)
		if !ok {
			values = map[string]any{}
		}
		values[name], preferences[section] = value, values
	}
	roots := [][]byte{}
	for block, rest := pem.Decode(extraRoots); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			roots = append(roots, block.Bytes)
		}
	}
	set("certificates", "ca_certificates", roots)
	// Keeps cookies that have no expiry.
	set("session", "restore_on_startup", 1)
	// No offer to restore tabs.
	set("profile", "exit_type", "Normal")
	set("net", "network_prediction_options", 2) // no prefetching
	// No record of typed text.
	set("autofill", "profile_enabled", false)
	// The host counts downloads. A sync would start one site's service worker during another's call.
	set("profile", "default_content_setting_values", map[string]int{"automatic_downloads": 1, "background_sync": 2})
	set("plugins", "always_open_pdf_externally", true) // as a download
	set("webrtc", "ip_handling_policy", "disable_non_proxied_udp")
	preferences["credentials_enable_service"] = false // no saved passwords for a step to submit
	text, err = json.Marshal(preferences)
	if err != nil {
		return err
	}
	if err := os.WriteFile(path+".new", text, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

func (p *Profile) unusable(err error) error {
	return fault.New(fault.ProviderError, "profile", "the browser's profile cannot be used: %v", err).
		Fix("Make %s writable, or point DSH_HOME at a folder that is.", p.Dir)
}
