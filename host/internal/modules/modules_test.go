package modules_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"airlock/conformance/testkit"
	"airlock/host/internal/engine"
	"airlock/host/internal/modules"
	"airlock/shared/fault"
)

var roomy = modules.Limits{Memory: 128 << 20, Time: time.Minute}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func buildProbe(t *testing.T) []byte {
	file := filepath.Join(t.TempDir(), "probe.wasm")
	build := exec.Command("go", "run", "./wasm/build", "-o", file, "./guest/internal/module/testdata/probe")
	build.Dir = testkit.Root(t)
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	module, err := os.ReadFile(file)
	check(t, err)
	return module
}

func newSet(t *testing.T, module []byte, cacheDir string) *modules.Set {
	set := modules.New(map[string]func() ([]byte, error){"probe": func() ([]byte, error) { return module, nil }}, cacheDir)
	t.Cleanup(set.Close)
	return set
}

func start(t *testing.T, set *modules.Set, limits modules.Limits) *modules.Instance {
	t.Helper()
	instance, err := set.Start(t.Context(), "probe", limits, nil)
	check(t, err)
	t.Cleanup(instance.Close)
	return instance
}

func wantAnswer(t *testing.T, instance *modules.Instance, action, attachment, want string) {
	t.Helper()
	answer, err := modules.Ask[string](t.Context(), instance, action, []byte(attachment))
	check(t, err)
	if *answer != want {
		t.Errorf("%.80q, want %.80q", *answer, want)
	}
}

func wantFailure(t *testing.T, err error, reason, words string) {
	t.Helper()
	if err == nil || fault.From(err).Reason != reason || !strings.Contains(err.Error(), words) {
		t.Errorf("%#v, want %s with %q", err, reason, words)
	}
}

func TestAModule(t *testing.T) {
	probe, cacheDir := buildProbe(t), t.TempDir()
	set := newSet(t, probe, cacheDir)

	t.Run("is compiled ahead of need", func(t *testing.T) {
		set.Prepare("probe")
		if !engine.IsCached(filepath.Join(cacheDir, "probe"), probe) {
			t.Error("the cache lacks it")
		}
	})
	t.Run("keeps its state between turns, and not between instances", func(t *testing.T) {
		instance, long := start(t, set, roomy), strings.Repeat("long ", 1<<20)
		wantAnswer(t, instance, "echo", "a", "turn 1: a")
		_, err := modules.Ask[string](t.Context(), instance, "refuse", nil)
		wantFailure(t, err, "refused", "on purpose")
		wantAnswer(t, instance, "echo", long, "turn 3: "+long)
		wantAnswer(t, start(t, set, roomy), "echo", "", "turn 1: ")
	})
	t.Run("sees no file", func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "notes.txt")
		check(t, os.WriteFile(file, []byte("private"), 0o644))
		wantAnswer(t, start(t, set, roomy), "look", file, "0 folders, 0 files, 0 variables, 0 arguments")
	})
	brief := modules.Limits{Memory: roomy.Memory, Time: 100 * time.Millisecond}
	for _, c := range []struct {
		action        string
		limits        modules.Limits
		reason, words string
	}{
		{"loop", brief, modules.ReasonTime, "its limit of 100ms"},
		{"sleep", brief, modules.ReasonTime, "its limit of 100ms"},
		{"eat", roomy, modules.ReasonMemory, "its 128 MB"},
		{"panic", roomy, modules.ReasonCrash, "panic: on purpose"},
		{"flood", roomy, modules.ReasonCrash, "too long"},
	} {
		t.Run("ends at "+c.action+", and the next works", func(t *testing.T) {
			instance := start(t, set, c.limits)
			for _, action := range []string{c.action, "echo"} {
				_, err := modules.Ask[string](t.Context(), instance, action, nil)
				wantFailure(t, err, c.reason, c.words)
			}
			wantAnswer(t, start(t, set, roomy), "echo", "b", "turn 1: b")
		})
	}
	t.Run("does not start in too little memory", func(t *testing.T) {
		_, err := set.Start(t.Context(), "probe", modules.Limits{Memory: 1 << 20, Time: time.Minute}, nil)
		wantFailure(t, err, modules.ReasonMemory, "its 1 MB")
	})
	t.Run("stops with its caller", func(t *testing.T) {
		instance, cause := start(t, set, roomy), errors.New("the caller left")
		ctx, cancel := context.WithTimeoutCause(t.Context(), 50*time.Millisecond, cause)
		defer cancel()
		if _, err := modules.Ask[string](ctx, instance, "loop", nil); !errors.Is(err, cause) {
			t.Error(err)
		}
	})
	t.Run("compiles again over a truncated cache, and stops with its set", func(t *testing.T) {
		cached, _ := filepath.Glob(filepath.Join(cacheDir, "probe", "*", "*", "*"))
		if len(cached) == 0 {
			t.Fatal("nothing was cached")
		}
		for _, file := range cached {
			check(t, os.Truncate(file, 100))
		}
		second := newSet(t, probe, cacheDir)
		instance := start(t, second, roomy)
		time.AfterFunc(50*time.Millisecond, second.Close)
		_, err := modules.Ask[string](t.Context(), instance, "loop", nil)
		wantFailure(t, err, "shutdown", "shutting down")
	})
	t.Run("is refused if it is not metered, or imports a host function", func(t *testing.T) {
		for words, module := range map[string][]byte{
			"not metered":      bytes.Replace(probe, []byte("airlock.metered"), []byte("another.section"), 1),
			"no host function": bytes.Replace(probe, []byte("wasi_snapshot_preview1"), []byte("extism:host/user/other"), 1),
		} {
			_, err := newSet(t, module, "").Start(t.Context(), "probe", roomy, nil)
			wantFailure(t, err, "compile", words)
		}
	})
}

func TestAModuleIsReadAtFirstUseWhichShowsProgress(t *testing.T) {
	asked, heard := false, make(chan string, 8)
	set := modules.New(map[string]func() ([]byte, error){"slow": func() ([]byte, error) {
		asked = true
		return nil, errors.New("after " + <-heard)
	}}, "")
	defer set.Close()
	if !set.Has("slow") || set.Has("slow", "other") || asked {
		t.Fatal("the set does not know its modules, or read one before its use")
	}
	_, err := set.Start(t.Context(), "slow", roomy, func(message string) { heard <- message })
	wantFailure(t, err, "compile", "after Compiling the slow module")
	_, err = set.Start(t.Context(), "other", roomy, nil)
	wantFailure(t, err, modules.ReasonMissing, "no other module")
}
