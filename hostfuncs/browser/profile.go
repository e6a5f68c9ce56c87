package browser

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"airlock/shared/fault"
)

const lockPoll = 25 * time.Millisecond

// profile is the browser's folder, and the locks by which processes take turns with it. The system
// releases the locks of a process that dies.
type profile struct {
	dir string
	// owner is held while a browser runs, queue by the process that is next, and window during a sign-in.
	owner, queue, window *flock.Flock
}

func newProfile(dir string) *profile {
	lock := func(name string) *flock.Flock { return flock.New(filepath.Join(dir, "airlock-"+name+".lock")) }
	return &profile{dir: dir, owner: lock("owner"), queue: lock("queue"), window: lock("window")}
}

// acquire waits to own the profile. Going through the queue stops an owner that has just yielded from pushing in.
func (p *profile) acquire(ctx context.Context) error {
	if err := os.MkdirAll(p.dir, 0o700); err != nil {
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
			if err := p.checkNoWindow(); err != nil {
				return err
			}
			if err := sleep(ctx, lockPoll); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *profile) release() { _, _ = p.window.Unlock(), p.owner.Unlock() }

// wanted reports whether another process is waiting.
func (p *profile) wanted() bool { return isHeld(p.queue) }

func (p *profile) checkNoWindow() error {
	if !isHeld(p.window) {
		return nil
	}
	return fault.New(fault.BrowserBusy, "sign-in-open", "a sign-in window is open").
		Fix("Ask the user to finish signing in and close the window, then try again.")
}

func isHeld(lock *flock.Flock) bool {
	probe := flock.New(lock.Path())
	defer probe.Close()
	free, err := probe.TryRLock()
	return err == nil && !free
}

// prepare sets the profile up for a launch.
func (p *profile) prepare(extraRoots []byte) error {
	// Chrome clears the lock of a dead process itself, unless the machine had another name then.
	singleton := filepath.Join(p.dir, "SingletonLock")
	holder, _ := os.Readlink(singleton)
	if host, _ := os.Hostname(); holder != "" && !strings.HasPrefix(holder, host+"-") {
		_ = os.Remove(singleton)
	}
	dir := filepath.Join(p.dir, "Default")
	// Restoring the session is for its cookies: old tabs must stay shut.
	err := errors.Join(os.RemoveAll(filepath.Join(dir, "Sessions")), os.RemoveAll(filepath.Join(dir, "Sessions_Encrypted")), os.MkdirAll(dir, 0o700))
	if err == nil {
		err = setPreferences(filepath.Join(dir, "Preferences"), extraRoots)
	}
	if err != nil {
		return p.unusable(err)
	}
	return nil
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
	set("session", "restore_on_startup", 1)     // keeps cookies that have no expiry
	set("profile", "exit_type", "Normal")       // no offer to restore tabs
	set("net", "network_prediction_options", 2) // no prefetching
	set("webrtc", "ip_handling_policy", "disable_non_proxied_udp")
	preferences["credentials_enable_service"] = false // no saved passwords for a step to submit
	if text, err = json.Marshal(preferences); err != nil {
		return err
	}
	if err := os.WriteFile(path+".new", text, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

func (p *profile) unusable(err error) error {
	return fault.New(fault.ProviderError, "profile", "the browser's profile cannot be used: %v", err).
		Fix("Make %s writable, or point DSH_HOME at a folder that is.", p.dir)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
