package sandbox_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"airlock/host/internal/sandbox"
	"airlock/shared/fault"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func vector(text string) string { return string([]byte{byte(len(text))}) + text }

// spinner is an unmetered module whose export "spin" loops for ever.
var spinner = []byte("\x00asm\x01\x00\x00\x00" + "\x01" + vector("\x01\x60\x00\x00") + "\x03" + vector("\x01\x00") +
	"\x07" + vector("\x01"+vector("spin")+"\x00\x00") + "\x0a" + vector("\x01"+vector("\x00\x03\x40\x0c\x00\x0b\x0b")))

func load(t *testing.T, cache string) *sandbox.Sandbox {
	t.Helper()
	s, err := sandbox.Load(spinner, sandbox.Options{MemoryLimit: 16 << 20, CacheDir: cache, KeepSpare: true})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func take(t *testing.T, s *sandbox.Sandbox) *sandbox.Instance {
	t.Helper()
	instance, err := s.Take(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return instance
}

func TestUnmeteredModuleStopsAtTheDeadline(t *testing.T) {
	s := load(t, "")
	defer s.Close()
	instance := take(t, s)
	defer instance.Close()
	late := errors.New("late")
	ctx, cancel := context.WithTimeoutCause(t.Context(), 20*time.Millisecond, late)
	defer cancel()
	if _, err := instance.Call(ctx, "spin", nil, nil); !errors.Is(err, late) {
		t.Error(err)
	}
}

func TestCloseEndsTheCallsInProgress(t *testing.T) {
	s := load(t, "")
	instance, ended := take(t, s), make(chan error, 1)
	go func() {
		defer instance.Close()
		_, err := instance.Call(t.Context(), "spin", nil, nil)
		ended <- err
	}()
	s.Close()
	_, late := s.Take(t.Context())
	if err := <-ended; !fault.Is(err, fault.Aborted) || !fault.Is(late, fault.Aborted) {
		t.Errorf("%v, then %v", err, late)
	}
}

func cached(t *testing.T, cache string) []string {
	t.Helper()
	s := load(t, cache)
	take(t, s).Close()
	s.Close()
	files, _ := filepath.Glob(filepath.Join(cache, "*", "*", strings.Repeat("?", 64)))
	return files
}

func TestDamagedCacheIsCompiledAgain(t *testing.T) {
	for name, damage := range map[string]func(code []byte) []byte{
		"truncated": func(code []byte) []byte { return code[:40] },
		// wazero takes these for the places of functions, and checks none of them.
		"wrong offsets": func(code []byte) []byte {
			count := len("WAZEVO") + 1 + int(code[len("WAZEVO")])
			code[count+4]++
			return code
		},
	} {
		cache := filepath.Join(t.TempDir(), "cache")
		files := cached(t, cache)
		damaged := map[string]string{}
		for _, file := range files {
			code, _ := os.ReadFile(file)
			code = damage(code)
			damaged[file] = string(code)
			if err := os.WriteFile(file, code, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if again := cached(t, cache); len(files) == 0 || len(again) != len(files) {
			t.Fatalf("%s: %v, then %v", name, files, again)
		}
		for _, file := range files {
			if code, _ := os.ReadFile(file); string(code) == damaged[file] {
				t.Errorf("%s: the damaged file is still there", name)
			}
		}
	}
}

func TestWholeCacheIsUsedAsItIs(t *testing.T) {
	cache := filepath.Join(t.TempDir(), "cache")
	file, written := cached(t, cache)[0], time.Unix(1e9, 0)
	if err := os.Chtimes(file, written, written); err != nil {
		t.Fatal(err)
	}
	cached(t, cache)
	if info, err := os.Stat(file); err != nil || !info.ModTime().Equal(written) {
		t.Errorf("it was written again, or is gone: %v", err)
	}
}

func TestCacheThatOthersCanWriteIsNotUsed(t *testing.T) {
	cache := t.TempDir()
	if err := os.Chmod(cache, 0o777); err != nil || runtime.GOOS == "windows" {
		t.Skip("this needs Unix permissions")
	}
	if files := cached(t, cache); len(files) != 0 {
		t.Error(files)
	}
}

func FuzzInspect(f *testing.F) {
	for end := range spinner {
		f.Add(spinner[:end+1])
	}
	f.Fuzz(func(t *testing.T, module []byte) {
		if _, err := sandbox.Inspect(module); err == nil && !strings.HasPrefix(string(module), "\x00asm") {
			t.Error("it is taken for a module")
		}
	})
}
