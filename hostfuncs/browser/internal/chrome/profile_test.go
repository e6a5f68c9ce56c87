package chrome

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestALaunchRemovesOnlyWhatKilledProcessesLeft(t *testing.T) {
	const old = 25 * time.Hour
	parent := t.TempDir()
	folders := []struct {
		name                     string
		age                      time.Duration
		wasOwned, isOwned, stays bool
	}{
		{name: "profile/airlock-upload-1", age: old},
		{name: "profile/airlock-upload-2", stays: true},
		{name: "throw-away-killed", age: old, wasOwned: true},
		{name: "throw-away-starting", wasOwned: true, stays: true},
		{name: "throw-away-running", age: old, isOwned: true, stays: true},
		{name: "throw-away-of-the-user", age: old, stays: true},
	}
	for _, f := range folders {
		p, changed := NewProfile(filepath.Join(parent, f.name)), time.Now().Add(-f.age)
		err := os.MkdirAll(p.Dir, 0o700)
		if f.wasOwned || f.isOwned {
			err = errors.Join(err, p.Acquire(t.Context()))
		}
		if t.Cleanup(p.Release); !f.isOwned {
			p.Release()
		}
		if err := errors.Join(err, os.Chtimes(p.Dir, changed, changed)); err != nil {
			t.Fatal(err)
		}
	}
	if err := NewProfile(filepath.Join(parent, "profile")).prepare(nil); err != nil {
		t.Fatal(err)
	}
	for _, f := range folders {
		if _, err := os.Stat(filepath.Join(parent, f.name)); (err == nil) != f.stays {
			t.Errorf("%s: want it to stay: %t, and got %v", f.name, f.stays, err)
		}
	}
}
